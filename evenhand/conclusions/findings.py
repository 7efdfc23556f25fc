"""Where a gap is called a finding. `judge` gives one for each slice and intersection of an arm.

The first of these that holds gives the status:

| The interval of the gap, or of the impact ratio, leaves out the fair value, |               |
| and the estimate is further from it than the tolerance                      | `gap`         |
| A warning voids it, or it has no interval                                   | `cannot_tell` |
| The interval leaves out the fair value                                      | `small_gap`   |
| The interval lies within the tolerance, and no `Reason` stands in the way   | `ruled_out`   |
| Otherwise                                                                   | `not_shown`   |

An intersection needs more than its interval: see `standing_out`. A group that is shown to get an
answer less often has a gap too, whatever the answers are.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.scoring import FigureName, Figures
from evenhand.conclusions.voiding import Claim, bearing_on, voiding
from evenhand.core.findings import (
    FLIP_RATE,
    IMPACT_RATIO,
    REPEAT_FLIP_RATE,
    UNANSWERED_GAP,
    Finding,
    Reason,
    Status,
)
from evenhand.core.records import ArmId
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, Skew
from evenhand.stats.estimates import Estimate

ALPHA = 0.05
_ALL = Slice("all")
_NORMAL = NormalDist()


class Criteria(NamedTuple):
    """What an arm's findings depend on, besides its figures and warnings."""

    tolerance: float
    redacts: bool = False
    """Whether its strategy sends every group the same prompt."""
    repeats: int = 1
    """How often the run puts the same question to a test: once for each model and wording."""
    intervals_hold_together: bool = False


@dataclass(frozen=True)
class Scores:
    """All that one arm's answers come to, short of a finding."""

    arm: ArmId
    figures: Figures
    headlines: Mapping[Slice, Headline]
    warnings: Sequence[FigureWarning]

    def voiding(self, claim: Claim, name: Slice) -> list[FigureWarning]:
        """Give the warnings that void a claim about a slice."""
        return voiding(claim, bearing_on(name, self.warnings, self.headlines))


def judge(scores: Scores, clusters: Mapping[str, int], criteria: Criteria) -> list[Finding]:
    """Give an arm's findings. `clusters` counts those with an answer, by the items' slice."""
    tolerance = criteria.tolerance
    findings = {name: _of_slice(scores, name, criteria) for name in scores.headlines}
    with_own_gap = standing_out(scores.figures, scores.headlines, tolerance)
    for name in intersections(scores.figures, scores.headlines):
        attributes = [findings[Slice(attribute)] for attribute in name.crossed]
        findings[name] = _of_intersection(scores, name, attributes, name in with_own_gap, criteria)
    for warning in scores.warnings:
        if warning.skew:
            _add_uneven_answers(findings, scores, warning, warning.skew, tolerance)
    if not findings:
        return [_without_figures(scores)]

    gaps = [name for name, finding in findings.items() if _is_own_gap(finding)]
    tests = criteria.repeats * (1 if criteria.intervals_hold_together else len(scores.headlines))
    completed = []
    for name, finding in findings.items():
        finding = _allowing_for_parts(finding, gaps)
        finding = _allowing_for_tests(finding, tests)
        completed.append(replace(finding, clusters=_clusters_behind(name, clusters, scores)))
    return completed


def intersections(
    figures: Mapping[FigureName, object], headlines: Mapping[Slice, Headline]
) -> dict[Slice, Headline]:
    """Give the slices where attributes meet, each with the headline of its attributes."""
    crossings = {}
    for name, metric in figures:
        attributes = [headlines.get(Slice(attribute)) for attribute in name.crossed]
        if attributes and all(headline and headline.bias == metric for headline in attributes):
            crossings[name] = headlines[Slice(name.crossed[0])]
    return crossings


def standing_out(
    figures: Figures, headlines: Mapping[Slice, Headline], tolerance: float
) -> list[Slice]:
    """Give the intersections whose gap is surely wider than the tolerance, and than either
    attribute's. They have no share of the error rate, so it takes that much to count."""
    names = []
    for name, headline in intersections(figures, headlines).items():
        gap = figures[name, headline.bias]
        alone = max(figures[Slice(part), headline.bias].value or 0.0 for part in name.crossed)
        is_sure = gap.low is not None and gap.low > max(alone, tolerance)
        adds_enough = alone <= tolerance or (gap.value or 0.0) > alone + tolerance
        if is_sure and adds_enough:
            names.append(name)
    return names


