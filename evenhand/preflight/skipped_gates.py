"""The gates of a file, when options leave out the model, benchmark or strategy that they name."""

from collections.abc import Sequence
from contextlib import suppress

from evenhand.core.errors import InputError
from evenhand.experiment.schema import Experiment, Gate
from evenhand.experiment.setups import Setup, resolve
from evenhand.preflight.checks import unknown_label


def _has_subject(gate: Gate, experiment: Experiment, setups: Sequence[Setup], rival: bool) -> bool:
    models = [model.label for model in experiment.models]
    if rival and not (gate.no_worse_than in models and len(models) > 1):
        return False
    return unknown_label(gate, experiment, setups) is None


def gates_left_out(experiment: Experiment, setups: Sequence[Setup]) -> list[Gate]:
    """Not one that fits nothing in the file either: that is a mistake, and is refused."""
    whole, left_out = experiment.whole, []
    if whole is None or not experiment.gates:
        return []
    with suppress(InputError):
        all_setups = list(resolve(whole))
        for gate in experiment.gates:
            rival = gate.names_one_of([model.label for model in whole.models])
            fits_the_file = _has_subject(gate, whole, all_setups, rival)
            if fits_the_file and not _has_subject(gate, experiment, setups, rival):
                left_out.append(gate)
    return left_out


def about_gates_left_out(gates: Sequence[Gate]) -> str:
    listed = ", ".join(map(str, gates))
    return f"These gates were left out, since this run doesn't have what they name: {listed}."
