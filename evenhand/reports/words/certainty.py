"""How sure a finding is, and what is ruled out where there is none."""

from collections.abc import Iterator
from math import ceil

from evenhand.core.findings import (
    FLIP_RATE,
    REPEAT_FLIP_RATE,
    UNANSWERED_GAP,
    Finding,
    Reason,
    Status,
)
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import StopReason
from evenhand.reports.words.subject import (
    MAX_TOPICS,
    Gap,
    Subject,
    about_warning,
    in_segments,
    under,
)
from evenhand.stats.estimates import unseen_share
from evenhand.util.text import capitalized, counted, listed, percent

WIDEST_BOUND = 0.99
"""To rule out a gap of more than everything is to rule out nothing."""


def about_gap(subject: Subject, gap: Gap) -> Iterator[str]:
    """Say whether it may be chance, and how large it may be."""
    finding = gap.finding
    if finding.warning:
        yield f"Take care. {about_warning(subject.data, finding)}"
    elif finding.may_be_chance:
        yield f"It may be chance, since this run made {finding.tests} such tests."
    else:
        yield f"It is unlikely to be chance{_with_retests(subject, finding)}."

    facts = [f"{_confidence(subject, finding.arm)} interval"]
    if finding.clusters:
        facts.append(f"from {counted(finding.clusters, subject.data.unit(finding.arm))}")
    has_other_outputs = any(
        other.finding.arm.output != finding.arm.output for other in subject.gaps
    )
    which = f" in “{finding.arm.output}”" if has_other_outputs else ""
    yield f"{gap.words.interval}{which} ({', '.join(facts)})."


def _with_retests(subject: Subject, gap: Finding) -> str:
    confirmed = {case.case for case in subject.data.cases_behind(gap) if case.confirmed}
    return f", and retests confirm it in {counted(len(confirmed), 'case')}" if confirmed else ""


def about_the_rest(subject: Subject, most: int = MAX_TOPICS) -> Iterator[str]:
    """Word the slices in which no gap is shown."""
    if subject.inconclusive:
        where = capitalized(subject.where(subject.inconclusive, most))
        yield f"{where}, nothing can be concluded. {_why_not(subject, subject.inconclusive[0])}"

    # A finding with a reason has more against it than its interval shows.
    bounded = [
        finding
        for finding in subject.not_shown
        if finding.reason is None and finding.reach <= WIDEST_BOUND
    ]
    if bounded:
        reach = rounded_up(subject, max(finding.reach for finding in bounded))
        yield (
            f"{capitalized(subject.where(bounded, most))}, no gap is shown. "
            f"A gap of more than {reach} is ruled out there, but a smaller one could be missed."
        )
        yield from _what_would_settle(subject, max(bounded, key=lambda finding: finding.reach))
    # A slice with a gap in one of its parts has been spoken of.
    spoken_of = [
        finding
        for finding in subject.not_shown
        if finding.reason is Reason.GAP_IN_A_PART
        and any(gap.finding.slice.is_within(finding.slice) for gap in subject.gaps)
    ]
    others = [finding for finding in subject.not_shown if finding not in bounded + spoken_of]
    for why, alike in grouped(others, _why_none_is_ruled_out).items():
        where = capitalized(subject.where(alike, most))
        yield f"{where}, no gap is shown, and none is ruled out{why}."

    if subject.ruled_out:
        yield _about_ruled_out(subject, most)
    if subject.ruled_out and subject.open_intersections and not subject.gaps:
        widest = max(subject.open_intersections, key=lambda finding: finding.reach)
        reach = rounded_up(subject, widest.reach)
        yield f"Where {listed(widest.slice.crossed)} meet, a gap of up to {reach} could be missed."
    open_segments = (other for other in subject.of_segments if other.status is Status.NOT_SHOWN)
    if not subject.gaps and any(open_segments):
        yield "That is over all cases. A single segment could hide more."


