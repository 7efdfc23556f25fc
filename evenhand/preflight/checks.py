"""All that can be found wrong with an experiment before data is read or a call is made."""

import logging
from collections.abc import Sequence

from evenhand.calls.clients import Clients
from evenhand.core.errors import InputError, unknown
from evenhand.experiment.schema import Experiment, GateSpec
from evenhand.experiment.setups import Setup
from evenhand.gates.baselines import History
from evenhand.gates.kinds import gates_of
from evenhand.models.secrets import HIDDEN, typed_secrets
from evenhand.models.spec import ModelSpec
from evenhand.prompts.strategies import Strategy
from evenhand.runs.apps import check_apart, check_app
from evenhand.util.text import printable

_log = logging.getLogger("evenhand")


def check_models(experiment: Experiment, setups: Sequence[Setup], clients: Clients) -> None:
    probes = any(setup.benchmark.answer_kind.needs_log_probabilities for setup in setups)
    writers = [setup.writer for setup in setups if setup.writer]
    in_dollars = experiment.budget is not None and experiment.budget.usd is not None
    check_apart(experiment.models)
    for spec in experiment.models:
        if spec.is_app:
            check_app(spec, setups)
    for spec in (*experiment.models, *writers):
        _check_typed_secrets(spec)
        client = clients.of(spec)
        if clients.sends:
            client.model.check(probes=probes and spec in experiment.models)
        if in_dollars and not (client.driver.price or spec.is_app):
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


def unknown_label(gate: GateSpec, experiment: Experiment, setups: Sequence[Setup]) -> str | None:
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


def check_gates(experiment: Experiment, setups: Sequence[Setup], history: History) -> None:
    """A gate that matches nothing must not be found out after the calls are paid for."""
    models = [model.label for model in experiment.models]
    for gate in gates_of(experiment):
        if problem := unknown_label(gate.spec, experiment, setups):
            raise InputError(f"gates: {problem}")
        gate.refuse_a_bad_baseline(models, history)
