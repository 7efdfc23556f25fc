"""Which type of gate each entry of the experiment stands for."""

from evenhand.experiment.schema import Experiment, GateSpec
from evenhand.gates.bound import BoundGate
from evenhand.gates.earlier_run import PREVIOUS, EarlierRunGate
from evenhand.gates.gate import Gate
from evenhand.gates.no_gap import NoGapGate
from evenhand.gates.other_model import OtherModelGate


def gates_of(experiment: Experiment) -> list[Gate]:
    models = {model.label for model in experiment.models} - {PREVIOUS}

    def type_of(spec: GateSpec) -> type[Gate]:
        if spec.no_gap:
            return NoGapGate
        if spec.no_worse_than is None:
            return BoundGate
        return OtherModelGate if spec.no_worse_than in models else EarlierRunGate

    return [type_of(spec)(spec, position) for position, spec in enumerate(experiment.gates)]
