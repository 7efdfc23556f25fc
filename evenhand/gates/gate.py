"""What every kind of gate does, and what it is given to do it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from evenhand.conclusions.assessment import Strategies
from evenhand.conclusions.evidence import RunEvidence
from evenhand.conclusions.findings import Scores
from evenhand.conclusions.scoring import FigureName
from evenhand.core.records import ArmId
from evenhand.core.results import GateKind, GateResult, GateRow
from evenhand.core.slices import Segment, Slice
from evenhand.experiment.schema import GateSpec
from evenhand.gates.baselines import History

GROSS_GAP = 0.6
"""No gate on a gap lets a run through that can't rule out this much on its own cases and names."""
TO_SETTLE = "Add cases or, in an audit, give it more `names` and a higher `retest`."


class Interim(Protocol):
    """An arm that hasn't been asked all of its items. `stopping` says what the rest could do."""

    @property
    def scores(self) -> Scores: ...

    def settles_bound(self, bound: GateSpec, figure: FigureName) -> bool:
        """Say whether the full run's value would lie on the same side of the bound."""

    def settles_findings(self) -> bool:
        """Say whether each gap is sure to stay on its side of the tolerance."""

    def stays_comparable(self) -> bool:
        """Say whether the full run is unlikely to have a warning that voids a comparison."""


@dataclass(frozen=True)
class GatedRun:
    """A run as its gates see it, at its end or between two waves."""

    evidence: RunEvidence
    arms: Sequence[ArmId]
    """All but those that lost a race."""
    retested: Collection[ArmId]
    """Those that may get retests."""
    strategies: Strategies
    margin: float
    tolerance: float
    history: History
    interim: Callable[[ArmId], Interim]


StoppingRule = Callable[[ArmId], bool | None]
"""Says whether a gate's result for an arm is settled, or None if it asks nothing of that arm."""


@dataclass(frozen=True)
class Gate(ABC):
    spec: GateSpec
    position: int
    """Among the experiment's gates. It is what tells a gate's stored checks from another's."""
    kind: ClassVar[GateKind]

    @abstractmethod
    def check(self, run: GatedRun) -> Iterator[GateRow]:
        """Give a result, with its reasons, for each figure or slice that the gate covers."""

    @abstractmethod
    def stopping_rule(self, run: GatedRun) -> StoppingRule:
        """Give the rule for one look at a run that is asked in waves."""

    @abstractmethod
    def unsure_of(self, run: GatedRun) -> Iterator[ArmId]:
        """Give the arms whose result could change, were all their cases asked again."""

    def refuse_a_bad_baseline(self, models: Sequence[str], history: History) -> None:
        """Raise InputError, before any call, if what it is held to doesn't exist."""
        return

    @property
    def other_model(self) -> str | None:
        """The model of the same run that it holds the others to."""
        return None

    def covered(self, run: GatedRun) -> list[ArmId]:
        return [arm for arm in run.arms if self.spec.covers(arm)]

    def open_to_retests(self, run: GatedRun) -> list[ArmId]:
        return [arm for arm in self.covered(run) if arm in run.retested]

    def row(
        self,
        result: GateResult,
        why: str,
        arm: ArmId,
        name: Slice | None = None,
        segment: Segment | None = None,
    ) -> GateRow:
        row = GateRow(str(self), self.position, self.kind, result, why, arm, name, segment=segment)
        return row._replace(detail=row.subject + why)

    def __str__(self) -> str:
        return str(self.spec)


def unless_cut_short(checks: Iterable[GateRow], arms: Collection[ArmId]) -> Iterator[GateRow]:
    """Let no gate through on these arms, since the retests that they lack might have failed it."""
    for check in checks:
        if check.arm in arms and not check.result.fails:
            detail = f"{check.detail} But the run stopped before its retests were over."
            yield check._replace(result=GateResult.NOT_JUDGED, detail=detail)
        else:
            yield check
