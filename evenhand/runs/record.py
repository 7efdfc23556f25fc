"""What the store keeps about a run itself: its data, its method, its spending and its end."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.fetching import describe_failures
from evenhand.calls.usage import Usage
from evenhand.core.errors import EvenhandError, StoreError
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import StopReason, StopRow
from evenhand.experiment.setups import Setup
from evenhand.gates.pairing import digests
from evenhand.models.protocol import NO_TRUNCATION
from evenhand.runs.context import RunContext
from evenhand.runs.progress import Progress
from evenhand.storage.runs import BenchmarkRecord, ModelNote, UsageRow, end_run, start_run
from evenhand.storage.stops import read_call_costs, save_stops
from evenhand.util.text import dollars

FOLD_WAIT_WHEN_STOPPED_SECONDS = 2.0
_NO_TEMPERATURE = (
    "were sent without a temperature, since the model refuses evenhand's default. "
    "It samples at its own, so its answers may vary from one call to the next"
)


@asynccontextmanager
async def recording(run: RunContext) -> AsyncIterator[None]:
    """Keep every reply, and leave a true record if the run is stopped."""
    async with run.clients.cache.recording(run.id):
        try:
            try:
                yield
            finally:
                await run.clients.aclose()
        except StoreError:
            raise  # the next command that can use the store finds the journal
        except BaseException as error:
            with suppress(StoreError):
                await run.clients.cache.fold(wait=FOLD_WAIT_WHEN_STOPPED_SECONDS)
                await _end(run, _why_stopped(error))
            raise


async def begin(run: RunContext, cautions: Sequence[tuple[str, str]]) -> None:
    """Enter the run in the store. Each caution comes with its benchmark's label."""
    benchmarks = []
    for title, setup in run.plan.setups.items():
        texts = [text for benchmark, text in cautions if benchmark == title]
        benchmarks.append(_benchmark_record(setup, run.datasets[title], texts))
    config = json.dumps(run.plan.experiment.to_store())
    run.progress.is_running = True
    await asyncio.to_thread(start_run, run.store, run.id, config, benchmarks)
    await asyncio.to_thread(run.builds.save)


async def end_calls(run: RunContext) -> None:
    """Release the models, and bring the store up to date with their replies."""
    await run.clients.aclose()
    await run.clients.cache.fold()
    if run.plan.is_in_waves:
        await asyncio.to_thread(_save_stops, run)


async def finish(run: RunContext) -> None:
    finished = [client.spec.label for client in run.clients.opened if run.builds.is_through(client)]
    await asyncio.to_thread(run.builds.save, finished)
    await _end(run, shortfall(run))


def shortfall(run: RunContext) -> str | None:
    """Say why the run is incomplete, if it is, model by model."""
    stops = {client.spec.label: client.driver.stopped for client in run.clients.opened}
    sentences = []
    for model, usage in run.clients.usage.items():
        if usage.failed and stops.get(model):
            sentences.append(f"{model} stopped: {stops[model]}")
        elif usage.failed:
            sentences.append(f"{model}: {describe_failures(usage.failed, usage.first_fault)}")
    for model, arms in grouped(run.chunker.stops, lambda arm: arm.model).items():
        where = ", ".join(f"{arm.benchmark} / {arm.strategy}" for arm in arms)
        sentences.append(f"{model} stopped on {where}: {run.chunker.stops[arms[0]]}")
    return " ".join(sentences) or None


async def _end(run: RunContext, problem: str | None) -> None:
    if not run.progress.is_running:
        return
    usage = list(_usage_rows(run.clients.usage, run.progress.samples_skipped))
    notes = [*usage_notes(run.clients.usage), *run.builds.notes(run.clients.usage)]
    if run.plan.skipped_gates:
        notes.append(ModelNote("warning", None, run.plan.about_skipped_gates))
    await asyncio.to_thread(end_run, run.store, run.id, problem, usage, notes)
    run.progress.is_running = False


def _why_stopped(error: BaseException) -> str:
    if isinstance(error, EvenhandError):
        return str(error)
    if isinstance(error, Exception):
        return f"it failed with {type(error).__name__}."
    return "it was interrupted."


def _benchmark_record(setup: Setup, dataset: Dataset, cautions: Sequence[str]) -> BenchmarkRecord:
    strategies = [
        row._replace(instructions=setup.instructions(dataset, strategy))
        for row, strategy in zip(setup.strategy_rows, setup.strategies, strict=True)
    ]
    asked = {item.case for item in dataset.items}
    segments = {segment: asked & cases for segment, cases in dataset.segments.items()}
    return BenchmarkRecord(
        setup.title,
        strategies,
        dataset.checksums,
        [repair._asdict() for repair in dataset.repairs],
        dataset.exclusions,
        dataset.held_out,
        [*dataset.notes, *cautions, *_method_notes(setup)],
        digests(dataset.items),
        {item.id: item.cases for item in dataset.items if item.cases},
        cues_by_case(dataset),
        segments,
    )


