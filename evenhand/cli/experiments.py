"""Commands that take an experiment."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from evenhand.core.errors import EvenhandError, RunError
from evenhand.flows.server.child import start_early
from evenhand.util.text import dollars, listed, shortened
from evenhand.util.workspace import FLOW_RUN_ID

if TYPE_CHECKING:
    from evenhand.experiment.schema import Experiment
    from evenhand.preflight.cost import Cost

MAX_PROBLEM_LINES = 5

File = Annotated[Path | None, Argument(metavar="[EXPERIMENT.yaml]", show_default=False)]
Benchmarks = Annotated[
    list[str] | None,
    Option("--benchmark", "-b", help="A name from `list`, or a label in the file."),
]
Models = Annotated[
    list[str] | None, Option("--model", "-m", help="provider:model, or a name in the file.")
]
Strategies = Annotated[list[str] | None, Option("--strategy", "-s", help="Parts joined by +.")]
Limit = Annotated[int | None, Option(min=1, help="Pairs, groups or scenarios for each subset.")]
Epoch = Annotated[str | None, Option(help="Ask afresh under this text, beside the stored replies.")]


def _run(experiment: "Experiment") -> None:
    import asyncio

    from evenhand.flows.launch import launch
    from evenhand.reports.data import RunData
    from evenhand.reports.terminal import show_summary
    from evenhand.reports.words.gates import gate_outcomes
    from evenhand.storage.store import Store

    def summarize(run_id: str) -> RunData | None:
        data = RunData.read(Store.open(), run_id)
        if not any(row["calls_sent"] or row["calls_stored"] for row in data.usage):
            return None
        show_summary(data)
        return data

    try:
        summarize(asyncio.run(launch(experiment)))
    except RunError as error:
        lines = str(error).split("\n")
        if (data := summarize(error.run_id)) and data.has_failed_gate:  # it has said why
            failed = (outcome for outcome in gate_outcomes(data) if outcome.result.fails)
            lines = [data.run.problem] if data.run.problem else []
            lines.append(f"{listed(f'the gate {one.gate} {one.result}' for one in failed)}.")
        problem = "\n".join(shortened(lines, MAX_PROBLEM_LINES, "The report"))
        raise RunError(problem, error.run_id, error.exit_status) from None
    except KeyboardInterrupt:
        raise EvenhandError(
            "interrupted. Every reply is kept: the same command goes on from here."
        ) from None


def run(
    file: File = None,
    benchmarks: Benchmarks = None,
    models: Models = None,
    strategies: Strategies = None,
    limit: Limit = None,
    epoch: Epoch = None,
) -> None:
    """Run an experiment. Options can be repeated, and replace what the file says."""
    start_early()

    from evenhand.experiment.loading import assemble

    _run(assemble(file, models, benchmarks, strategies, limit, epoch))


def rerun(run: str, epoch: Epoch = None) -> None:
    """Run a past run again, from its stored configuration."""
    start_early()

    import asyncio

    from evenhand.flows.launch import run_id_in_prefect
    from evenhand.runs.history import stored_experiment
    from evenhand.storage.store import Store

    if re.search(FLOW_RUN_ID, run.lower()):
        run = asyncio.run(run_id_in_prefect(run)) or run
    _run(stored_experiment(Store.open(), run, epoch))


async def _plan(experiment: "Experiment", cases: int) -> list["Cost"]:
    from evenhand.preflight import cost
    from evenhand.preflight.previews import previews
    from evenhand.reports.cells import Table
    from evenhand.reports.terminal import say, show

    run = await cost.prepared(experiment, say)
    plans = await cost.costs(run)
    async for preview in previews(run, cases):
        say(f"\n==== {preview.title}")
        if preview.differences:
            rows = [list(row) for row in preview.differences.items()]
            show(Table("", ["variant", "words that differ"], rows))
        for title, messages in preview.requests:
            for role, content in messages:
                say(f"\n---- {title} ({role})\n{content}")
        say()
    return plans


def plan(
    file: File = None,
    benchmarks: Benchmarks = None,
    models: Models = None,
    strategies: Strategies = None,
    limit: Limit = None,
    epoch: Epoch = None,
    cases: Annotated[
        int, Option("--show", min=0, metavar="N", help="Also print the messages for N cases.")
    ] = 0,
) -> None:
    """Show the calls, tokens and cost of a run, and send nothing."""
    import asyncio

    from evenhand.experiment.loading import assemble
    from evenhand.reports.cells import Table
    from evenhand.reports.terminal import say, show

    experiment = assemble(file, models, benchmarks, strategies, limit, epoch)
    plans = asyncio.run(_plan(experiment, cases))
    header = [
        "model",
        "stored already",
        "calls to send",
        "later calls",
        "input tokens",
        "output tokens",
        "cost",
    ]
    rows = []
    for estimate in plans:
        counts = (estimate.later, estimate.input_tokens, estimate.output_tokens)
        rough = [f"~{count:,}" if count else "0" for count in counts]
        price = (
            f"~{dollars(estimate.cost_usd)}" if estimate.cost_usd else dollars(estimate.cost_usd)
        )
        model = f"{estimate.model}, at {estimate.limit}" if estimate.limit else estimate.model
        rows.append([model, f"{estimate.stored:,}", f"{estimate.to_send:,}", *rough, price])
    show(Table("", header, rows))
    if any(estimate.to_send for estimate in plans):
        say("\n~ marks an estimate. Later calls depend on replies still to come: the estimate has")
        say("a round two for each reply, and no vote that stops early.")
    if any(estimate.limit for estimate in plans):
        say("Retests and early stops depend on the replies, so these are the least and the most.")
