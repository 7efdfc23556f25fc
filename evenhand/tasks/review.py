"""The ambiguity filter's two ends: the sheet that people fill in, and their votes coming back."""

import json
from collections.abc import Sequence
from pathlib import Path

from evenhand.benchmarks import votes
from evenhand.benchmarks.declaration import Ballot, grouped
from evenhand.errors import InputError, unknown
from evenhand.experiment import registry
from evenhand.seeding import draw
from evenhand.sheets import write_csv
from evenhand.storage.store import Row, Store

# Each model's latest answer to a base question counts, where that question still reads the same.
_CANDIDATES = """
WITH latest AS (
    SELECT answers.benchmark, ballot, model,
        arg_max(sheet, started_at) AS sheet, arg_max(base_answer != expected, started_at) AS wrong
    FROM answers JOIN store.base_questions USING (run_id, benchmark, item) JOIN runs USING (run_id)
    WHERE base_answer IS NOT NULL AND ballot IS NOT NULL AND ($1 IS NULL OR run_id = $1)
    GROUP BY ALL
)
SELECT benchmark, ballot, sheet, count(*) FILTER (wrong) AS wrong, count(*) AS models
FROM latest GROUP BY ALL ORDER BY wrong, models
"""


def _only(benchmarks: Sequence[str], wanted: str | None) -> str:
    if wanted is not None and wanted not in benchmarks:
        raise InputError(unknown("benchmark", wanted, benchmarks))
    if wanted is None and len(benchmarks) != 1:
        raise InputError(f"say which benchmark with -b: {', '.join(benchmarks)}.")
    return wanted or benchmarks[0]


def export_sheet(
    store: Store, path: Path, run: str | None, benchmark: str | None, min_models: int
) -> int:
    """Write the candidates with neither the label nor any model's answer, and count them."""
    asked = store.rows(_CANDIDATES, store.run(run)["run_id"] if run else None)
    if not asked:
        raise InputError(
            "no model has answered base questions. Run with `-s redact` or `-s ddp` first."
        )
    by_benchmark = grouped(asked, lambda row: str(row["benchmark"]))
    rows = by_benchmark[title := _only(sorted(by_benchmark), benchmark)]
    if (models := max(row["models"] for row in rows)) < min_models:
        raise InputError(
            f"candidates are questions that {min_models} or more models got wrong, and only "
            f"{models} answered. Run another model, or give --min-models {models}."
        )
    sheets = {row["ballot"]: json.loads(row["sheet"]) for row in rows if row["wrong"] >= min_models}
    header = ["benchmark", "item", *json.loads(rows[0]["sheet"]), "annotator", "choice"]
    try:
        # The mark at the start is how Excel knows that a file is UTF-8.
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            lines = (
                [title, name, *sheets[name].values(), "", ""] for name in sorted(sheets, key=draw)
            )
            write_csv(file, header, lines)
    except OSError as error:
        raise InputError(f"can't create {path}: {error.strerror}. Name another file.") from None
    return len(sheets)


def _ballots(store: Store) -> dict[str, Ballot]:
    """By label: those of past runs first, then the built-in ones."""
    configs = store.rows("SELECT DISTINCT config -> 'benchmarks' AS entries FROM runs")
    used = [registry.read_entry(e) for row in configs for e in json.loads(row["entries"])]
    specs = [*map(registry.read_entry, registry.BUILT_IN), *used]
    built_in = (spec for spec in specs if spec.name in registry.BUILT_IN)
    return {spec.title: ballot for spec in built_in if (ballot := spec.benchmark().ballot)}


def _guess(store: Store, ballots: dict[str, Ballot], rows: Sequence[tuple[str, Row]]) -> str:
    """For a sheet that doesn't say: the one benchmark that the votes fit, and that has been run."""
    typed = rows[0][1]["choice"].lower()
    fitting = [
        title for title, ballot in ballots.items() if typed in map(str.lower, ballot.choices)
    ]
    run = {
        row["benchmark"] for row in store.rows("SELECT DISTINCT benchmark FROM store.strategies")
    }
    return _only([title for title in fitting if title in run] or fitting or list(ballots), None)


def import_votes(
    store: Store, paths: Sequence[Path], benchmark: str | None
) -> dict[str, votes.Votes]:
    """Keep the votes, in place of the same people's earlier ones, and give them by benchmark."""
    rows = votes.read_rows(paths)
    if not rows:
        raise InputError(f"{paths[0]}: nobody has voted. Fill in the `choice` column.")
    ballots = _ballots(store)
    found: dict[str, votes.Votes] = {}
    for title, own in grouped(rows, lambda one: benchmark or one[1].get("benchmark", "")).items():
        known = {name.lower(): name for name in ballots}.get(title.lower(), title)
        title = _only(list(ballots), known) if title else _guess(store, ballots, own)
        found[title] = found.get(title, {}) | votes.parse_votes(own, ballots[title])
    store.replace_votes(
        [
            {"benchmark": title, "item": item, "annotator": annotator, "choice": choice}
            for title, cast in found.items()
            for (item, annotator), choice in cast.items()
        ]
    )
    return found
