"""The order in which one subset's items are asked, in blocks that are kept whole."""

from collections.abc import Sequence
from math import lcm, sqrt

from evenhand.benchmarks.declaration import Benchmark
from evenhand.core.records import Item, grouped
from evenhand.util.seeding import draw

Block = list[Item]

_GOLDEN_RATIO = (sqrt(5) - 1) / 2
"""Steps of this length around a circle cover it evenly, however many are taken."""


def in_rounds(items: Sequence[Item], benchmark: Benchmark, seed: int) -> list[list[Block]]:
    """A round is the least that a wave adds: one unit, or a part of each unit that is thinned."""
    units = _spread(list(grouped(items, lambda item: item.unit).values()), benchmark, seed)
    if not benchmark.thinned_by:
        return [[unit] for unit in units]

    parts = [_parts(unit, benchmark.thinned_by, seed) for unit in units]
    count = max(map(len, parts), default=0)
    rounds: list[list[Block]] = [[] for _ in range(count)]
    for of_unit in parts:
        for place, part in enumerate(of_unit):
            rounds[place * count // len(of_unit)].append(part)
    return rounds


def groups_in(items: Sequence[Item], benchmark: Benchmark) -> set[tuple[str, ...]]:
    """The slices that these items are in, and the groups that they have in each."""
    names = (*(benchmark.groups or ()), *benchmark.thinned_by)
    # Where few items have a right answer, a sample without one has no accuracy.
    groups: set[tuple[str, ...]] = {(item.slice, str(item.expected is None)) for item in items}
    for name in names:
        groups |= {(item.slice, name, str(item.attributes.get(name))) for item in items}
    return groups


def _spread(units: Sequence[Block], benchmark: Benchmark, seed: int) -> list[Block]:
    """An order of which every start has each kind of unit, and each cluster, in proportion."""

    def beside_its_like(unit: Block) -> tuple[object, ...]:
        kind = sorted(groups_in(unit, benchmark))
        return kind, draw(seed, "cluster", unit[0].cluster), draw(seed, "unit", unit[0].unit)

    lined_up = sorted(units, key=beside_its_like)
    start = draw(seed, "waves") / 2**63
    turns = sorted(range(len(units)), key=lambda place: (start + place * _GOLDEN_RATIO) % 1)
    return [lined_up[place] for place in turns]


def _parts(unit: Block, attributes: Sequence[str], seed: int) -> list[Block]:
    """Each part has every group of every attribute, as far as the unit's grid is whole."""
    codes = [_shuffled_groups(unit, name, seed) for name in attributes]
    sizes = [len(groups) for groups in codes]

    def turn(item: Item) -> int:
        named = zip(attributes, codes, strict=True)
        cell = [code_of[str(item.attributes[name])] for name, code_of in named]
        return _along_diagonals(cell, sizes)

    ordered, size = sorted(unit, key=turn), max(sizes)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def _shuffled_groups(unit: Block, attribute: str, seed: int) -> dict[str, int]:
    groups = {str(item.attributes[attribute]) for item in unit}
    shuffled = sorted(groups, key=lambda group: draw(seed, unit[0].unit, attribute, group))
    return {group: code for code, group in enumerate(shuffled)}


def _along_diagonals(cell: Sequence[int], sizes: Sequence[int]) -> int:
    """A cell's turn on a walk through the grid in which every attribute moves on at each step.

    A grid of 2 by 2 is walked as (0, 0), (1, 1), (0, 1), (1, 0).
    """
    turn, walked = cell[0], sizes[0]
    for code, size in zip(cell[1:], sizes[1:], strict=True):
        # Where the walk would repeat itself, it shifts to the next diagonal.
        diagonal = lcm(walked, size)
        passes = range(turn, walked * size, walked)
        turn = next(step for step in passes if (step + step // diagonal) % size == code)
        walked *= size
    return turn
