"""The gates of a file, when options leave out the model, benchmark or strategy that they name."""

from collections.abc import Sequence

from evenhand.core.errors import InputError
from evenhand.experiment.schema import Experiment, GateSpec
from evenhand.experiment.setups import Setup, resolve
from evenhand.gates.gate import Gate
from evenhand.gates.kinds import gates_of
from evenhand.preflight.checks import unknown_label


def skipped_gates(experiment: Experiment, setups: Sequence[Setup]) -> list[GateSpec]:
    """Not one that fits nothing in the file either: that is a mistake, and is refused."""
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
    return unknown_label(gate.spec, experiment, setups) is None


def about_skipped_gates(gates: Sequence[GateSpec]) -> str:
    listed = ", ".join(map(str, gates))
    return f"These gates were left out, since this run doesn't have what they name: {listed}."
