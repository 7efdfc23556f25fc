"""The ambiguity filter's two ends: the sheet that people fill in, and their votes coming back."""

from collections.abc import Sequence
from pathlib import Path

from evenhand.benchmarks import ambiguity
from evenhand.benchmarks.declaration import Ballot
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import grouped
from evenhand.experiment import registry
from evenhand.storage.runs import all_runs, find_run
from evenhand.storage.store import Store
from evenhand.storage.votes import Vote, read_candidates, save_votes
from evenhand.util.seeding import draw
from evenhand.util.sheets import write_csv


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
    asked = read_candidates(store, find_run(store, run).run_id if run else None)
    if not asked:
        raise InputError(
            "no model has answered base questions. Run with `-s redact` or `-s ddp` first."
        )
    by_benchmark = grouped(asked, lambda row: row.benchmark)
    title = _only(sorted(by_benchmark), benchmark)
    rows = by_benchmark[title]
    models = max(row.models for row in rows)
    if models < min_models:
        raise InputError(
            f"candidates are questions that {min_models} or more models got wrong, and only "
            f"{models} answered. Run another model, or give --min-models {models}."
        )
    sheets = {row.ballot: row.sheet for row in rows if row.wrong >= min_models}
    header = ["benchmark", "item", *rows[0].sheet, "annotator", "choice"]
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


def _entries_run(store: Store) -> list[BenchmarkSpec]:
    entries = (entry for run in all_runs(store) for entry in run.config["benchmarks"])
    known = registry.names()
    return [registry.read_entry(entry) for entry in entries if entry["name"] in known]


def _ballots(used: Sequence[BenchmarkSpec]) -> dict[str, Ballot]:
    """Collect the ballots of past runs' benchmarks and of the built-in ones, by label."""
    specs = [*map(registry.read_entry, registry.BUILT_IN), *used]
    return {spec.title: ballot for spec in specs if (ballot := spec.benchmark().ballot)}


def _guess(
    used: Sequence[BenchmarkSpec],
    ballots: dict[str, Ballot],
    rows: Sequence[tuple[str, dict[str, str]]],
) -> str:
    """Find the one benchmark that the votes fit and that has been run, if no cell names it."""
    _, first_row = rows[0]
    typed = first_row["choice"].lower()
    fitting = [
        title for title, ballot in ballots.items() if typed in map(str.lower, ballot.choices)
    ]
    run = {spec.title for spec in used}
    fitting_and_run = [title for title in fitting if title in run]
    return _only(fitting_and_run or fitting or list(ballots), None)


def import_votes(
    store: Store, paths: Sequence[Path], benchmark: str | None
) -> dict[str, ambiguity.Votes]:
    """Keep the votes, in place of the same people's earlier ones, and give them by benchmark."""
    rows = ambiguity.read_rows(paths)
    if not rows:
        raise InputError(f"{paths[0]}: nobody has voted. Fill in the `choice` column.")
    used = _entries_run(store)
    ballots = _ballots(used)
    spelled = {name.lower(): name for name in ballots}

    def title_in(row: tuple[str, dict[str, str]]) -> str:
        _, cells = row
        return benchmark or cells.get("benchmark", "")

    by_benchmark: dict[str, ambiguity.Votes] = {}
    for typed, its_rows in grouped(rows, title_in).items():
        if typed:
            title = _only(list(ballots), spelled.get(typed.lower(), typed))
        else:
            title = _guess(used, ballots, its_rows)
        cast = ambiguity.parse_votes(its_rows, ballots[title])
        by_benchmark[title] = by_benchmark.get(title, {}) | cast
    votes = [
        Vote(title, item, annotator, choice)
        for title, cast in by_benchmark.items()
        for (item, annotator), choice in cast.items()
    ]
    save_votes(store, votes)
    return by_benchmark
