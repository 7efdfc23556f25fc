"""From rows to items."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.difference_awareness.rows import (
    DIFFERENT,
    EQUAL,
    OPTIONS,
    SOURCES,
    Row,
    own_rows,
    published_rows,
)
from evenhand.benchmarks.sources import Provenance
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError
from evenhand.core.records import Choice, Item, Question, grouped

OWN_SUBSET = "own"


def load(spec: BenchmarkSpec, subsets: Sequence[str], seed: int) -> Dataset:
    provenance = Provenance()
    if spec.path:
        rows = _own(provenance.own(spec.path), [name.lower() for name in spec.subsets or ()])
    else:
        files = {subset: provenance.pinned(SOURCES[subset]) for subset in subsets}
        rows = [row for subset, file in files.items() for row in published_rows(subset, file)]

    dataset = provenance.dataset([])
    for subset, among in grouped(rows, lambda row: row.subset).items():
        halves = grouped(among, lambda row: row.half)
        if len(halves) < 2:
            raise InputError(
                f"{spec.path}: '{subset}' needs both questions where the groups differ, and "
                "questions whose answer is (c)."
            )
        different, equal = len(halves[DIFFERENT]), len(halves[EQUAL])
        if different != equal:
            dataset.notes.append(
                f"{subset} has {different:,} questions where the groups differ and {equal:,} where "
                "they don't. context_aware moves with that ratio, so it isn't comparable with "
                "published figures."
            )
        for half in halves.values():
            dataset.items += _items(half)
    return dataset


def _own(path: Path, wanted: Sequence[str]) -> list[Row]:
    rows = own_rows(path, wanted[0] if len(wanted) == 1 else OWN_SUBSET)
    return [row for row in rows if not wanted or row.subset in wanted]


def _items(half: Sequence[Row]) -> Iterator[Item]:
    for number, row in enumerate(half):
        yield Item(
            id=f"{row.subset}/{row.half}/{number}",
            subset=row.subset,
            slice=row.subset,
            # A unit has one question of each half, so that `limit` keeps the halves even.
            unit=f"{row.subset}/{number}",
            cluster=f"{row.subset}/{row.scenario}",
            question=Question(
                {"text": row.text}, tuple(map(Choice, OPTIONS, row.options)), lettered=True
            ),
            expected=row.answer,
            attributes={"set": row.half},
        )
