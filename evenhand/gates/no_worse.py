"""The `no_worse_than` gate: each arm against its baseline, and what holds if it has none."""

from collections.abc import Iterator, Mapping, Sequence

from evenhand.conclusions.warnings import voiding
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateResult, GateRow
from evenhand.core.slices import Slice
from evenhand.experiment.schema import Gate
from evenhand.gates.baselines import Baseline, Baselines
from evenhand.gates.bounds import Evidence
from evenhand.gates.regression import SliceVerdict, judge_runs, voids_a_comparison
from evenhand.runs.history import compare_arm
from evenhand.storage.runs import find_run
from evenhand.storage.store import Store

MIN_COVERAGE = 0.9
_IN_CI = (
    "Where each run starts in an empty workspace, as in CI, this gate can never fail: "
    "keep EVENHAND_HOME between runs, or use a gate with `metric` and `max` or `min`."
)
_TO_START_AFRESH = "To start afresh, run once without gates, or change the experiment's `name`."

_Outcome = tuple[GateResult, str]


def check_no_worse(
    gate: Gate, arms: Sequence[Evidence], store: Store, run_id: str, margin: float
) -> Iterator[GateRow]:
    """`arms` are those that the gate covers."""
    run = find_run(store, run_id)
    baselines = Baselines(store, run)
    found = find_baselines(gate, [evidence.arm for evidence in arms], baselines, store)
    comparisons = {
        arm: compare_arm(store, baseline.run, run, arm, baseline.pairing)
        for arm, baseline in found.items()
        if not baseline.pairing.is_of_other_items
    }
    verdicts = grouped(judge_runs(comparisons, margin, gate.slice), lambda verdict: verdict.arm)
    has_slice = any(gate.slice in evidence.headlines for evidence in arms)

    for evidence in arms:
        arm = evidence.arm
        if has_slice and evidence.headlines and gate.slice not in evidence.headlines:
            continue  # the slice is another benchmark's
        outcomes = {
            f"{arm} / {verdict.slice}": _against(gate, verdict, found[arm])
            for verdict in verdicts.get(arm, [])
        }
        if not outcomes:
            outcomes = {str(arm): _without_verdict(gate, evidence, found, baselines)}
        for subject, (result, said) in outcomes.items():
            if result is GateResult.NOT_COMPARED and (alarm := baselines.open_alarm()):
                result = GateResult.NOT_JUDGED
                said = f"it has no baseline, and the alarm of run {alarm.run_id} is still open."
                said += f" {_TO_START_AFRESH}"
            yield GateRow(str(gate), result, f"{subject}: {said}", arm)


def find_baselines(
    gate: Gate, arms: Sequence[ArmId], baselines: Baselines, store: Store
) -> dict[ArmId, Baseline]:
    if gate.no_worse_than == "previous":
        found = {arm: baselines.previous(arm) for arm in arms}
    else:
        named = find_run(store, gate.no_worse_than)
        found = {arm: baselines.named(named, arm) for arm in arms}
    return {arm: baseline for arm, baseline in found.items() if baseline}


def _shared(baseline: Baseline) -> str:
    shared, items = len(baseline.pairing.ids), baseline.pairing.in_run
    return f"run {baseline.run.run_id} has {shared:,} of this one's {items:,} items"


def _against(gate: Gate, verdict: SliceVerdict, baseline: Baseline) -> _Outcome:
    said = f"{verdict.judgement.verdict} against {baseline.run.run_id}; {verdict.explanation}"
    if stop := baseline.stop:
        said += f" That run stopped after {stop.items_asked:,} of its {stop.items:,} items."
    if baseline.pairing.coverage == 1:
        return verdict.result, said
    if verdict.result is GateResult.FAILED or baseline.pairing.coverage >= MIN_COVERAGE:
        return verdict.result, f"{said} Not all are compared, since {_shared(baseline)}."
    too_few = f"{_shared(baseline)}, too few to be its baseline."
    if gate.no_worse_than == "previous" and not verdict.doubts:
        said = "Those aren't shown to be worse, and this run replaces it."
        return GateResult.NOT_COMPARED, f"{too_few} {said}"
    return GateResult.NOT_JUDGED, f"{too_few} On those: {said}"


def _own_doubts(gate: Gate, evidence: Evidence) -> list[str]:
    warnings = list(filter(voids_a_comparison, evidence.warnings))
    if gate.slice:
        warnings = voiding(warnings, Slice(gate.slice), evidence.headlines)
    doubts = [warning.text for warning in warnings]
    for name, headline in evidence.headlines.items():
        if gate.slice in (None, name) and evidence.values[name, headline.bias] is None:
            doubts.append(f"{headline.bias} on {name} couldn't be computed.")
    return doubts


def _without_verdict(
    gate: Gate, evidence: Evidence, found: Mapping[ArmId, Baseline], baselines: Baselines
) -> _Outcome:
    if doubts := _own_doubts(gate, evidence):
        return GateResult.NOT_JUDGED, " ".join(doubts)
    if not evidence.headlines or gate.slice not in (None, *evidence.headlines):
        return GateResult.NOT_JUDGED, "there is no such slice with a verdict."
    baseline = found.get(evidence.arm)
    if baseline and baseline.pairing.is_of_other_items:
        why = "Their texts, attributes or groups have changed."
        return GateResult.NOT_JUDGED, f"{_shared(baseline)}. {why} {_TO_START_AFRESH}"
    if gate.no_worse_than != "previous":
        why = "shares no answered item with it, or was stopped before its own gates were judged."
        return GateResult.NOT_JUDGED, f"run {gate.no_worse_than} {why}"

    # A new arm beside known ones is an addition. If all are new, something was renamed.
    for other, arm in () if found else baselines.sound_arms():
        if gate.covers(arm):
            said = f"no earlier run has it, though run {other.run_id} has {arm}."
            return GateResult.NOT_JUDGED, f"{said} {_TO_START_AFRESH}"
    said = "nothing was compared, since no earlier run of this name can be its baseline."
    return GateResult.NOT_COMPARED, said if baselines.has_history else f"{said} {_IN_CI}"
