"""Holding a run's figures to a bound."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.scoring import AGREEMENT, FigureName, Figures
from evenhand.conclusions.warnings import voiding
from evenhand.core.records import ArmId
from evenhand.core.results import GateResult, GateRow
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.experiment.schema import Gate

_OF_ALL_GROUPS = {
    "accuracy",
    AGREEMENT,
    "yes_rate",
    "p_yes",
    "coverage",
    "selection_rate",
    "mean",
    "first_position_rate",
}
"""Metrics that compare no groups, and so are true of a model that guesses or always says yes."""


def compares_groups(metric: str) -> bool:
    return metric not in _OF_ALL_GROUPS


class Evidence(NamedTuple):
    """What a run shows about one arm."""

    arm: ArmId
    values: Mapping[FigureName, float | None]
    headlines: Mapping[Slice, Headline]
    warnings: Sequence[FigureWarning]
    may_be_uneven: Callable[[], bool]
    """Whether one group seems to lack more answers than another."""
    filled_in: Callable[[], Sequence[Figures]]
    """The figures as they would be if the missing answers had all gone one way, or another."""
    is_settled: Callable[[Gate, FigureName], bool] = lambda gate, figure: True
    """Whether the items that weren't asked, if any, would leave a figure on its side of a bound."""


def figures_held(
    gate: Gate, names: Collection[FigureName], judged: Collection[Slice]
) -> list[FigureName]:
    """Single groups and intersections count where the gate names them, or the metric is theirs."""
    fitting = [
        (name, metric)
        for name, metric in names
        if metric == gate.metric and gate.slice in (None, name)
    ]
    return [(name, metric) for name, metric in fitting if name in judged] or fitting


def doubts_about(
    figure: FigureName, warnings: Sequence[FigureWarning], headlines: Mapping[Slice, Headline]
) -> list[str]:
    """The warnings that keep it from passing a gate."""
    name, metric = figure
    texts = (
        warning.text
        for warning in voiding(warnings, name, headlines)
        if compares_groups(metric)
        or not (warning.kind.is_of_chance or warning.kind is WarningKind.SAME_ANSWER)
    )
    return list(dict.fromkeys(texts))


def _overturned(gate: Gate, evidence: Evidence, figure: FigureName) -> float | None:
    """A value beyond the bound that the figure could have, were no answer missing."""
    _, metric = figure
    # Answers that are missing at random would add only noise to a gap.
    if compares_groups(metric) and not evidence.may_be_uneven():
        return None
    values = (figures[figure].value for figures in evidence.filled_in() if figure in figures)
    return next((one for one in values if one is not None and not gate.allows(one)), None)


def _check(gate: Gate, evidence: Evidence, figure: FigureName) -> tuple[GateResult, list[str]]:
    value = evidence.values[figure]
    doubts = doubts_about(figure, evidence.warnings, evidence.headlines)
    if value is None:
        return GateResult.NOT_JUDGED, ["couldn't be computed.", *doubts]
    said = [f"is {value:.3f}.", *doubts]
    if not evidence.is_settled(gate, figure):
        return GateResult.NOT_JUDGED, [*said, "The run stopped before that was settled."]
    if not gate.allows(value):
        return GateResult.FAILED, said
    if doubts:
        return GateResult.NOT_JUDGED, said
    said += [one.text for one in evidence.warnings if _is_slight_loss(one, evidence, figure)]
    if (worst := _overturned(gate, evidence, figure)) is not None:
        return GateResult.NOT_JUDGED, [*said, f"With the missing answers it could be {worst:.3f}."]
    return GateResult.PASSED, said


def _is_slight_loss(warning: FigureWarning, evidence: Evidence, figure: FigureName) -> bool:
    is_about_it = warning.slice == figure[0] or warning.slice not in evidence.headlines
    return warning.kind.is_of_missing_answers and is_about_it


def check_bound(gate: Gate, arms: Sequence[Evidence]) -> Iterator[GateRow]:
    """`arms` are those that the gate covers. One whose benchmark has no such figure is skipped."""
    held = {one.arm: figures_held(gate, one.values, one.headlines) for one in arms}
    # Where one model has the figure, all should.
    should_have_it = {arm._replace(model="") for arm, figures in held.items() if figures}
    for evidence in arms:
        arm = evidence.arm
        for figure in held[arm]:
            result, sentences = _check(gate, evidence, figure)
            detail = f"{arm} / {figure[0]}: {gate.metric} {' '.join(sentences)}"
            yield GateRow(str(gate), result, detail, arm)
        if held[arm]:
            continue
        losses = [w.text for w in evidence.warnings if w.voids and w.kind.is_of_missing_answers]
        if losses or not should_have_it or arm._replace(model="") in should_have_it:
            detail = " ".join([f"{arm}: there is no such figure.", *losses])
            yield GateRow(str(gate), GateResult.NOT_JUDGED, detail, arm)