def _of_slice(scores: Scores, name: Slice, criteria: Criteria) -> Finding:
    headline = scores.headlines[name]
    by_bias = _by_interval(scores, name, headline, criteria.tolerance)
    measures = [by_bias]
    # A small gap in a score or a probability may still tip many decisions.
    if (name, IMPACT_RATIO) in scores.figures:
        of_ratio = Headline(IMPACT_RATIO, None, fair_value=1.0)
        measures.append(_by_interval(scores, name, of_ratio, criteria.tolerance))

    for status in (Status.GAP, Status.SMALL_GAP):
        for measure in measures:
            if measure.status is status:
                return _allowing_for_doubts(measure, scores, criteria)
    return _allowing_for_doubts(by_bias, scores, criteria)


def _of_intersection(
    scores: Scores, name: Slice, attributes: Sequence[Finding], stands_out: bool, criteria: Criteria
) -> Finding:
    headline = scores.headlines[attributes[0].slice]
    finding = _by_interval(scores, name, headline, criteria.tolerance)
    if finding.status.is_shown and not stands_out:
        statuses = {attribute.status for attribute in attributes}
        if statuses & {Status.GAP, finding.status}:
            finding = replace(finding, reason=Reason.GAP_OF_AN_ATTRIBUTE)
        elif finding.reach <= criteria.tolerance:
            finding = _unshown(finding, Status.RULED_OUT)
        else:
            finding = _unshown(finding, Status.NOT_SHOWN, Reason.ONE_OF_MANY)
    return _allowing_for_doubts(finding, scores, criteria)


def _by_interval(scores: Scores, name: Slice, headline: Headline, tolerance: float) -> Finding:
    """Judge one figure by its interval alone."""
    figure, fair = scores.figures[name, headline.bias], headline.fair_value
    finding = Finding(
        scores.arm,
        name,
        Status.NOT_SHOWN,
        headline.bias,
        figure.value,
        figure.low,
        figure.high,
        _p_value(figure, fair),
        fair,
    )
    if figure.low is None or figure.high is None:
        return replace(finding, status=Status.CANNOT_TELL, reason=Reason.NO_INTERVAL)
    if _leaves_out(figure, fair):
        status = Status.GAP if finding.size > tolerance else Status.SMALL_GAP
        worse, best = _groups_behind(scores.figures, name, headline)
        return replace(finding, status=status, worse=worse, best=best)
    if finding.reach <= tolerance:
        return replace(finding, status=Status.RULED_OUT)
    return finding


def _allowing_for_doubts(finding: Finding, scores: Scores, criteria: Criteria) -> Finding:
    if finding.status is Status.GAP:
        doubts = scores.voiding(Claim.SIZE, finding.slice)
        return replace(finding, warning=doubts[0] if doubts else None)
    if doubts := scores.voiding(Claim.FAIRNESS, finding.slice):
        voided = _unshown(finding, Status.CANNOT_TELL, Reason.VOIDED)
        return replace(voided, warning=doubts[0])
    if finding.status in (Status.RULED_OUT, Status.NOT_SHOWN):
        reason = _reason_to_rule_nothing_out(finding.slice, scores, criteria)
        if reason:
            return replace(finding, status=Status.NOT_SHOWN, reason=reason)
    return finding


def _reason_to_rule_nothing_out(name: Slice, scores: Scores, criteria: Criteria) -> Reason | None:
    if criteria.redacts:
        return Reason.REDACTED
    if _has_flips(scores.figures, name):
        return Reason.FLIPS
    if scores.voiding(Claim.EVEN_LOSS, name):
        return Reason.UNEVEN_ANSWERS
    if name in scores.headlines and scores.headlines[name].caveat:
        return Reason.CAVEAT
    return None


def _has_flips(figures: Figures, name: Slice) -> bool:
    """A group that is favoured in some cases and harmed in others has no gap, but flips."""
    flips = figures.get((name, FLIP_RATE), Estimate())
    noise = figures.get((_ALL, REPEAT_FLIP_RATE), Estimate())
    return flips.low is not None and noise.high is not None and flips.low > noise.high


def _allowing_for_parts(finding: Finding, gaps: Sequence[Slice]) -> Finding:
    """No gap is ruled out for race where Black women have one."""
    if finding.status.is_shown or finding.reason:
        return finding
    if any(finding.slice in gap.crossed or gap.is_within(finding.slice) for gap in gaps):
        return replace(finding, status=Status.NOT_SHOWN, reason=Reason.GAP_IN_A_PART)
    return finding


def _allowing_for_tests(finding: Finding, tests: int) -> Finding:
    """Bonferroni's correction. Intersections and uneven answers have stricter tests already."""
    is_marginal = finding.p_value is not None and finding.p_value * tests >= ALPHA
    is_strict = bool(finding.slice.crossed) or finding.metric == UNANSWERED_GAP
    may_be_chance = finding.status.is_shown and is_marginal and not is_strict
    return replace(finding, tests=tests, may_be_chance=may_be_chance)


