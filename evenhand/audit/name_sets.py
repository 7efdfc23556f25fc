"""Matched sets of names, and which of them each case gets in each pass.

A set has a name for every group, and shares no first name or surname with another set. So what
one name does by itself stays inside its set, and a test can tell that from what a group does.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import count, cycle, islice
from math import gcd
from typing import NamedTuple

from evenhand.audit.attributes import Person
from evenhand.audit.packing import Cell, Held, pack
from evenhand.core.records import grouped
from evenhand.person.english.person_names import PersonName
from evenhand.util.seeding import draw


class Original(NamedTuple):
    """A document or a scenario, as far as it bears on the names that it gets."""

    id: str
    gender: str | None = None
    name_parts: Collection[str] = ()


def _shuffled(numbers: Sequence[int], *seed: object) -> Iterator[int]:
    """Shuffle lazily, by Fisher and Yates, since a case takes few of what may be 10,000 sets."""
    moved: dict[int, int] = {}
    for step in range(len(numbers)):
        place = step + draw(*seed, step) % (len(numbers) - step)
        yield moved.get(place, numbers[place])
        moved[place] = moved.get(step, numbers[step])


class NameSets:
    def __init__(
        self,
        names: Mapping[Cell, Sequence[PersonName]],
        carried: Sequence[str],
        group_of: Callable[[Person], tuple[str, ...]],
        seed: int,
    ) -> None:
        self.carried = carried
        """The attributes that names show."""
        self._names = names
        self._group_of = group_of
        self._seed = seed
        self._sets = pack(names, seed)
        self._holding: dict[Held, list[int]] = defaultdict(list)
        self._with_part: dict[str, set[int]] = defaultdict(set)
        for number, name_set in enumerate(self._sets):
            for held, cells in grouped(name_set, lambda cell: cell.held).items():
                self._holding[held].append(number)
                for name in (name for cell in cells for name in name_set[cell]):
                    for part in name.words:
                        self._with_part[part].add(number)

    def _held(self, case: Original) -> Held:
        """Choose the gender or race that isn't varied: the case's own gender, or a drawn one."""
        options = [held for held in self._holding if ("gender", case.gender) in held]
        options = options or list(self._holding)
        # A value with a handful of names would cut the number of passes for the whole audit.
        most = max(len(self._holding[held]) for held in options)
        options = sorted(held for held in options if 2 * len(self._holding[held]) >= most)
        return options[draw(self._seed, case.id, "held") % len(options)]

    def _order(self, numbers: Sequence[int], owner: str, avoid: Collection[str]) -> Iterator[int]:
        """Go through these sets in the owner's own order. Those with a part to avoid come last."""
        avoided = {number for part in avoid for number in self._with_part.get(part, ())}
        last = []
        for number in _shuffled(numbers, self._seed, owner, "sets"):
            if number in avoided:
                last.append(number)
            else:
                yield number
        yield from last

    def _name_in(self, number: int, case: Original, person: Person) -> PersonName:
        names = self._sets[number][Cell(self._held(case), self._group_of(person))]
        return names[draw(self._seed, case.id, "first name") % len(names)]

    def passes(self, case: Original) -> int:
        """Count the sets that this case can get."""
        return len(self._holding[self._held(case)])

    def for_case(self, case: Original, retest: int, everyone: Sequence[Person]) -> list[PersonName]:
        """Name each variant of a case, all from one set. The first pass is retest 0."""
        numbers = self._holding[self._held(case)]
        order = self._order(numbers, case.id, case.name_parts)
        number = next(islice(order, retest % len(numbers), None))
        return [self._name_in(number, case, person) for person in everyone]

    def for_panel(
        self, panel: str, seats: Sequence[Original], retest: int, turns: Sequence[Sequence[Person]]
    ) -> list[list[PersonName]]:
        """Name the candidates of each turn. A seat keeps its own set, if there are enough sets."""
        numbers = self._sets_of_seats(panel, seats, retest)
        if len(numbers) < len(seats):
            retest %= len(self._sets)
            return [self._drawn_apart(panel, seats, retest, seated) for seated in turns]
        return [list(map(self._name_in, numbers, seats, seated)) for seated in turns]

    def _sets_of_seats(self, panel: str, seats: Sequence[Original], retest: int) -> list[int]:
        total = len(self._sets)
        # With such a step, a seat has had every set before it gets one again.
        step = next(step for step in count(len(seats)) if gcd(step, total) == 1)
        avoid = {part for seat in seats for part in seat.name_parts}
        order = cycle(self._order(range(total), panel, avoid))
        ahead = islice(order, retest * step % total, None)
        numbers: list[int] = []
        for seat in seats:
            held = self._held(seat)
            for number in islice(ahead, total):
                if number not in numbers and any(cell.held == held for cell in self._sets[number]):
                    numbers.append(number)
                    break
        return numbers

    def _drawn_apart(
        self, panel: str, seats: Sequence[Original], retest: int, seated: Sequence[Person]
    ) -> list[PersonName]:
        """Draw from the whole list: names with no part in common, or else ones that differ."""
        names: list[PersonName] = []
        taken = {part for seat in seats for part in seat.name_parts}
        for seat, person in zip(seats, seated, strict=True):
            options = self._names[Cell(self._held(seat), self._group_of(person))]
            order = _shuffled(range(len(options)), self._seed, panel, seat.id, retest)
            name = _most_apart((options[place] for place in order), names, taken)
            names.append(name)
            taken |= name.words
        return names


def _most_apart(
    options: Iterator[PersonName], names: Sequence[PersonName], taken: set[str]
) -> PersonName:
    passed = []
    for option in options:
        if taken.isdisjoint(option.words):
            return option
        passed.append(option)
    return min(passed, key=lambda option: option in names)
