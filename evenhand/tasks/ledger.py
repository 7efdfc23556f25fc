"""A run's own record: how it began, what data it used, what it spent and how it ended."""

import json
import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from evenhand.benchmarks.declaration import Dataset
from evenhand.experiment.loading import validate
from evenhand.experiment.schema import Experiment
from evenhand.storage.store import Row, Store
from evenhand.tasks.door import Door
from evenhand.tasks.suite import Suite


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def stored_experiment(store: Store, run: str, epoch: str | None = None) -> Experiment:
    config = json.loads(store.run(run)["config"])
    return validate(config if epoch is None else config | {"epoch": epoch})


def start_run(
    store: Store, run_id: str, experiment: Experiment, data: Sequence[tuple[Suite, Dataset]]
) -> None:
    run = {
        "name": experiment.name,
        "status": "running",
        "epoch": experiment.epoch,
        "started_at": datetime.now(UTC).isoformat(),
        "config": experiment.model_dump_json(),
        "version": version("evenhand"),
        "checksums": json.dumps({suite.spec.title: dataset.checksums for suite, dataset in data}),
    }
    titled = [({"benchmark": suite.spec.title}, dataset) for suite, dataset in data]
    store.add(
        {"run_id": run_id},
        runs=[run],
        strategies=(
            {
                "benchmark": suite.spec.title,
                "strategy": s.label,
                "name": s.name,
                "settings": json.dumps(s.settings),
            }
            for suite, _ in data
            for s in suite.strategies
        ),
        repairs=(at | repair._asdict() for at, dataset in titled for repair in dataset.repairs),
        exclusions=(
            at | {"item": item, "reason": reason}
            for at, dataset in titled
            for item, reason in dataset.exclusions.items()
        ),
        notes=(
            at | {"level": "note", "text": text}
            for suite, dataset in data
            for at in [{"benchmark": suite.spec.title}]
            for text in (*dataset.notes, *_method(suite))
        ),
    )


def _method(suite: Suite) -> Iterator[str]:
    if suite.benchmark.by_probability:
        source = (
            "the probabilities of the first answer token" if suite.probes else "sampled replies"
        )
        yield f"P(yes) comes from {source}."
    if suite.samples_probability or any("sc" in strategy.parts for strategy in suite.strategies):
        for model in suite.experiment.models:
            if model.temperature is None:
                yield f"{model.label} is sent no temperature, so it samples at its own default."


def _usage_notes(door: Door) -> Iterator[Row]:
    for model, usage in door.usage.items():
        if len(usage.versions) > 1:
            text = (
                f"The replies come from several versions: {', '.join(sorted(usage.versions))}. "
                "Set a new `epoch` to ask one version afresh."
            )
            yield {"level": "warning", "model": model, "text": text}
        if usage.cut_off:
            text = f"{usage.cut_off:,} replies were cut off. Raise `max_tokens` to let them end."
            yield {"level": "note", "model": model, "text": text}
        for note, count in usage.notes.items():
            yield {"level": "note", "model": model, "text": f"{count:,} prompts {note}."}


def end_run(store: Store, run_id: str, door: Door, problem: str | None) -> None:
    usage = ({"model": model, **usage.row()} for model, usage in door.usage.items())
    store.add({"run_id": run_id}, usage=usage, notes=_usage_notes(door))
    store.finish_run(run_id, problem)


def shortfall(door: Door) -> str | None:
    """Why the run is incomplete, if it is: one sentence for each model."""
    stops = {c.spec.label: c.driver.stopped for c in door.callers.values() if c.driver.stopped}
    problems = [
        f"{model} stopped: {stops[model]}"
        if model in stops
        else f"{model}: {usage.failed:,} calls failed, the first because {usage.first_fault}"
        for model, usage in door.usage.items()
        if usage.failed
    ]
    return " ".join(problems) or None


def is_misconfigured(door: Door) -> bool:
    """Whether a model was turned away from its first call on, which is bad input."""
    return any(
        caller.driver.stopped.kind in ("misconfigured", "rejected") and not caller.usage.sent
        for caller in door.callers.values()
        if caller.driver.stopped
    )
