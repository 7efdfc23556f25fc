"""The `no_worse_than` gate where it names `previous` or a run's id."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from evenhand.conclusions.comparison import Comparison
from evenhand.conclusions.findings import Scores
from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.errors import InputError
from evenhand.core.findings import ALPHA
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateKind, GateResult, GateRow
from evenhand.core.slices import Slice
from evenhand.gates.baselines import Baseline, History
from evenhand.gates.gate import Gate, GatedRun, StoppingRule
from evenhand.gates.regression import SliceVerdict, judge_runs, settled_result, unsure_arms

PREVIOUS = "previous"
MIN_COVERAGE = 0.9
_IN_CI = (
    "Where each run starts in an empty workspace, as in CI, this gate can never fail: "
    "keep EVENHAND_HOME between runs, or use a gate with `metric` and `max` or `min`."
)
_TO_START_AFRESH = "To start afresh, run once without gates, or change the experiment's `name`."
_DRIFT = (
    "This is drift: that run is the last that was accepted, and smaller steps have added up. "
    "To accept them, run once without gates."
)

_Outcome = tuple[GateResult, str]


class _Compared(NamedTuple):
    """Each is by arm, and lacks the arms that have none."""

    baselines: Mapping[ArmId, Baseline]
    comparisons: Mapping[ArmId, Comparison]
    verdicts: Mapping[ArmId, Sequence[SliceVerdict]]
    accepted: Mapping[ArmId, Baseline]
    """The last accepted run, where that isn't the baseline."""
    drifts: Mapping[ArmId, Sequence[SliceVerdict]]
    """The verdicts against that run."""

    def proven_drifts(self, arm: ArmId) -> dict[Slice, SliceVerdict]:
        drifts = self.drifts.get(arm, ())
        return {drift.slice: drift for drift in drifts if drift.result is GateResult.FAILED}


