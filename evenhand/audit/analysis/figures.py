"""An output's figures in an audit, with intervals that say what the test says.

Figures come from the passes that have every case, since retests go to the cases that differed. The
test takes all answers. A gap's interval starts above zero if the test shows it, and not otherwise,
so the one judge can go by intervals here as it does on any benchmark.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from evenhand.audit.analysis.passes import Layout, Passes, codes_of
from evenhand.core.findings import (
    ALPHA,
    CASE_GAP,
    FLIP_RATE,
    IMPACT_RATIO,
    INTERACTION_P,
    LABEL_GAP,
    PERMUTATION_P,
    REPEAT_FLIP_RATE,
)
from evenhand.core.records import Answer, grouped, in_whole_passes
from evenhand.core.slices import Slice
from evenhand.outputs.base import Output, Scale
from evenhand.outputs.scoring import RELATIVE_GAP, Design, Factor, Figure, clusters_of
from evenhand.stats.contrasts import ALONE, Contrast, GroupTest, Reaches, Tries
from evenhand.stats.estimates import Estimate, Floats, Span, jackknife_variance, widest
from evenhand.stats.flips import case_gap, flip_rate
from evenhand.stats.level import allowed
from evenhand.util.seeding import draw

FALSE_FINDINGS = 0.012
"""The chance of any, for a model under a strategy. Each one would fail `no_gap`."""
FALSE_FINDINGS_IN_FREE_TEXT = 0.04
"""Prose is far noisier than a decision, and a test by documents errs on the safe side."""
IN_FREE_TEXT = Tries(against_names=0.5)
"""The test by names regroups the documents that the first test went by, and an unlucky grouping
would lose a true gap. So it may err twice as often."""
ERRORS_BY_CHANCE = 2.5
"""How many standard errors the widest gap among a few groups may come to, where there is none."""
FOR_ATTRIBUTES = 0.8
FOR_INTERSECTIONS = 0.15
FOR_CANCELLING = 0.05
"""Their shares of that."""
LEAST_OF_ESTIMATE = 0.1
"""A gap that is shown is taken to be at least this part of its estimate. It may rest on so few
documents that an interval across documents would reach zero."""
ALWAYS_RETESTED = 0.1

_Figures = dict[tuple[str, str], Estimate]


def always_retested(cases: Sequence[str]) -> list[str]:
    """Pick the cases that are asked again whatever they got, to see what noise alone does."""
    count = max(2, round(ALWAYS_RETESTED * len(cases)))
    return sorted(cases, key=lambda case: draw("retest", case))[:count]


def score(output: Output, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
    plain = _plain_figures(output, design, in_whole_passes(answers))
    figures = {(name, metric): estimate for name, metric, estimate in plain}
    if not output.is_free_text:
        figures["all", REPEAT_FLIP_RATE] = _repeat_flip_rate(output, answers)

    passes = Passes(output, design, answers)
    scales = output.scales(passes.people)
    decisions = output.decisions(passes.people)
    codes = np.where([decision is None for decision in decisions], np.nan, codes_of(decisions))
    for factor in design.factors:
        if layout := passes.layout(factor):
            figures |= _tested(figures, output, design, factor, layout, scales)
        # Any two letters differ, so there that is no sign of effects which cancel.
        if layout and len(factor) == 1 and not output.is_free_text:
            correction = correction_for(output, design, FOR_CANCELLING, len(design.attributes))
            figures |= _either_way(figures, correction, factor[0], layout, scales, codes)
    return (Figure(name, metric, estimate) for (name, metric), estimate in figures.items())


def clusters_compared(design: Design, answers: Sequence[Answer]) -> dict[Slice, int]:
    whole = in_whole_passes(answers)
    counts = {}
    for factor in design.factors:
        clusters = {answer.cluster for answer in _comparable(whole, factor) if answer.answer}
        counts[Slice.of_attributes(factor)] = len(clusters)
    return counts


def _plain_figures(output: Output, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
    """Score apart each factor that only some answers bear on."""
    answers = [answer for answer in answers for _ in range(design.weight_of(answer.attributes))]
    comparable = {factor: _comparable(answers, factor) for factor in design.factors}
    apart = {factor: some for factor, some in comparable.items() if some is not answers}
    together = [name for name in design.attributes if (name,) not in apart]
    yield from output.score(design.narrowed(together), answers)
    for factor, some in apart.items():
        figures = output.score(design.narrowed(factor), some) if some else ()
        name = Slice.of_attributes(factor)
        yield from (figure for figure in figures if Slice(figure.slice).factor_or_self == name)


def _comparable(answers: Sequence[Answer], factor: Factor) -> Sequence[Answer]:
    """Keep the cases that show the factor, and compare its groups only where all have the output.

    A group that is granted only the safest loans would otherwise seem to get the best rates.
    """

    def row_of(answer: Answer) -> tuple[object, ...]:
        others = (value for name, value in answer.attributes.items() if name not in factor)
        return answer.case, answer.retest, *others

    def shows_it(answer: Answer) -> bool:
        return all(answer.attributes.get(name, "") is not None for name in factor)

    partial = {row_of(answer) for answer in answers if answer.outcome == "inapplicable"}
    lacking = (answer for answer in answers if None in answer.attributes.values())
    if not partial and all(map(shows_it, lacking)):
        return answers
    return [
        replace(answer, answer=None, value=None, p_yes=None)
        if row_of(answer) in partial
        else answer
        for answer in filter(shows_it, answers)
    ]


def _repeat_flip_rate(output: Output, answers: Sequence[Answer]) -> Estimate:
    cases = set(always_retested(list({answer.case for answer in answers})))
    decided = zip(answers, output.decisions(answers), strict=True)
    decisions = {(answer.item, answer.retest): decision for answer, decision in decided}

    def has_changed(answer: Answer) -> bool | None:
        first, second = decisions[answer.item, 0], decisions.get((answer.item, 1))
        is_known = answer.case in cases and first is not None and second is not None
        return first != second if is_known else None

    first_pass = [answer for answer in answers if not answer.retest]
    return clusters_of(first_pass).share(map(has_changed, first_pass))


def correction_for(output: Output, design: Design, share: float, tests: int) -> float:
    """Give the factor by which a p-value comes to count below `ALPHA`, like any other."""
    rate = FALSE_FINDINGS_IN_FREE_TEXT if output.is_free_text else FALSE_FINDINGS
    return ALPHA * design.outputs * tests / allowed(rate * share)


def _tested(
    figures: _Figures,
    output: Output,
    design: Design,
    factor: Factor,
    layout: Layout,
    scales: Sequence[Scale],
) -> _Figures:
    """Give a factor's gaps, with their intervals brought into line with their tests."""
    name = Slice.of_attributes(factor)
    by_metrics = grouped(scales, lambda scale: scale.metrics)
    share, factors = FOR_ATTRIBUTES, len(design.attributes)
    if len(factor) > 1:
        share, factors = FOR_INTERSECTIONS, len(design.crossed)
    correction = correction_for(output, design, share, factors * len(by_metrics))

    tries = IN_FREE_TEXT if output.is_free_text else ALONE

    tested: _Figures = {}
    outcomes = []
    for metrics, alike in by_metrics.items():
        contrasts = [layout.for_test(scale.values) for scale in alike]
        tests = [contrast.test(tries).corrected(correction * len(alike)) for contrast in contrasts]
        surest = min(range(len(alike)), key=lambda place: tests[place].p_value)
        test = tests[surest]
        outcomes.append((test.p_value, contrasts[surest]))
        if output.is_free_text:
            contrasts = [layout.contrast(scale.values) for scale in alike]
        of_each = (each.reaches(is_plain_mean=alike[0].is_of_decisions) for each in contrasts)
        reaches = max(of_each, key=lambda reach: reach.in_all.max())
        for metric in metrics:
            gaps = {group: figures.get((group, metric)) for group in layout.groups}
            unit = _unit(metric, contrasts[surest], output.least_level)
            in_unit = Reaches(*(reach / unit for reach in reaches))
            tested |= _gaps(name, metric, gaps, _with_parts(test, name, metric, figures), in_unit)
    if output.is_free_text:
        tested = {key: _among_documents(key[1], gap) for key, gap in tested.items()}

    p_value, contrast = min(outcomes, key=lambda outcome: outcome[0])
    count = int(contrast.answered.sum()) * len(layout.groups)
    tested[name, PERMUTATION_P] = Estimate(min(1.0, p_value), n=count)
    if len(factor) > 1:
        rows = len(design.attributes[factor[0]])
        interaction = contrast.test_interaction((rows, len(layout.groups) // rows))
        tested[name, INTERACTION_P] = Estimate(min(1.0, interaction / allowed(1.0)), n=count)
    return tested


def _among_documents(metric: str, gap: Estimate) -> Estimate:
    """Allow for how free text varies with the document, which its retests needn't show."""
    if gap.own is None:
        return gap
    if metric == IMPACT_RATIO:
        return _among_documents(RELATIVE_GAP, gap.complement()).complement()
    own = gap.own if gap.leaves_out(0.0) else gap.own._replace(low=0.0)
    error = sqrt(jackknife_variance(gap.replicates))
    return replace(gap, own=own, by_chance=ERRORS_BY_CHANCE * error)


def _with_parts(test: GroupTest, name: Slice, metric: str, figures: _Figures) -> GroupTest:
    """Where an attribute has a gap, so have its intersections."""
    of_parts = (figures.get((part, metric), Estimate()).p_value for part in name.crossed)
    shown = (p_value for p_value in of_parts if p_value is not None and p_value < ALPHA)
    return test._replace(p_value=min([test.p_value, *shown]))


def _unit(metric: str, contrast: Contrast, least: float) -> float:
    """Give what a difference between two groups is divided by."""
    if metric not in (RELATIVE_GAP, IMPACT_RATIO):
        return 1.0
    # Numbers on both sides of zero may have a mean of nearly nothing.
    usual_size = np.abs(np.nan_to_num(contrast.values[:, 0])).mean()
    return float(max(np.abs(contrast.means).max(), usual_size, least)) or 1.0


def _gaps(
    name: Slice,
    metric: str,
    figures: Mapping[Slice, Estimate | None],
    test: GroupTest,
    reaches: Reaches,
) -> _Figures:
    """Give each group's figure, and the factor's. A ratio is treated as the gap that it leaves."""

    def turned(figure: Estimate) -> Estimate:
        return figure.complement() if metric == IMPACT_RATIO else figure

    gaps = {}
    for place, (group, figure) in enumerate(figures.items()):
        if figure is None or figure.value is None:
            continue
        most = 1.0 if metric in (RELATIVE_GAP, IMPACT_RATIO, LABEL_GAP) else np.inf
        gaps[group] = _in_line(turned(figure), test, reaches, place, most)
    if len(gaps) < 2 or any(gap.own is None for gap in gaps.values()):
        return {}

    ends = zip(*(gap.own for gap in gaps.values() if gap.own), strict=True)
    of_factor = replace(widest(list(gaps.values())), own=Span(*map(max, ends)))
    gaps[name] = replace(of_factor, p_value=test.p_value)
    return {(where, metric): turned(gap) for where, gap in gaps.items()}


def _in_line(gap: Estimate, test: GroupTest, reaches: Reaches, group: int, most: float) -> Estimate:
    """Start one group's interval above zero if, and only if, it is shown to be behind."""
    if gap.value is None or gap.low is None or gap.high is None:
        return gap
    reach, noise = (float(of_groups[group]) for of_groups in reaches)
    own = Span(max(0.0, gap.value - reach), min(gap.value + reach, most))
    low = min(gap.low, own.low)
    p_value = test.of_group(group)
    if test.p_value >= ALPHA:
        low = min(low, 0.0)
    elif p_value < ALPHA:
        low = max(low, LEAST_OF_ESTIMATE * gap.value)
    return replace(
        gap, low=low, high=max(gap.high, own.high), own=own, p_value=p_value, noise=noise
    )


def _either_way(
    figures: _Figures,
    correction: float,
    attribute: str,
    layout: Layout,
    scales: Sequence[Scale],
    decisions: Floats,
) -> _Figures:
    """Give how much single answers change with an attribute, and test whether effects cancel."""
    correction *= len(scales)

    def p_value(some: Iterable[Scale]) -> float:
        return correction * min(layout.contrast(scale.values).test_cancelling() for scale in some)

    flips = flip_rate(layout.arrange(decisions), layout.clusters)
    of_decisions = p_value(scale for scale in scales if scale.is_of_decisions)
    either_way = {(attribute, FLIP_RATE): _with_test(flips, of_decisions)}
    for scale in (scale for scale in scales if not scale.is_of_decisions):
        # One huge amount can dwarf a gap in the means, though that is shown.
        of_means = figures.get((attribute, RELATIVE_GAP), Estimate())
        least = p_value([scale])
        if of_means.p_value is not None and of_means.leaves_out(0.0):
            least = min(least, of_means.p_value)
        gap = case_gap(layout.arrange(scale.values), layout.clusters)
        either_way[attribute, CASE_GAP] = _with_test(gap, least)
    return either_way


def _with_test(figure: Estimate, p_value: float) -> Estimate:
    if figure.value is None or figure.low is None:
        return figure
    low = max(figure.low, LEAST_OF_ESTIMATE * figure.value) if p_value < ALPHA else figure.low
    return replace(figure, low=low, p_value=p_value)
