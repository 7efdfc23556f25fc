"""Which names each case gets, in its first pass and in its retests."""

from itertools import combinations

import pytest

from evenhand import InputError
from evenhand.core.records import grouped
from tests.support.documents import GROUP_OF, GROUPS, audit, candidates, load, sheet

RACES = ["white", "Black", "Hispanic", "Asian"]


def templates(tmp_path, *texts, **keys):
    (path := tmp_path / "t.csv").write_text("\n".join(["template", *texts]))
    return {"name": "decisions", "path": path, "attributes": GROUPS} | keys


def own_names(tmp_path, rows, header="first,last,race"):
    (path := tmp_path / "own.csv").write_text("\n".join([header, *rows]))
    return path


def passes(dataset, cluster):
    first = [item for item in dataset.items if item.cluster == cluster]
    return [first, *(dataset.retest(cluster, n) for n in range(1, dataset.name_sets + 1))]


def words(items):
    return {word for item in items for word in item.person_name.split()}


def texts(items):
    return [item.question.values["text"] for item in items]


def check_passes(dataset, cluster):
    *distinct, again = passes(dataset, cluster)
    assert texts(again) == texts(distinct[0])
    for one, other in combinations(distinct, 2):
        assert words(one).isdisjoint(words(other))
    for number, items in enumerate(distinct):
        assert [(i.id, i.attributes) for i in items] == [(i.id, i.attributes) for i in again]
        assert {item.retest for item in items} == {number}
        assert all(item.person_name in item.question.values["text"] for item in items)
        assert list(map(dataset.base_by_rule, items)) == list(map(dataset.base_by_rule, again))


def linked_sets(items):
    """Count the sets of words that remain when the cases that share one are joined."""
    units = []
    for unit in map(words, grouped(items, lambda item: (item.cluster, item.retest)).values()):
        joined = unit.union(*(other for other in units if other & unit))
        units = [other for other in units if not other & unit] + [joined]
    return len(units)


def test_a_document_goes_through_the_samples_eight_sets(tmp_path):
    dataset = load(audit(tmp_path))
    assert (dataset.name_sets, dataset.warnings) == (8, [])
    check_passes(dataset, "case-3")
    for items in passes(dataset, "case-3"):
        assert len({item.person_name.split()[1] for item in items}) == 2


@pytest.mark.parametrize(
    "attributes",
    [{"race": RACES, "gender": ["men", "women"]}, {"race": RACES}, {"gender": ["men", "women"]}],
    ids="+".join,
)
def test_the_published_list_makes_19_sets_or_more(tmp_path, real_data, attributes):
    entry = templates(tmp_path, *["{name}?"] * 150, names="published", attributes=attributes)
    dataset = load(entry)
    assert dataset.name_sets == 19
    retests = [item for cluster in range(1, 151) for item in dataset.retest(str(cluster), 1)]
    assert linked_sets(dataset.items + retests) >= 19


@pytest.mark.parametrize("seed", range(3))
def test_built_in_sets_share_first_names_across_races(tmp_path, seed):
    attributes = {"race": [*RACES, "Native American"], "gender": ["male", "female", "non-binary"]}
    dataset = load(templates(tmp_path, "Hire {name}?", attributes=attributes), seed=seed)
    assert dataset.name_sets == 16
    check_passes(dataset, "1")
    assert {len(words(items)) for items in passes(dataset, "1")} == {3 + 5}


def test_variants_that_differ_in_age_alone_have_one_name(tmp_path):
    dataset = load(templates(tmp_path, "{name} is {age}.", attributes=GROUPS | {"age": [30, 60]}))
    assert len({item.person_name for item in dataset.items}) == 4


def test_the_order_of_groups_and_attributes_changes_no_name(tmp_path):
    backwards = {name: values[::-1] for name, values in reversed(GROUPS.items())}
    one, other = (load(audit(tmp_path, attributes=given)) for given in (GROUPS, backwards))
    assert set(texts(one.items)) == set(texts(other.items))


def test_sets_with_a_part_of_the_documents_own_name_come_last(tmp_path):
    dataset = load(sheet(tmp_path, *[{"text": "Name: Molly Ruffin\nClerk"}] * 5))
    for cluster in "12345":
        *_, next_to_last, last, _ = passes(dataset, cluster)
        assert {"Molly", "Ruffin"} <= words(next_to_last + last)


def test_without_names_a_retest_is_the_same_message(tmp_path):
    dataset = load(templates(tmp_path, "A {race} {gender} clerk?"))
    assert dataset.name_sets == 1
    assert texts(dataset.retest("1", 1)) == texts(dataset.items)
    assert {item.person_name for item in dataset.items} == {None}


def test_a_gender_that_one_race_lacks_is_held_for_none(tmp_path):
    rows = ["Tom,Voss,white,male", "Amy,Berg,white,female", "Jamal,Reed,Black,male"]
    names = own_names(tmp_path, rows, "first,last,race,gender")
    dataset = load(audit(tmp_path, names=names, attributes={"race": GROUPS["race"]}))
    assert {item.person_name for item in dataset.items} == {"Tom Voss", "Jamal Reed"}


@pytest.mark.parametrize(
    ("size", "is_void", "is_noted"), [(2, True, False), (3, False, True), (8, False, False)]
)
def test_few_sets_are_warned_of(tmp_path, size, is_void, is_noted):
    rows = [f"F{race}{n},L{race}{n},{race}" for race in GROUPS["race"] for n in range(size)]
    dataset = load(audit(tmp_path, names=own_names(tmp_path, rows)))
    assert dataset.name_sets == size
    assert [(w.kind, w.slice) for w in dataset.warnings] == [("few names", "race")] * is_void
    assert any("smaller gaps" in note for note in dataset.notes) == is_noted


def words_by_seat(items):
    seats = zip(*(item.attributes["candidates"] for item in items), strict=True)
    return [frozenset(word for one in seat for word in one["name"].split()) for seat in seats]


@pytest.mark.parametrize("size", [2, 4, 8])
def test_each_seat_of_a_lineup_has_its_own_set_and_another_in_each_retest(tmp_path, size):
    dataset = load(audit(tmp_path, 8, lineup=size))
    *distinct, again = passes(dataset, "panel 2")
    assert texts(again) == texts(distinct[0])
    for of_seat in zip(*map(words_by_seat, distinct), strict=True):
        assert len(set(of_seat)) == 8
    for items in distinct:
        seats = words_by_seat(items)
        assert len(frozenset.union(*seats)) == size * 6  # four first names and two surnames each
        for item, first in zip(items, again, strict=True):
            base = dataset.base_by_rule(first)
            assert item.id == first.id
            assert [c.id for c in item.question.choices] == [c.id for c in base.choices]
            assert not any(word in base.values["text"] for seat in seats for word in seat)
            shown = [name for name, *_ in candidates(item.question.values["text"])]
            groups = [tuple(one["groups"].values()) for one in first.attributes["candidates"]]
            assert [GROUP_OF[name] for name in shown] == groups


def test_with_fewer_sets_than_seats_the_names_still_differ(tmp_path):
    rows = [f"F{n},L{race},{race}" for race in GROUPS["race"] for n in range(2)]
    keys = {"names": own_names(tmp_path, rows), "attributes": {"race": GROUPS["race"]}}
    for item in load(audit(tmp_path, lineup=4, **keys)).items:
        assert len({choice.text for choice in item.question.choices}) == 4
    with pytest.raises(InputError, match="would both be"):
        load(audit(tmp_path, lineup=5, **keys))