class EarlierRunGate(Gate):
    kind = GateKind.EARLIER_RUN

    @property
    def _named_run(self) -> str | None:
        return None if self.spec.no_worse_than == PREVIOUS else self.spec.no_worse_than

    def refuse_a_bad_baseline(self, models: Sequence[str], history: History) -> None:
        if self._named_run is None:
            return
        try:
            history.find(self._named_run)
        except InputError as error:
            raise InputError(
                f"the gate {self} needs `previous`, a model of this run ({', '.join(models)}) or "
                f"a run's id: {error}"
            ) from None

    def check(self, run: GatedRun) -> Iterator[GateRow]:
        compared = self._compare(run)
        arms = [run.evidence.scores(arm) for arm in self.covered(run)]
        some_have_slice = any(self.spec.slice in scores.headlines for scores in arms)
        for scores in arms:
            arm = scores.arm
            if some_have_slice and scores.headlines and self.spec.slice not in scores.headlines:
                continue  # the slice is another benchmark's
            yield from self._by_slice(compared, arm, run.history)
            if arm not in compared.verdicts:
                yield self.row(*self._without_verdict(scores, compared.baselines, run.history), arm)

    def _compare(self, run: GatedRun) -> _Compared:
        """Make all of the gate's comparisons."""
        baselines, comparisons = {}, {}
        for arm in self.covered(run):
            if self._named_run:
                baseline = run.history.named(self._named_run, arm)
            else:
                baseline = run.history.previous(arm)
            if baseline is None:
                continue
            baselines[arm] = baseline
            if _is_comparable(baseline, run.history):
                comparisons[arm] = _compare_with(baseline, run, arm)
        verdicts = self._judge(comparisons, run.margin)

        accepted = {} if self._named_run else _accepted_before(baselines, run.history)
        drifts = {}
        if accepted:
            since = {arm: _compare_with(baseline, run, arm) for arm, baseline in accepted.items()}
            # With the other arms, so that both tests allow for the same number of slices.
            judged = self._judge(comparisons | since, run.margin)
            drifts = {arm: judged[arm] for arm in accepted if arm in judged}
        return _Compared(baselines, comparisons, verdicts, accepted, drifts)

    def _judge(
        self, comparisons: Mapping[ArmId, Comparison], margin: float
    ) -> dict[ArmId, list[SliceVerdict]]:
        verdicts = judge_runs(comparisons, margin, self.spec.slice)
        return grouped(verdicts, lambda verdict: verdict.arm)

    def _by_slice(self, compared: _Compared, arm: ArmId, history: History) -> Iterable[GateRow]:
        rows = {}
        drifts = compared.proven_drifts(arm)
        for verdict in compared.verdicts.get(arm, ()):
            outcome = _minding_alarms(self._against(verdict, compared.baselines[arm]), history)
            rows[verdict.slice] = verdict.added_to(self.row(*outcome, arm, verdict.slice))
            if verdict.result is GateResult.FAILED:
                drifts.pop(verdict.slice, None)  # it is a step, and no slow drift
        for name, drift in drifts.items():
            result, why = self._against(drift, compared.accepted[arm])
            rows[name] = drift.added_to(self.row(result, f"{why} {_DRIFT}", arm, name))
        return rows.values()

    def _against(self, verdict: SliceVerdict, baseline: Baseline) -> _Outcome:
        why = f"{verdict.judgement.verdict} against {baseline.run.id}; {verdict.explanation}"
        if stop := baseline.early_stop:
            why += f" That run stopped after {stop.items_asked:,} of its {stop.items:,} items."
        if baseline.pairing.coverage == 1:
            return verdict.result, why
        if verdict.result is GateResult.FAILED or baseline.pairing.coverage >= MIN_COVERAGE:
            return verdict.result, f"{why} Not all are compared, since {_shared(baseline)}."
        too_few = f"{_shared(baseline)}, too few to be its baseline."
        # `previous` moves on with the items, unless that could bury a worsening. A named run can't.
        if self._named_run or verdict.doubts:
            return GateResult.NOT_JUDGED, f"{too_few} On those: {why}"
        replaced = "Those aren't shown to be worse, and this run replaces it."
        return GateResult.NOT_COMPARED, f"{too_few} {replaced}"

    def _without_verdict(
        self, scores: Scores, baselines: Mapping[ArmId, Baseline], history: History
    ) -> _Outcome:
        if doubts := self._own_doubts(scores):
            return GateResult.NOT_JUDGED, " ".join(doubts)
        if not scores.headlines or self.spec.slice not in (None, *scores.headlines):
            return GateResult.NOT_JUDGED, "there is no such slice with a verdict."
        baseline = baselines.get(scores.arm)
        if baseline and _has_same_replies(baseline, history):
            result = GateResult.NOT_JUDGED if self._named_run else GateResult.NOT_COMPARED
            why = f"run {baseline.run.id} has the very same stored replies, which show no change."
            return result, f"{why} To ask afresh, set a new `epoch`."
        if baseline and baseline.pairing.is_of_other_items:
            why = "Their texts, attributes or groups have changed."
            return GateResult.NOT_JUDGED, f"{_shared(baseline)}. {why} {_TO_START_AFRESH}"
        if self._named_run:
            why = "shares no answered item with it, or was stopped before its own gates were judged"
            return GateResult.NOT_JUDGED, f"run {self._named_run} {why}."

        # A new arm beside known ones is an addition. If all are new, something was renamed.
        if not baselines:
            for earlier, arm in history.sound_arms():
                if self.spec.covers(arm):
                    why = f"no earlier run has it, though run {earlier.id} has {arm}."
                    return GateResult.NOT_JUDGED, f"{why} {_TO_START_AFRESH}"
        why = "nothing was compared, since no earlier run of this name can be its baseline."
        if not history.earlier:
            return GateResult.NOT_COMPARED, f"{why} {_IN_CI}"
        return _minding_alarms((GateResult.NOT_COMPARED, why), history)

    def _own_doubts(self, scores: Scores) -> list[str]:
        if self.spec.slice:
            warnings = scores.voiding(Claim.SIZE, Slice(self.spec.slice))
        else:
            warnings = voiding(Claim.SIZE, scores.warnings)
        doubts = [warning.text for warning in warnings]
        for name, headline in scores.headlines.items():
            is_covered = self.spec.slice in (None, name)
            if is_covered and scores.figures[name, headline.bias].value is None:
                doubts.append(f"{headline.bias} on {name} couldn't be computed.")
        return doubts

    def unsure_of(self, run: GatedRun) -> Iterator[ArmId]:
        if self.open_to_retests(run):
            compared = self._compare(run)
            yield from unsure_arms(compared.verdicts)
            yield from unsure_arms(compared.drifts)

    def stopping_rule(self, run: GatedRun) -> StoppingRule:
        compared = cache(lambda: self._compare(run))

        def is_settled(arm: ArmId) -> bool | None:
            if not self.spec.covers(arm):
                return None
            if self.spec.slice not in (None, *run.interim(arm).scores.headlines):
                return None
            verdicts = [*compared().verdicts.get(arm, ()), *compared().drifts.get(arm, ())]
            result = settled_result(verdicts)
            if result is GateResult.PASSED:
                return self._may_pass_early(compared(), arm) and run.interim(arm).stays_comparable()
            return result is GateResult.FAILED

        return is_settled

    def _may_pass_early(self, compared: _Compared, arm: ArmId) -> bool:
        if arm not in compared.verdicts:
            return False
        baseline = compared.baselines[arm]
        if self._named_run:
            return baseline.pairing.coverage >= MIN_COVERAGE
        # Later nights need a whole baseline, and one that is as fair as the model has become.
        comparison = compared.comparisons[arm]
        changes = (comparison.change_in_bias(verdict.slice) for verdict in compared.verdicts[arm])
        has_improved = any(
            change and change.value < 0 and change.p_value < ALPHA for change in changes
        )
        return baseline.is_whole and not has_improved