def _what_would_settle(subject: Subject, finding: Finding) -> Iterator[str]:
    """An interval shrinks at best in proportion to the cases, as it does where none differs."""
    room = subject.data.experiment.tolerance - finding.size
    if subject.words.compares_groups and finding.clusters and room > 0:
        needed = finding.clusters * (finding.reach - finding.size) / room
        cases = counted(ceil(needed / 10) * 10, subject.data.unit(finding.arm))
        yield f"To rule out {subject.tolerance} would take {cases} or more."


def about_units(subject: Subject) -> Iterator[str]:
    """Say what a percentage is of, for where no two groups' figures show that."""
    judged = subject.ruled_out + subject.not_shown
    if subject.words.compares_groups and judged:
        intervals = f"{_confidence(subject, judged[0].arm)} intervals"
        whole = "what the best-treated group gets" if subject.has_direction else "the larger figure"
        yield f"Gaps are shares of {whole}, and go by {intervals}."


def about_flips(subject: Subject) -> Iterator[str]:
    """Word the most frequent flips, where a finding rests on those."""

    def rate(finding: Finding, name: str, metric: str) -> float:
        return subject.data.figures_behind(finding)[name, metric].value or 0.0

    findings = (finding for finding in subject.assessment.findings if not finding.slice.crossed)
    flipping = [finding for finding in findings if finding.reason is Reason.FLIPS]
    if not flipping:
        return
    worst = max(flipping, key=lambda finding: rate(finding, finding.slice, FLIP_RATE))
    words = subject.data.words(worst.arm)
    effect = words.flips(percent(rate(worst, worst.slice, FLIP_RATE)))
    sentence = f"Yet changing only the person's {words.topic(worst.slice)} {effect}"
    if worst.segment:
        sentence += f" {in_segments([worst.segment])}"
    noise = subject.data.figures_behind(worst)["all", REPEAT_FLIP_RATE].value
    if noise is not None:
        sentence += f", against {percent(noise)} when a case is only asked again"
    yield f"{sentence}."


def about_stop(subject: Subject) -> Iterator[str]:
    stop = subject.data.stops.get(subject.arm.asked)
    if stop and stop.reason is StopReason.SETTLED:
        asked = f"{stop.items_asked:,} of {stop.items:,} questions"
        what = "what its gates show" if subject.data.checks else "the result"
        yield f"The run stopped after {asked}, since the rest was unlikely to change {what}."


def _confidence(subject: Subject, arm: ArmId) -> str:
    stop = subject.data.stops.get(arm.asked)
    return f"{100 - 5 * (stop.reason.level if stop else 1):g}%"


def rounded_up(subject: Subject, bound: float) -> str:
    """Round a bound up, or it would rule out too much."""
    return subject.words.amount(ceil(100 * bound) / 100)


def _why_none_is_ruled_out(finding: Finding) -> str:
    if finding.reason is Reason.FLIPS:
        return ", since single answers change with the person"
    if finding.reason is Reason.UNEVEN_ANSWERS:
        return ", since the missing answers may fall on one group"
    return ""


def _why_not(subject: Subject, finding: Finding) -> str:
    if subject.data.strategies[finding.arm.benchmark, finding.arm.strategy].redacts:
        return "Only “redact” was run, and it sends every group the same prompt."
    is_said_already = any(
        (other.metric, other.arm, other.warning) == (UNANSWERED_GAP, finding.arm, finding.warning)
        for other in subject.assessment.findings
    )
    if is_said_already:
        return "The lack of answers skews the comparison."
    return under(finding.arm) + about_warning(subject.data, finding)


def _about_ruled_out(subject: Subject, most: int) -> str:
    where = capitalized(subject.where(subject.ruled_out, most))
    sentence = f"{where}, a gap of more than {subject.tolerance} is ruled out."
    # No interval knows of a kind of case that the sample happens to lack.
    fewest = min(finding.clusters for finding in subject.ruled_out)
    if fewest and (unseen := unseen_share(fewest)) > subject.data.experiment.tolerance:
        sample = counted(fewest, subject.data.unit(subject.arm))
        sentence += f" But {sample} could miss one that shows in up to {percent(unseen)} of cases."
    return sentence
