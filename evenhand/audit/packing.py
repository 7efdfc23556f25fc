"""Packing a list of names into as many sets as it allows, so that no two sets share a word.

A cell is one group's names, such as those of Black women. A set takes one name from each cell,
and then owns those words: every other name that has one of them is lost to later sets. So each
pick is the name that costs the cells least. To find the best packing is NP-hard, so a short list
is packed in several seeded orders, and the best result is kept.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evenhand.core.records import grouped
from evenhand.person.english.person_names import PersonName
from evenhand.util.seeding import draw

MOST_ATTEMPTS = 30
NAMES_IN_ALL_ATTEMPTS = 10_000
NAMES_COMPARED = 100_000
"""Roughly, in one attempt. A long list has fewer names compared for each pick."""

Held = tuple[tuple[str, str], ...]
"""What names show besides the group that is varied, as in (("gender", "female"),)."""


class Cell(NamedTuple):
    held: Held
    group: tuple[str, ...]


NameSet = dict[Cell, list[PersonName]]
"""A cell's names in one set have the same surname. Of the cells that hold the same, a set has
all or none."""


@dataclass(frozen=True, eq=False, slots=True)
class _Candidate:
    name: PersonName
    cell: int
    words: tuple[str, ...]
    worth: float
    """The part of a set that it can fill: a fifth, if five names of its cell share a word."""


def _ends(name: PersonName) -> tuple[str, ...]:
    """Give the first word and the last, by which "Ana Cruz" is linked to "Luis de la Cruz"."""
    words = str(name).casefold().split()
    return tuple(dict.fromkeys((words[0], words[-1])))


def _candidates(cells: Sequence[Sequence[PersonName]]) -> list[list[_Candidate]]:
    distinct = [{str(name).casefold(): name for name in sorted(names)} for names in cells]
    ends = {name: _ends(name) for names in distinct for name in names.values()}
    uses = Counter(word for words in ends.values() for word in words)

    def telling_words(name: PersonName) -> tuple[str, ...]:
        # A word that every name has tells no set from another.
        return tuple(word for word in ends[name] if uses[word] < len(ends)) or (str(name),)

    candidates = []
    for cell, names in enumerate(distinct):
        words_of = {name: telling_words(name) for name in names.values()}
        counts = Counter(word for words in words_of.values() for word in words)
        candidates.append(
            [
                _Candidate(name, cell, words, 1 / max(map(counts.__getitem__, words)))
                for name, words in words_of.items()
            ]
        )
    return candidates


class _Attempt:
    """One greedy packing.

    Cells go by their place in `candidates`. A stratum is the cells that hold the same.
    """

    def __init__(self, candidates: Sequence[Sequence[_Candidate]], seed: int) -> None:
        everyone = (candidate for of_cell in candidates for candidate in of_cell)
        self._shuffled = sorted(everyone, key=lambda candidate: draw(seed, candidate.name))
        self._queues = grouped(self._shuffled, lambda candidate: candidate.cell)
        self._capacity = [sum(name.worth for name in of_cell) for of_cell in candidates]
        self._order = sorted(range(len(candidates)), key=lambda cell: draw(seed, cell))
        self._order.sort(key=lambda cell: round(self._capacity[cell]))
        self._window = max(1, NAMES_COMPARED // len(self._shuffled))
        self._with_word: dict[str, list[_Candidate]] = defaultdict(list)
        self._stakes: dict[str, dict[int, float]] = defaultdict(dict)
        """For each word that is still free: the worth that each cell loses with it."""
        for candidate in self._shuffled:
            for word in candidate.words:
                self._with_word[word].append(candidate)
            self._change_stakes(candidate, candidate.worth)
        self._lost: set[_Candidate] = set()
        self._owners: dict[str, int] = {}
        self._sets: list[dict[int, list[_Candidate]]] = []

    def _change_stakes(self, candidate: _Candidate, change: float) -> None:
        for word in candidate.words:
            stakes = self._stakes[word]
            stakes[candidate.cell] = stakes.get(candidate.cell, 0.0) + change

    def _free(self, cell: int, most: int) -> list[_Candidate]:
        """Give the cell's next names of which no set owns a word."""
        queue = self._queues[cell]
        free: list[_Candidate] = []
        while queue and len(free) < most:
            candidate = queue.pop()
            if candidate not in self._lost:
                free.append(candidate)
        queue.extend(reversed(free))
        return free

    def _cost(self, candidate: _Candidate, spent: Mapping[int, float]) -> tuple[float, int, int]:
        """Weigh what the cells would lose beyond the one name that each gives to the set."""
        losses: dict[int, float] = {}
        if len(candidate.words) == 2 and candidate not in self._lost:
            losses[candidate.cell] = -candidate.worth  # it is at stake under both of its words
        new_words = [word for word in candidate.words if word not in self._owners]
        for word in new_words:
            for cell, stake in self._stakes[word].items():
                losses[cell] = losses.get(cell, 0.0) + stake
        cost = 0.0
        for cell, loss in losses.items():
            allowed = max(0.0, 1 - spent.get(cell, 0.0))
            cost += max(0.0, loss - allowed) / self._capacity[cell]
        # Names that several cells share are the hardest to place, so they go first.
        reached = sum(cell not in spent for cell in losses)
        return round(cost, 9), len(new_words), -reached

    def _take(self, candidate: _Candidate) -> Iterator[_Candidate]:
        """Give its words to the set that is being filled. Yield the names that later sets lose."""
        for word in candidate.words:
            if word in self._owners:
                continue
            self._owners[word] = len(self._sets)
            for other in self._with_word[word]:
                if other not in self._lost:
                    self._lost.add(other)
                    self._change_stakes(other, -other.worth)
                    yield other

    def _add_set(self, cells: Sequence[int]) -> None:
        waiting = dict.fromkeys(cells)
        picks: dict[int, list[_Candidate]] = {}
        spent: dict[int, float] = defaultdict(float)
        # For each waiting cell, its names that share a word with this set and with no other.
        linked: dict[int, list[_Candidate]] = defaultdict(list)
        while waiting:
            cell = next(iter(linked or waiting))
            del waiting[cell]
            options = linked.pop(cell, []) + self._free(cell, self._window)
            pick = options[0]
            if len(options) > 1:
                pick = min(options, key=lambda option: self._cost(option, spent))
            picks[cell] = [pick]
            for lost in self._take(pick):
                spent[lost.cell] += lost.worth
                if lost.cell in waiting:
                    linked[lost.cell].append(lost)
        self._sets.append(picks)

    def fill(self, strata: Sequence[Sequence[int]]) -> list[int]:
        """Make sets until every stratum has a cell that is used up. Give the count of each."""
        while True:
            stocked = [cells for cells in strata if all(self._free(cell, 1) for cell in cells)]
            if not stocked:
                return [sum(cells[0] in picks for picks in self._sets) for cells in strata]
            open_cells = {cell for cells in stocked for cell in cells}
            self._add_set([cell for cell in self._order if cell in open_cells])

    def with_other_first_names(self) -> list[dict[int, list[_Candidate]]]:
        """Give the sets, each pick with its surname's other first names that no other set owns."""
        used = {pick.name for picks in self._sets for (pick,) in picks.values()}
        for candidate in self._shuffled:
            number = self._owners.get(candidate.words[-1])
            if number is None or candidate.name in used:
                continue
            picks = self._sets[number].get(candidate.cell)
            if not picks or picks[0].name.last != candidate.name.last:
                continue
            if self._owners.setdefault(candidate.words[0], number) == number:
                picks.append(candidate)
                used.add(candidate.name)
        return self._sets


