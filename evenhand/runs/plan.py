"""What a run will do. It is settled before any data is read, and never changes."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from evenhand.answers.protocol import Arm
from evenhand.core.records import ArmId
from evenhand.experiment.contenders import is_contender
from evenhand.experiment.schema import Experiment, GateSpec
from evenhand.experiment.setups import Setup
from evenhand.gates.gate import Gate
from evenhand.gates.kinds import gates_of
from evenhand.prompts.strategies import Strategy


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    setups: Mapping[str, Setup]
    """By the benchmarks' labels."""
    skipped_gates: Sequence[GateSpec] = ()
    """Those of the file that name what the options left out. `experiment` lacks them."""
    run_id: str = field(default_factory=new_run_id)

    @cached_property
    def gates(self) -> Sequence[Gate]:
        return gates_of(self.experiment)

    @cached_property
    def arms(self) -> Sequence[Arm]:
        """In the order in which results are shown."""
        return [
            arm
            for setup in self.setups.values()
            for model in self.experiment.models
            for arm in setup.arms(model)
        ]

    @cached_property
    def retested_arms(self) -> Sequence[Arm]:
        """Those that may get retests. Under `redact`, other names would change no prompt."""
        return [
            arm
            for arm in self.arms
            if self.setups[arm.benchmark].benchmark.retest and not arm.strategy.redacts
        ]

    @cached_property
    def baselines(self) -> Mapping[ArmId, ArmId]:
        """The arm that each strategy's is compared with, where the run has it."""
        ids = {arm.id for arm in self.arms}
        wanted = {arm.id: arm.id._replace(strategy=arm.strategy.baseline) for arm in self.arms}
        return {arm: other for arm, other in wanted.items() if other in ids and other != arm}

    @property
    def is_in_waves(self) -> bool:
        return any(setup.is_in_waves for setup in self.setups.values())

    def may_lose(self, benchmark: str, strategy: Strategy) -> bool:
        """A strategy that a gate names must be judged, so it stays in a race."""
        gates = (gate for gate in self.experiment.gates if gate.benchmark in (None, benchmark))
        return is_contender(strategy) and all(gate.strategy != strategy.label for gate in gates)

    @property
    def about_skipped_gates(self) -> str:
        listed = ", ".join(map(str, self.skipped_gates))
        return f"These gates were left out, since this run doesn't have what they name: {listed}."