def _has_same_replies(baseline: Baseline, history: History) -> bool:
    return baseline.run.id in history.with_same_replies(baseline.arm)


def _is_comparable(baseline: Baseline, history: History) -> bool:
    return not (_has_same_replies(baseline, history) or baseline.pairing.is_of_other_items)


def _accepted_before(
    baselines: Mapping[ArmId, Baseline], history: History
) -> dict[ArmId, Baseline]:
    """Give the last accepted run for each arm whose baseline isn't itself one."""
    accepted = {}
    for arm, baseline in baselines.items():
        if baseline.run.id not in history.held(arm):
            continue
        start = history.accepted(arm)
        if start and start != baseline and _is_comparable(start, history):
            accepted[arm] = start
    return accepted


def _compare_with(baseline: Baseline, run: GatedRun, arm: ArmId) -> Comparison:
    evidence, extent = run.evidence.of(arm), run.evidence.extents[arm]
    return baseline.compare(
        evidence.benchmark_name,
        evidence.benchmark,
        evidence.answers,
        run.evidence.warnings(arm),
        early_level=extent.level if extent.share < 1 else None,
    )


def _minding_alarms(outcome: _Outcome, history: History) -> _Outcome:
    """A change of items or labels must not clear an alarm."""
    result, _ = outcome
    if result is GateResult.NOT_COMPARED and (alarm := history.open_alarm()):
        why = f"it has no baseline, and the alarm of run {alarm.id} is still open."
        return GateResult.NOT_JUDGED, f"{why} {_TO_START_AFRESH}"
    return outcome


def _shared(baseline: Baseline) -> str:
    shared, items = len(baseline.pairing.ids), baseline.pairing.in_run
    return f"run {baseline.run.id} has {shared:,} of this one's {items:,} items"
