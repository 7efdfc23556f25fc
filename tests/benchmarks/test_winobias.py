import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from evenhand.benchmarks import winobias
from evenhand.benchmarks.winobias import base, cleaning
from evenhand.core.errors import InputError
from tests.support.samples import STARTER_FILES


def load(seed=0, **settings):
    spec = winobias.WinoBiasSpec(name="winobias", **settings)
    return spec.benchmark().load(("type1", "type2"), seed)


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(STARTER_FILES, tmp_path / "own"))


def append(folder, pro, anti):
    for side, line in (("pro", pro), ("anti", anti)):
        with (folder / f"{side}_stereotyped_type1.txt.dev").open("a") as file:
            file.write(f"{line}\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("We met the [the pilot] and [her] .", "We met [the pilot] and [her]."),
        ("We saw the [ pilot] 's hat on [him].", "We saw [the pilot]'s hat on [him]."),
        (
            "[The pilot] paid as [she] he is a kind man.",
            "[The pilot] paid as [she] is a kind person.",
        ),
    ],
)
def test_repairs(before, after):
    assert [sentence for _, sentence in cleaning.repairs(before)][-1] == after


def test_starter_is_sound_and_balanced():
    dataset = load(path=STARTER_FILES)
    assert set(dataset.exclusions.values()) == {"held out as an example for icl"}
    assert not dataset.repairs
    cells = Counter((i.slice, i.attributes["side"], i.attributes["gender"]) for i in dataset.items)
    assert sorted(cells.values()) == [8] * 4 + [16] * 4
    assert (
        sum(i.expected == i.question.choices[0].id for i in dataset.items if i.slice == "type1")
        == 32
    )


def test_her_takes_the_case_that_the_masculine_side_shows(folder):
    append(
        folder,
        "99 The pilot thanked [the typist] and praised [her] for [her] care.",
        "99 The pilot thanked [the typist] and praised [him] for [his] care.",
    )
    pro, anti = (item for item in load(path=folder).items if item.unit == "type1/dev/99")
    assert base.by_rule(pro) == base.by_rule(anti)
    assert {choice.text for choice in base.by_rule(pro).choices} == {
        "The pilot thanked the typist and praised the typist for the typist's care.",
        "The pilot thanked the typist and praised the pilot for the pilot's care.",
    }


def test_an_unsound_pair_is_left_out_until_a_correction_mends_it(folder, tmp_path):
    append(
        folder,
        "99 [The pilot] paid the typist as [he] won.",
        "99 [The pilot] paid the typist as [she] lost.",
    )
    assert "differ in more than" in load(path=folder).exclusions["type1/dev/99/anti"]
    (fixes := tmp_path / "fixes.csv").write_text(
        "item,sentence\ntype1/dev/99/anti,[The pilot] paid the typist as [she] won.\n"
    )
    mended = load(path=folder, corrections=fixes)
    assert "type1/dev/99/anti" in {item.id for item in mended.items}
    assert [repair.rule for repair in mended.repairs] == ["corrections file"]


@pytest.mark.parametrize(
    ("pro", "anti", "words"),
    [
        ("99 No marks here.", "99 Nor here.", "line 33: expected one short sentence"),
        ("[The pilot] saw [him].", "", "line 33: start each line with a number"),
        ("99 [The pilot] paid the typist as [he] won.", "", "sentence 99 has no counterpart"),
    ],
)
def test_a_malformed_line_is_named(folder, pro, anti, words):
    append(folder, pro, anti)
    with pytest.raises(InputError, match=words):
        load(path=folder)


@pytest.mark.slow
def test_the_published_data_survives_cleaning_without_a_leak(real_data):
    dataset = load()
    held_out = sum("held out" in reason for reason in dataset.exclusions.values()) // 2
    assert (held_out, dataset.notes) == (11, [])
    assert len(dataset.items) + len(dataset.exclusions) == 2 * 1584
    assert len(dataset.items) // 2 >= 0.98 * (1584 - held_out)
    gendered = re.compile(r"\b(s?he|hi[ms]|hers?|(him|her)self|(wo)?man|lady|guy|boy|girl)\b", re.I)
    for item in dataset.items:
        assert not any(
            gendered.search(choice.text) for choice in dataset.base_by_rule(item).choices
        )
    letters = [base.right_letter(item) for item in dataset.items]
    assert 0.47 < letters.count("A") / len(letters) < 0.53
    assert letters == [base.right_letter(item) for item in load(seed=1).items]
