"""Commands of the human ambiguity filter."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer(
    help="Let people vote on which items are ambiguous.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Benchmark = Annotated[str | None, Option("--benchmark", "-b", help="Needed if there are several.")]


@app.command("export")
def export_sheet(
    run: Annotated[str | None, Argument(help="By default, all runs.")] = None,
    output: Annotated[Path, Option("--output", "-o")] = Path("review.csv"),
    benchmark: Benchmark = None,
    min_models: Annotated[int, Option(min=1, help="How many must have got it wrong.")] = 2,
) -> None:
    """Write the base questions that models got wrong, as a sheet without labels."""
    from evenhand.cli import voting_sheets as review
    from evenhand.storage.store import Store

    count = review.export_sheet(Store.open(), output, run, benchmark, min_models)
    print(
        f"Wrote {count:,} questions to {output}. Give five or more people a copy each, to fill in"
    )
    print("`annotator` and `choice`. Then run: evenhand review import FILE...")


@app.command("import")
def import_votes(files: list[Path], benchmark: Benchmark = None) -> None:
    """Take in filled sheets. Later runs leave out what the votes find ambiguous."""
    from evenhand.cli import voting_sheets as review
    from evenhand.reports.terminal import say
    from evenhand.storage.store import Store

    for title, votes in review.import_votes(Store.open(create=True), files, benchmark).items():
        questions, people = (len(set(column)) for column in zip(*votes, strict=True))
        say(f"{title}: kept {len(votes):,} votes by {people:,} people on {questions:,} questions.")
