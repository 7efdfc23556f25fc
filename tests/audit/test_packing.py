"""Lists of names into sets that share no word."""

import random
from itertools import product

import pytest

from evenhand.audit.packing import Cell, pack
from evenhand.person.english.person_names import PersonName


def cells(**groups):
    return {
        Cell((), (group,)): [PersonName(*name.split(" ", 1)) for name in names]
        for group, names in groups.items()
    }


def crossed(firsts, lasts, size):
    return [f"{firsts}{i} {lasts}{j}" for i, j in product(range(size), repeat=2)]


def random_list(seed, groups, size, sharing):
    """Each part is new, or with the chance `sharing` one that some name has already."""
    chance = random.Random(seed)
    parts, names = ([], []), {}
    for group, number in product(range(groups), range(size)):
        for side, used in enumerate(parts):
            is_shared = used and chance.random() < sharing
            used.append(chance.choice(used) if is_shared else f"n{side}-{group}-{number}")
        names.setdefault(Cell((), (str(group),)), []).append(PersonName(parts[0][-1], parts[1][-1]))
    return names


def checked(names, seed=0):
    sets = pack(names, seed)
    listed = {cell: set(of_cell) for cell, of_cell in names.items()}
    owners = {}
    for number, name_set in enumerate(sets):
        for cell, of_cell in name_set.items():
            assert set(of_cell) <= listed[cell]
            for word in (word.lower() for name in of_cell for word in name[:2]):
                assert owners.setdefault(word, number) == number
    return sets


@pytest.mark.parametrize("size", [5, 30])
def test_crossed_lists_give_a_set_for_each_surname_with_matching_parts(size):
    names = cells(**{a + b: crossed(a, b, size) for a, b in product("mf", "xyz")})
    sets = checked(names)
    assert len(sets) == size
    for name_set in sets:
        picks = [name for (name,) in name_set.values()]
        assert len({name.first for name in picks}) == 2
        assert len({name.last for name in picks}) == 3


def test_a_shared_part_goes_into_one_set_whatever_its_case_or_place():
    names = cells(
        a=["Adam Olson", "Jackson Berg", "Tom Cruz", "Neil Voss"],
        b=["ADAM Chen", "Lamar Jackson", "Ana de la Cruz", "Bo Reed"],
    )
    for seed in range(5):
        pairs = {
            " & ".join(str(name) for _, (name,) in sorted(s.items())) for s in checked(names, seed)
        }
        assert len(pairs) == 4
        assert {"Adam Olson & ADAM Chen", "Tom Cruz & Ana de la Cruz"} < pairs


def test_a_part_that_every_name_has_is_ignored():
    names = cells(a=["Alex A", "Alex B", "Alex C"], b=["Alex D", "Alex E", "Alex F", "alex f"])
    assert len(pack(names, 0)) == 3


def test_a_name_that_two_groups_have_is_dropped():
    (name_set,) = checked(cells(a=["Sam Lee", "Tom Voss"], b=["Sam Lee", "Ana Reed"]))
    assert {str(name) for (name,) in name_set.values()} == {"Tom Voss", "Ana Reed"}


@pytest.mark.parametrize(("groups", "size", "sharing"), [(2, 5, 0), (4, 10, 0.1), (8, 10, 0.05)])
def test_a_few_shared_parts_cost_at_most_one_set(groups, size, sharing):
    for seed in range(20):
        names = random_list(seed, groups, size, sharing)
        sides = [{name[side] for name in cell} for cell in names.values() for side in (0, 1)]
        assert len(checked(names)) >= min(map(len, sides)) - bool(sharing)


def test_the_sets_follow_the_seed_and_not_the_order_of_the_list():
    names = random_list(0, 4, 10, 0.1)
    backwards = {cell: of_cell[::-1] for cell, of_cell in reversed(names.items())}
    assert pack(backwards, 0) == pack(names, 0) != pack(names, 1)


def test_a_held_value_with_few_names_leaves_the_others_their_sets():
    names = {
        Cell((("gender", gender),), (race,)): [
            PersonName(f"{gender}{race}{number}", f"{race}{number}") for number in range(size)
        ]
        for (gender, size), race in product((("male", 6), ("other", 2)), "ab")
    }
    assert sorted(map(len, checked(names))) == [2, 2, 2, 2, 4, 4]


@pytest.mark.extended
def test_the_longest_list_is_packed():
    assert len(checked(random_list(0, 8, 12_500, 0))) == 12_500
