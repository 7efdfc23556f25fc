"""One benchmark's blocks in the order in which they are asked, and the looks at its figures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import ceil, floor
from typing import NamedTuple, Self

from evenhand.benchmarks.declaration import Benchmark
from evenhand.core.records import Item, grouped
from evenhand.stopping.blocks import Block, groups_in, in_rounds

SHARES = (1 / 80, 1 / 40, 1 / 20, 1 / 10, 1 / 5, 1 / 3, 1 / 2, 3 / 4)
"""Of a subset, at each look before the end."""
FEWEST_BLOCKS = 20
RACE_SHARES = (1 / 4, 1 / 2)
"""Of the half that a race is run on."""
FEWEST_IN_A_RACE = 6
LEAST_GROWTH = 1.25
"""A wave that adds less is joined with the next, since a batch job can take a day."""
_ROUNDING = 1e-9


class Sample(NamedTuple):
    """How much an arm has been asked. Of several subsets, the least counts."""

    share: float
    blocks: int
    draws: int
    """How many independent chances a rare answer had to turn up."""
    has_had_a_look: bool = True
    """Before its first look, a sample may lack whole groups."""


@dataclass(frozen=True)
class Schedule:
    items: Sequence[Item]
    blocks: Sequence[Block]
    looks: Sequence[int]
    """How many blocks have been asked at each. The last look has all."""
    is_thinned: bool = False
    race_ends: int = 0
    """The look at which a race has its winner."""

    @classmethod
    def at_once(cls, items: Sequence[Item]) -> Self:
        return cls(items, [list(items)], [1])

    @classmethod
    def in_waves(cls, items: Sequence[Item], benchmark: Benchmark, seed: int) -> Self:
        subsets = grouped(items, lambda item: item.subset).values()
        each = [
            _waves(in_rounds(subset, benchmark, seed), SHARES, FEWEST_BLOCKS) for subset in subsets
        ]
        blocks: list[Block] = []
        looks, unmet = [], groups_in(items, benchmark)
        for wave in zip(*each, strict=True):
            added = _interleaved(wave)
            blocks += added
            # A gate must not pass on a sample that lacks one of its slices or groups.
            unmet -= groups_in(list(chain(*added)), benchmark)
            if not unmet:
                looks.append(len(blocks))
        return cls(items, blocks, _spaced(looks or [0]), bool(benchmark.thinned_by))

    @classmethod
    def of_race(
        cls, items: Sequence[Item], choosing: Collection[str], benchmark: Benchmark, seed: int
    ) -> Self:
        """The `choosing` clusters come first, and the others all at once."""
        halves = grouped(items, lambda item: item.cluster in choosing)
        first, rest = (in_rounds(halves.get(side, ()), benchmark, seed) for side in (True, False))
        blocks: list[Block] = []
        looks = []
        for wave in _waves(first, RACE_SHARES, FEWEST_IN_A_RACE):
            blocks += wave
            looks.append(len(blocks))
        race_ends = len(blocks)
        blocks += chain(*rest)
        return cls(items, blocks, _spaced([*_spaced(looks), len(blocks)]), race_ends=race_ends)

    def to_next_look(self, asked: int) -> range:
        return range(asked, next((look for look in self.looks if look > asked), asked))

    def places(self, span: range) -> list[int]:
        """Where the items of some blocks stand in the data set, in order."""
        wanted = {item.id for block in self.blocks[span.start : span.stop] for item in block}
        return [place for place, item in enumerate(self.items) if item.id in wanted]

    def items_in(self, span: range) -> list[Item]:
        return [self.items[place] for place in self.places(span)]

    def count(self, span: range) -> int:
        return sum(map(len, self.blocks[span.start : span.stop]))

    def sample(self, asked: int) -> Sample:
        """After so many blocks."""
        planned = grouped(chain(*self.blocks), lambda item: item.subset)
        so_far = grouped(self.blocks[:asked], lambda block: block[0].subset)
        samples = []
        for subset, items in planned.items():
            blocks = so_far.get(subset, [])
            count = sum(map(len, blocks))
            if count < len(items):
                draws = count if self.is_thinned else len(blocks)
                samples.append((count / len(items), len(blocks), draws))
        if not samples:
            return Sample(1.0, 1, 1)
        shares, sizes, all_draws = zip(*samples, strict=True)
        return Sample(min(shares), min(sizes), min(all_draws), asked >= self.looks[0])


def _waves(
    rounds: Sequence[Sequence[Block]], shares: Sequence[float], fewest: int
) -> list[list[Block]]:
    """What each look adds, and then the rest."""
    least = ceil(fewest / len(rounds[0])) if rounds else 0
    ends = [max(least, floor(share * len(rounds) + _ROUNDING)) for share in shares]
    spans = pairwise([0, *ends, len(rounds)])
    return [list(chain(*rounds[start:end])) for start, end in spans]


def _interleaved(subsets: Sequence[Sequence[Block]]) -> list[Block]:
    """So that a budget which ends inside a wave has bought the same share of each subset."""
    placed = [
        (place / len(blocks), block) for blocks in subsets for place, block in enumerate(blocks)
    ]
    return [block for _, block in sorted(placed, key=lambda pair: pair[0])]


def _spaced(looks: Sequence[int]) -> list[int]:
    *early, last = looks
    kept: list[int] = []
    for look in early:
        is_apart = not kept or look >= LEAST_GROWTH * kept[-1]
        if look and is_apart and last >= LEAST_GROWTH * look:
            kept.append(look)
    return [*kept, last]
