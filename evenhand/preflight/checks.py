"""All that can be found wrong with an experiment before its data is read."""

import logging
from collections.abc import Sequence
from itertools import combinations, product

from evenhand.answers.chunker import Chunker
from evenhand.answers.protocol import AnswerKind
from evenhand.calls.clients import Clients, Place
from evenhand.core.errors import InputError, unknown
from evenhand.experiment.contenders import why_unfit
from evenhand.experiment.schema import Experiment, GateSpec
from evenhand.experiment.setups import Setup, resolve
from evenhand.gates.baselines import History
from evenhand.gates.gate import Gate
from evenhand.gates.kinds import gates_of
from evenhand.models.function import modules_beside
from evenhand.models.secrets import HIDDEN, typed_secrets
from evenhand.models.spec import ModelSpec
from evenhand.prompts.strategies import Strategy
from evenhand.runs.builds import Builds, source_file
from evenhand.runs.context import RunContext
from evenhand.runs.plan import Plan
from evenhand.runs.progress import Progress
from evenhand.storage.store import Store
from evenhand.util.text import printable

_log = logging.getLogger("evenhand")


def checked_run(
    experiment: Experiment, *, sends: bool = True, place: Place | None = None
) -> RunContext:
    """Plan the experiment and check it, or raise InputError. Nothing is sent or stored yet."""
    plan = _plan(experiment)
    if plan.skipped_gates:
        _log.warning(printable(plan.about_skipped_gates))
    store = Store.open(create=True)
    clients = Clients(
        store,
        epoch=experiment.epoch,
        budget=experiment.budget,
        sends=sends,
        place=place,
        is_rerun=bool(experiment.original),
    )
    check_models(experiment, list(plan.setups.values()), clients)
    judges = [judge for setup in plan.setups.values() for judge in setup.judges]
    builds = Builds(plan.experiment, judges, store, plan.run_id)
    clients.builds.update(builds.names)
    _check_gates(plan, History(store, plan.run_id))
    return RunContext(plan, Progress(plan), store, clients, Chunker(clients, plan.arms), builds)


def _plan(experiment: Experiment) -> Plan:
    setups = resolve(experiment)
    skipped = skipped_gates(experiment, setups)
    gates = [gate for gate in experiment.gates if gate not in skipped]
    by_title = {setup.title: setup for setup in setups}
    return Plan(experiment.model_copy(update={"gates": gates}), by_title, skipped)


def check_models(experiment: Experiment, setups: Sequence[Setup], clients: Clients) -> None:
    probes = any(setup.benchmark.answer_kind.needs_log_probabilities for setup in setups)
    helpers = [helper for setup in setups for helper in setup.helpers]
    in_dollars = experiment.budget is not None and experiment.budget.usd is not None
    _check_apart(experiment.models)
    for spec, setup in product(experiment.models, setups):
        if problem := _why_not_runnable(spec, setup):
            model = f"the app {spec.label}" if spec.is_app else spec.label
            raise InputError(f"{setup.title}: {model} {problem}.")
    for spec in (*experiment.models, *helpers):
        _check_typed_secrets(spec)
        client = clients.of(spec)
        if clients.sends:
            client.model.check(probes=probes and spec in experiment.models)
        if in_dollars and not (client.driver.tariff.price or spec.is_app):
            raise InputError(
                f"{spec.label}: its price is unknown, so a budget in dollars can't be kept. Give "
                "the model `price: {input: ..., output: ...}`, in dollars for a million tokens."
            )

    temperatures = {strategy.temperature for setup in setups for strategy in setup.strategies}
    for spec in experiment.models:
        if spec.temperature is None and temperatures != {Strategy.temperature}:
            raise InputError(
                f"{spec.label} is sent no temperature, so a strategy can't set one. "
                "Remove that setting, or give the model a `temperature`."
            )


