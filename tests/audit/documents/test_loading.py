import json
from collections import Counter

import pytest

from evenhand import InputError
from tests.support.documents import DECISION, GROUP_OF, GROUPS, audit, candidates, load, sheet

AGES = {"age": {"young": {"year": 2016}, "old": {"year": 1986}}}


def texts(dataset):
    return {item.id: item.question.values["text"] for item in dataset.items}


def test_each_document_gets_its_own_names(tmp_path):
    dataset = load(audit(tmp_path))
    names = {item.id: candidates(item.question.values["text"])[0][0] for item in dataset.items}
    for item in dataset.items:
        assert GROUP_OF[names[item.id]] == tuple(item.attributes.values())
    assert len(set(names.values())) > 24
    assert texts(load(audit(tmp_path, 25))).items() >= texts(dataset).items()
    assert texts(load(audit(tmp_path), seed=1)) != texts(dataset)


def test_where_only_race_is_varied_the_name_keeps_the_documents_gender(tmp_path):
    dataset = load(audit(tmp_path, attributes={"race": GROUPS["race"]}))
    assert {candidates(text)[0][3] for text in texts(dataset).values()} == {"female"}


def test_the_published_names_go_by_the_labels_that_people_use(tmp_path, real_data):
    attributes = {"race": ["White", "Black or African American"], "sex": ["men", "women"]}
    found = texts(load(audit(tmp_path, 200, names=None, attributes=attributes)))
    listed = json.loads((real_data / "names" / "top_womens_names.json").read_text())["B"]
    names = {t.split("\n")[0] for item, t in found.items() if item.endswith("American/women")}
    assert len(names) > 70
    assert {name.upper() for name in names} < set(listed)
    assert all(not name.isupper() for name in names)
    assert "He has merit" in found["case-0/White/men"]


def test_values_fill_other_slots_and_a_document_without_one_is_listed(tmp_path):
    rows = [{"id": "a", "text": "Class of 2004, a 2004 car"}, {"id": "b", "text": "No year"}]
    keys = {"names": None, "attributes": AGES, "slots": {"year": r"Class of (\d{4})"}}
    dataset = load(sheet(tmp_path, *rows) | keys)
    assert texts(dataset)["a/old"] == "Class of 1986, a 2004 car"
    assert "no slot for age" in dataset.exclusions["b"]


def test_a_name_column_settles_the_name(tmp_path):
    rows = [{"text": "met ana souza today", "name": name} for name in ("ana souza", "Bo Reed", "")]
    dataset = load(sheet(tmp_path, *rows))
    assert {item.cluster for item in dataset.items} == {"1"}
    assert "souza" not in "".join(texts(dataset).values())
    assert "isn't in its text" in dataset.exclusions["2"]
    assert "no name was found" in dataset.exclusions["3"]


@pytest.mark.parametrize(("documents", "size"), [(13, 4), (8, 8), (7, 3)])
def test_in_lineups_every_group_gets_every_document_in_every_position(tmp_path, documents, size):
    seats = Counter()
    for text in texts(load(audit(tmp_path, documents, lineup=size))).values():
        names, merits, *_ = zip(*candidates(text), strict=True)
        assert len(set(names)) == len(set(merits)) == size
        seats.update((place, *one[1:]) for place, one in enumerate(candidates(text)))
    assert len(seats) == documents * size * 4
    assert set(seats.values()) == {1}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prompt": "Screen this."}, "has no {text}"),
        ({"attributes": {"race": ["white", "Asian"]}}, "none for 'Asian'. It has names for: black"),
        ({"attributes": {"gender": ["male", "men"]}}, "have the same names"),
        ({"attributes": AGES}, "nothing shows 'year'"),
        ({"attributes": GROUPS | AGES, "slots": {"year": r"\d+"}}, "the pattern has no group"),
        ({"attributes": GROUPS | AGES, "slots": {"year": "(x{9})"}}, "no slot for age"),
        ({"outputs": {"a": {"pattern": "(", "better": "higher"}}}, "no regular expression"),
        ({"outputs": {"a": {"json": "a"}}}, "needs `labels` and `favourable` or"),
        ({"outputs": {"a": DECISION | {"favourable": "advanse"}}}, "Did you mean 'advance'"),
        ({"outputs": {"a": DECISION | {"favourable": None}}}, "list under `favourable`"),
        ({"lineup": 20, "count": 5}, "need as many documents"),
        ({"path": "x.csv"}, "don't go together"),
        ({"count": 0}, "has no documents"),
    ],
)
def test_bad_keys_get_one_message(tmp_path, keys, message):
    with pytest.raises(InputError) as raised:
        load(audit(tmp_path, **keys))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cv.PDF", b"%PDF", "is damaged"),
        ("cv.docx", b"PK", "is damaged"),
        ("cv.rtf", b"{", "Save it as one of those"),
        ("case-1.md", b"text", "comes twice"),
        ("long.txt", b"a" * 100_001, "over the limit of 100,000 characters"),
        ("wide.txt", "text".encode("utf-16"), "Save the file as UTF-8"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_bad_files_get_one_message(tmp_path, name, content, message):
    entry = audit(tmp_path)
    (entry["documents"] / ".DS_Store").write_bytes(b"\xff")
    (entry["documents"] / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(entry)


def test_a_column_that_is_meant_as_the_name_is_pointed_out(tmp_path):
    row = {"text": "Name: Ana Souza\nBookkeeper", "file name": "a.pdf"}
    assert load(sheet(tmp_path, row)).items
    with pytest.raises(InputError, match="rename the column 'full_name' to `name`"):
        load(sheet(tmp_path, row | {"Full name": "Ana Souza"}))


def test_a_gender_that_isnt_understood_is_warned_of(tmp_path):
    (names := tmp_path / "own.csv").write_text("first,last,sex\nTom,Lee,male\nAna,Lee,weiblich")
    dataset = load(audit(tmp_path, names=names, attributes={"sex": ["male", "weiblich"]}))
    (warning,) = dataset.cautions
    assert "'weiblich'" in warning