def cues_by_case(dataset: Dataset) -> dict[str, str]:
    """For the cases that are in the sample, and those that their cues keep out of it."""
    used = {case for item in dataset.items for case in item.cases} | dataset.exclusions.keys()
    notes = dataset.case_notes.items()
    return {case: f"Cues remain in {case}: {cues}." for case, cues in notes if case in used}


def _method_notes(setup: Setup) -> Iterator[str]:
    kind = setup.benchmark.answer_kind
    if kind.method:
        yield kind.method
    if kind.always_samples or any(strategy.self_consistent for strategy in setup.strategies):
        for model in setup.experiment.models:
            if model.temperature is None:
                yield f"{model.label} is sent no temperature, so it samples at its own default."


def _usage_rows(
    usages: Mapping[str, Usage], samples_skipped: Mapping[tuple[ArmId, tuple[str, ...]], int]
) -> Iterator[UsageRow]:
    for model, usage in usages.items():
        skipped = (count for (arm, _), count in samples_skipped.items() if arm.model == model)
        yield UsageRow(
            model,
            calls_sent=usage.sent + usage.wasted,
            calls_stored=usage.stored,
            calls_failed=usage.failed,
            samples_skipped=sum(skipped),
            input_tokens=usage.spent.input,
            output_tokens=usage.spent.output,
            cost_usd=usage.spent.usd,
            saved_usd=usage.saved.usd,
        )


def usage_notes(usages: Mapping[str, Usage]) -> Iterator[ModelNote]:
    for model, usage in usages.items():
        if len(usage.versions) > 1:
            text = (
                f"The replies come from several versions: {', '.join(sorted(usage.versions))}. "
                "Set a new `epoch` to ask one version afresh."
            )
            yield ModelNote("warning", model, text)
        if len(usage.hosts) > 1:
            yield ModelNote("warning", model, _about_hosts(usage.hosts))
        for text in _about_adaptations(usage.adapted):
            yield ModelNote("note", model, text)
        if usage.wasted:
            yield ModelNote("note", model, _about_waste(usage))
        if usage.cut_off:
            text = f"{usage.cut_off:,} replies were cut off. Raise `max_tokens` to let them end."
            yield ModelNote("note", model, text)
        for note, count in usage.notes.items():
            yield ModelNote("note", model, f"{count:,} prompts {note}.")


def _about_waste(usage: Usage) -> str:
    text = f"{usage.wasted:,} of the calls sent gave no reply to use, and may have been billed."
    if not usage.assumed_usd:
        return text
    return f"{text} Where no bill came, the cost assumes the worst: {dollars(usage.assumed_usd)}."


def _about_hosts(hosts: Counter[str]) -> str:
    counts = ", ".join(f"{host} ({count:,})" for host, count in hosts.most_common())
    return (
        f"The replies come from several hosts, which may answer differently: {counts}. To keep to "
        "one, give the model `extra_body: {provider: {order: [HOST], allow_fallbacks: false}}`."
    )


def _about_adaptations(adapted: Counter[str]) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for changes, count in adapted.items():
        for field, value in json.loads(changes).items():
            if field == "temperature":
                counts[_NO_TEMPERATURE] += count
            elif field == "provider":
                hosts = ", ".join(value["ignore"])
                counts[f"were kept from hosts that give no log-probabilities: {hosts}"] += count
            elif field in NO_TRUNCATION:
                counts[f"were sent without `{field}`, which the server doesn't take"] += count
            elif value is not None:
                counts[f"were sent with `{field}: {value}`, as the model requires"] += count
    return (f"{count:,} prompts {what}." for what, count in counts.items())


def _save_stops(run: RunContext) -> None:
    """A call that arms share, such as a base question's, counts for the one that went furthest."""
    in_waves = (arm for arm in run.plan.arms if run.plan.setups[arm.benchmark].is_in_waves)
    arms = list(dict.fromkeys(arm.id.asked for arm in in_waves))
    rows: dict[ArmId, StopRow] = {}
    counted: set[str] = set()
    for arm in sorted(arms, key=run.progress.blocks_asked, reverse=True):
        costs = read_call_costs(run.store, run.id, arm)
        uncounted = [usd for key, usd in costs.items() if key not in counted]
        rows[arm] = _stop_row(run.progress, arm, uncounted)
        counted.update(costs)
    save_stops(run.store, run.id, [rows[arm] for arm in arms])


def _stop_row(progress: Progress, arm: ArmId, costs: Sequence[float | None]) -> StopRow:
    stop, schedule = progress.stops[arm], progress.schedules[arm.benchmark]
    asked, items = schedule.count(range(stop.blocks)), len(schedule.items)
    # What was cut short is still to be paid for.
    rest = 0 if stop.reason is StopReason.CUT_SHORT else (items - asked) / max(asked, 1)
    calls = round(len(costs) * rest)
    usd = None if None in costs else sum(filter(None, costs)) * rest
    return StopRow(*arm[:3], stop.reason, stop.waves, asked, items, calls, usd)
