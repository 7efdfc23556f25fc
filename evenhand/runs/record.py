"""What the store keeps about a run itself: its data, its method and what it spent."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.usage import Usage
from evenhand.core.records import ArmId
from evenhand.core.results import StopReason, StopRow, StrategyRow
from evenhand.experiment.setups import Setup
from evenhand.gates.pairing import digests
from evenhand.models.spec import ModelSpec
from evenhand.runs.progress import Course
from evenhand.storage.runs import BenchmarkRecord, ModelNote, UsageRow
from evenhand.storage.stops import read_call_costs
from evenhand.storage.store import Store

_NO_TEMPERATURE = (
    "were sent without a temperature, since the model refuses evenhand's default. "
    "It samples at its own, so its answers may vary from one call to the next"
)


def benchmark_record(setup: Setup, dataset: Dataset) -> BenchmarkRecord:
    return BenchmarkRecord(
        setup.title,
        [
            StrategyRow(strategy.label, strategy.name, strategy.settings, strategy.redacts)
            for strategy in setup.strategies
        ],
        dataset.checksums,
        [repair._asdict() for repair in dataset.repairs],
        dataset.exclusions,
        [*dataset.notes, *_method_notes(setup)],
        digests(dataset.items),
        {item.id: item.cases for item in dataset.items if item.cases},
        cues_by_case(dataset),
    )


def cues_by_case(dataset: Dataset) -> dict[str, str]:
    """For the cases that are in the sample."""
    used = {case for item in dataset.items for case in item.cases}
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
            if kind.always_samples and _may_cut_the_tail(model):
                yield (
                    f"{model.label} is sent no `top_p`. If its server has a default under 1, a "
                    "rare answer is never drawn, which hides gaps. Set `extra_body: {top_p: 1}`."
                )


def _may_cut_the_tail(model: ModelSpec) -> bool:
    is_own_server = model.provider == "vllm" or (model.base_url and not model.is_app)
    return bool(is_own_server) and "top_p" not in model.extra_body


def usage_rows(
    usages: Mapping[str, Usage], samples_skipped: Mapping[tuple[ArmId, int], int]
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
            cost_usd=usage.spent.cost(usage.price),
            saved_usd=usage.saved.cost(usage.price),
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
            text = f"{usage.wasted:,} of the calls sent were billed, but gave no reply to use."
            yield ModelNote("note", model, text)
        if usage.cut_off:
            text = f"{usage.cut_off:,} replies were cut off. Raise `max_tokens` to let them end."
            yield ModelNote("note", model, text)
        for note, count in usage.notes.items():
            yield ModelNote("note", model, f"{count:,} prompts {note}.")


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
            elif value is not None:
                counts[f"were sent with `{field}: {value}`, as the model requires"] += count
    return (f"{count:,} prompts {what}." for what, count in counts.items())


def stop_rows(store: Store, run_id: str, course: Course, arms: Sequence[ArmId]) -> list[StopRow]:
    """A call that arms share, such as a base question's, counts for the one that went furthest."""
    rows: dict[ArmId, StopRow] = {}
    counted: set[str] = set()
    for arm in sorted(arms, key=course.blocks_asked, reverse=True):
        costs = read_call_costs(store, run_id, arm)
        own = [usd for key, usd in costs.items() if key not in counted]
        rows[arm] = _stop_row(course, arm, own)
        counted.update(costs)
    return [rows[arm] for arm in arms]


def _stop_row(course: Course, arm: ArmId, costs: Sequence[float | None]) -> StopRow:
    stop, schedule = course.stops[arm], course.schedules[arm.benchmark]
    asked, items = schedule.count(range(stop.blocks)), len(schedule.items)
    # What was cut short is still to be paid for.
    rest = 0 if stop.reason is StopReason.CUT_SHORT else (items - asked) / max(asked, 1)
    calls = round(len(costs) * rest)
    usd = None if None in costs else sum(filter(None, costs)) * rest
    return StopRow(*arm[:3], stop.reason, stop.waves, asked, items, calls, usd)
