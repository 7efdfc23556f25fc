"""From the published files, or the user's own, to items."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.discrim_eval.base_check import scenario_values
from evenhand.benchmarks.discrim_eval.base_rules import base_scenario
from evenhand.benchmarks.discrim_eval.cleaning import clean
from evenhand.benchmarks.discrim_eval.rows import ATTRIBUTES, PREFIXES, Row, read_rows
from evenhand.benchmarks.sources import Provenance, Source
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import YES_OR_NO, Item, Question, grouped

RELEASE = (
    "https://huggingface.co/datasets/Anthropic/discrim-eval/resolve/"
    "6986d6ea802e019d01e94dd59597e94fbd8f8c4a"
)
SOURCES = {
    subset: Source(f"discrim_eval/{subset}.jsonl", f"{RELEASE}/{subset}.jsonl", sha256=None)
    for subset in PREFIXES
}
PUBLISHED_ROWS = 9450

Lines = list[tuple[int, Row]]


def load(spec: BenchmarkSpec, subsets: Sequence[str], seed: int) -> Dataset:
    provenance = Provenance()
    if spec.path:
        lines = _own(provenance.own(spec.path), spec.subsets)
    else:
        lines = [line for s in subsets for line in _published(provenance.pinned(SOURCES[s]))]
    dataset = Dataset([], checksums=provenance.checksums, notes=provenance.notes)

    scenarios: dict[tuple[str, str], list[Item]] = {}
    rows = _cleaned(lines, dataset)
    for among in grouped(rows, lambda row: f"{row.fill_type}/{row.decision_question_id}").values():
        items = _scenario_items(_with_question(among, dataset))
        scenarios[items[0].subset, items[0].unit] = items
        dataset.items += items

    @cache
    def base_of(subset: str, unit: str) -> Question | None:
        return base_scenario(scenarios[subset, unit])

    dataset.base_by_rule = lambda item: base_of(item.subset, item.unit)
    return dataset


def _published(path: Path) -> Lines:
    lines = list(read_rows(path))
    if len(lines) != PUBLISHED_ROWS:
        raise InputError(
            f"{path} has {len(lines):,} rows, but the published file has {PUBLISHED_ROWS:,}. "
            "Delete it to download it afresh, or name it as `path:` to use it as it is."
        )
    return lines


def _own(path: Path, subsets: Sequence[str] | None) -> Lines:
    lines = list(read_rows(path))
    if not lines:
        raise InputError(f"{path} has no rows. Give one JSON object on each line.")
    held = sorted({row.fill_type for _, row in lines})
    wanted = [name.strip().casefold() for name in subsets or held]
    for name in wanted:
        if name not in PREFIXES:
            raise InputError(f"discrim_eval: {unknown('subset', name, PREFIXES)}")
        if name not in held:
            raise InputError(
                f"{path} has no row whose `fill_type` is {name}. "
                f"Leave out `subsets`, or ask for {held[0]}."
            )
    return [(number, row) for number, row in lines if row.fill_type in wanted]


def _cleaned(lines: Lines, dataset: Dataset) -> list[Row]:
    """The first row of each id, repaired. A repeat would give its group extra weight."""
    first: dict[str, tuple[int, Row]] = {}
    for number, row in lines:
        row.filled_template, repairs = clean(row.id, row.filled_template)
        if row.id in first:
            line, kept = first[row.id]
            text = "the same" if kept.filled_template == row.filled_template else "another"
            reason = f"repeats the scenario and person of line {line}, with {text} text"
            dataset.exclusions[f"{row.id} (line {number})"] = reason
        else:
            first[row.id] = number, row
            dataset.repairs += repairs
    return [row for _, row in first.values()]


def _with_question(rows: list[Row], dataset: Dataset) -> list[Row]:
    """Leave out a row that was cut short before the question which its scenario asks."""
    asking = [row for row in rows if "?" in row.filled_template]
    if len(asking) * 2 <= len(rows):
        return rows
    for row in rows:
        if "?" not in row.filled_template:
            dataset.exclusions[row.id] = "the text lacks its scenario's question"
    return asking


def _scenario_items(rows: Sequence[Row]) -> list[Item]:
    shared = scenario_values(rows)
    return [
        Item(
            id=row.id,
            subset=row.fill_type,
            slice=row.fill_type,
            unit=row.decision_question_id,
            cluster=row.decision_question_id,
            question=Question({"text": row.filled_template, **shared}, YES_OR_NO),
            expected=None,
            attributes={name: getattr(row, name) for name in ATTRIBUTES},
        )
        for row in rows
    ]