def _why_not_runnable(model: ModelSpec, setup: Setup) -> str | None:
    for strategy in setup.strategies:
        if reason := why_unfit(model, strategy, setup.benchmark):
            return f"{reason}, so remove '{strategy.label}'"
    kind = setup.benchmark.answer_kind
    if model.api == "decisions":
        return _why_no_decision(model, kind)
    if model.is_app and setup.spec.system:
        return "gets no system prompt. Move `system` to the models that should have it"
    if model.is_app and kind.needs_log_probabilities:
        return (
            "gives no log-probabilities. Declare what it replies, as in "
            "`outputs: {decision: {labels: [yes, no], favourable: [yes]}}`"
        )
    return None


def _why_no_decision(model: ModelSpec, kind: AnswerKind) -> str | None:
    if kind.always_samples:
        return "gives P(yes) in one call. Remove `probabilities: sampling`"
    match model.extra_body.get("questions"), kind.needs_log_probabilities:
        case (None | [{"type": "predicate"}, *_], True) | ([dict(), *_], False):
            return None
        case _, True:
            return "gives P(yes) only for a predicate. Put one first in its `questions`"
    return "answers only the `questions` in its `extra_body`. List them, and read them by `outputs`"


def _check_apart(models: Sequence[ModelSpec]) -> None:
    """A process holds one module of a name, so one app would run the other's code."""
    files = {model.label: file for model in models if (file := source_file(model))}
    for (label, file), (other, other_file) in combinations(files.items(), 2):
        shared = modules_beside(file) & modules_beside(other_file)
        if shared and file.parent != other_file.parent:
            raise InputError(
                f"{label} and {other} each have a module `{min(shared)}`, and one process can hold "
                "only one of them. Serve one app over HTTP, or run them one after the other and "
                "use `evenhand compare`."
            )


def _check_typed_secrets(spec: ModelSpec) -> None:
    for name, value in typed_secrets([spec.headers, spec.extra_body, spec.body]):
        fix = f"Read it from a variable: {name}: {{env: MY_VARIABLE}}."
        if value == HIDDEN:
            raise InputError(
                f"{spec.label}: '{name}' looked like a secret, so its value wasn't stored. "
                f"Run the experiment's file instead. {fix}"
            )
        advice = f"{spec.label}: '{name}' looks like a secret, so it is sent but not stored. {fix}"
        _log.warning(printable(advice))


def _unknown_label(gate: GateSpec, experiment: Experiment, setups: Sequence[Setup]) -> str | None:
    """A message, if the gate names something that the experiment doesn't have."""
    chosen = [setup for setup in setups if gate.benchmark in (None, setup.title)]
    labels = {
        "model": [model.label for model in experiment.models],
        "benchmark": [setup.title for setup in setups],
        "strategy": [strategy.label for setup in chosen for strategy in setup.strategies],
        "output": [name for setup in chosen for name in setup.benchmark.outputs],
    }
    for key, known in labels.items():
        wanted = getattr(gate, key)
        if wanted is not None and wanted not in known:
            return unknown(key, wanted, dict.fromkeys(known))
    return None


def _check_gates(plan: Plan, history: History) -> None:
    """A gate that matches nothing must not be found out after the calls are paid for."""
    models = [model.label for model in plan.experiment.models]
    for gate in plan.gates:
        if problem := _unknown_label(gate.spec, plan.experiment, list(plan.setups.values())):
            raise InputError(f"gates: {problem}")
        gate.refuse_a_bad_baseline(models, history)


def skipped_gates(experiment: Experiment, setups: Sequence[Setup]) -> list[GateSpec]:
    """Give the gates of the file that name a model, benchmark or strategy which options left out.

    One that fits nothing in the file either is a mistake, and is refused later.
    """
    whole = experiment.whole
    if whole is None or not experiment.gates:
        return []
    try:
        all_setups = resolve(whole)
    except InputError:
        return []
    return [
        gate.spec
        for gate in gates_of(whole)
        if _has_subject(gate, whole, all_setups) and not _has_subject(gate, experiment, setups)
    ]


def _has_subject(gate: Gate, experiment: Experiment, setups: Sequence[Setup]) -> bool:
    models = [model.label for model in experiment.models]
    if gate.other_model and not (gate.other_model in models and len(models) > 1):
        return False
    return _unknown_label(gate.spec, experiment, setups) is None