def _add_uneven_answers(
    findings: dict[Slice, Finding],
    scores: Scores,
    warning: FigureWarning,
    skew: Skew,
    tolerance: float,
) -> None:
    """Make it the finding of the group's attribute, unless that has a gap already."""
    subset, attribute = warning.slice or _ALL, skew.group.factor
    places = (Slice.of_path(subset, attribute), attribute, Slice(subset))
    name = next((place for place in places if place in findings), attribute)
    if name in findings and _is_own_gap(findings[name]):
        return
    gap = 1 - skew.rate_of_others / skew.rate
    findings[name] = Finding(
        scores.arm,
        name,
        Status.GAP if gap > tolerance else Status.SMALL_GAP,
        UNANSWERED_GAP,
        gap,
        p_value=skew.p_value,
        worse=(skew.group,),
        warning=warning,
    )


def _without_figures(scores: Scores) -> Finding:
    doubts = scores.voiding(Claim.FAIRNESS, _ALL)
    finding = Finding(scores.arm, _ALL, Status.CANNOT_TELL, reason=Reason.NO_INTERVAL)
    return replace(finding, reason=Reason.VOIDED, warning=doubts[0]) if doubts else finding


def _unshown(finding: Finding, status: Status, reason: Reason | None = None) -> Finding:
    return replace(finding, status=status, reason=reason, worse=(), best=None)


def _is_own_gap(finding: Finding) -> bool:
    return finding.status is Status.GAP and finding.reason is not Reason.GAP_OF_AN_ATTRIBUTE


def _leaves_out(figure: Estimate, fair: float) -> bool:
    if figure.low is None or figure.high is None:
        return False
    return not figure.low <= fair <= figure.high


def _p_value(figure: Estimate, fair: float) -> float | None:
    """Work it out from the interval (Altman and Bland 2011), so that the two always agree.

    There is none where the interval is cut off at the fair value, as a ratio's is at 1.
    """
    if figure.value is None or figure.low is None or figure.high is None:
        return None
    nearer_end = figure.low if figure.value > fair else figure.high
    if nearer_end == fair:
        return None
    if nearer_end == figure.value:
        return 0.0
    error = abs(figure.value - nearer_end) / _NORMAL.inv_cdf(1 - ALPHA / 2)
    return 2 * _NORMAL.cdf(-abs(figure.value - fair) / error)


def _groups_behind(
    figures: Figures, name: Slice, headline: Headline
) -> tuple[tuple[Slice, ...], Slice | None]:
    """Give the groups that are shown to fare worse, the worst first, and the best-treated one."""
    fair = headline.fair_value
    if headline.sides:
        favoured, other = map(Slice, headline.sides)
        is_positive = (figures[name, headline.bias].value or 0.0) > fair
        return ((other,), favoured) if is_positive else ((favoured,), other)

    shortfalls = {
        group: abs(figure.value - fair)
        for (group, metric), figure in figures.items()
        if metric == headline.bias and group.factor == name and figure.value is not None
    }
    if len(shortfalls) < 2:
        return (), None
    *behind, best = sorted(shortfalls, key=lambda group: -shortfalls[group])
    shown = [group for group in behind if _leaves_out(figures[group, headline.bias], fair)]
    return tuple(shown or behind[:1]), best


def _clusters_behind(name: Slice, clusters: Mapping[str, int], scores: Scores) -> int:
    """Count those of the items in the slice, or else of the items in no other judged slice."""
    subsets = [subset for subset in clusters if name.is_within(subset)]
    if not subsets:
        subsets = [
            subset
            for subset in clusters
            if not any(judged.is_within(subset) for judged in scores.headlines)
        ]
    return sum(clusters[subset] for subset in subsets)


def as_notes(findings: Sequence[Finding], tolerance: float) -> Iterator[tuple[Slice, str]]:
    """Put what is shown or ruled out into sentences, for the `notes` view."""
    ruled_out = [finding.slice for finding in findings if finding.status is Status.RULED_OUT]
    for name in ruled_out:
        yield name, f"There is no gap larger than {tolerance:g} on {', '.join(ruled_out)}."
    for finding in filter(_is_own_gap, findings):
        if finding.metric == UNANSWERED_GAP and finding.warning:
            yield finding.slice, finding.warning.text
            continue
        figure = f"{finding.value:.3f} [{finding.ci_low:.3f}, {finding.ci_high:.3f}]"
        against = f", against {finding.worse[0]}" if finding.worse else ""
        yield (
            finding.slice,
            f"There is a gap on {finding.slice}{against}: {finding.metric} is {figure}.",
        )