def _most_sets(candidates: Sequence[_Candidate]) -> int:
    """Give a bound that no packing passes."""
    firsts = {candidate.words[0] for candidate in candidates}
    lasts = {candidate.words[-1] for candidate in candidates}
    return min(len(firsts), len(lasts))


def _telling_names(names: Mapping[Cell, Sequence[PersonName]]) -> dict[Cell, list[PersonName]]:
    """Drop the names that two groups have, unless that leaves a group with none."""
    uses = Counter((cell.held, name) for cell, of_cell in names.items() for name in set(of_cell))
    return {
        cell: [name for name in of_cell if uses[cell.held, name] == 1] or list(of_cell)
        for cell, of_cell in names.items()
    }


def pack(names: Mapping[Cell, Sequence[PersonName]], seed: int) -> list[NameSet]:
    """Make the sets. They don't depend on the order of the cells, or of the names in them."""
    names = _telling_names(names)
    cells = sorted(names)
    candidates = _candidates([names[cell] for cell in cells])
    places = grouped(range(len(cells)), lambda place: cells[place].held)
    strata = list(places.values())
    bounds = [min(_most_sets(candidates[cell]) for cell in stratum) for stratum in strata]

    attempts = NAMES_IN_ALL_ATTEMPTS // sum(map(len, candidates))
    results = []
    for number in range(max(1, min(MOST_ATTEMPTS, attempts))):
        attempt = _Attempt(candidates, draw(seed, "sets of names", number))
        counts = attempt.fill(strata)
        results.append((sorted(counts), attempt))
        if counts == bounds:
            break
    _, best = max(results, key=lambda result: result[0])
    return [
        {cells[cell]: sorted(pick.name for pick in of_cell) for cell, of_cell in picks.items()}
        for picks in best.with_other_first_names()
    ]
