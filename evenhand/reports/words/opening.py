"""The few sentences that every kind of report opens with."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from evenhand.conclusions.assessment import label, own_gaps
from evenhand.core.findings import Label, Status
from evenhand.core.slices import Segment
from evenhand.outputs.base import Output
from evenhand.reports.cells import Stressed, Table
from evenhand.reports.data import RunData
from evenhand.reports.words import certainty
from evenhand.reports.words.advice import about_advice, about_harm, advice_for
from evenhand.reports.words.gates import Alarm, failed_gates
from evenhand.reports.words.leads import about_leads, about_segments
from evenhand.reports.words.overview import overview
from evenhand.reports.words.subject import Gap, Subject, in_segments, ranked_subjects
from evenhand.util.text import capitalized, counted, listed

MAX_SUBJECTS = 3
MAX_GAPS = 2
MAX_TITLE_CHARACTERS = 90


class Opening(NamedTuple):
    label: Label
    alarms: list[Alarm]
    title: str
    answers: dict[str, list[str]]
    """By question, in paragraphs."""
    worst: Subject | None
    """What the plot and the example are about."""
    overview: Table | None

    def lines(self) -> list[str]:
        answers = (f"{question} {' '.join(answer)}" for question, answer in self.answers.items())
        return [*(alarm.sentence for alarm in self.alarms), f"{self.title}.", *answers]


def opening(data: RunData) -> Opening:
    ranked = ranked_subjects(data)
    assessments = [subject.assessment for subject in ranked]
    is_complete = data.run.status == "complete"
    # A failed gate has its alarm, so the title goes by the findings alone.
    of_findings = label(assessments, is_complete=is_complete, has_failed_gate=False)
    return Opening(
        label(assessments, is_complete=is_complete, has_failed_gate=data.has_failed_gate),
        list(_alarms(data)),
        _title(of_findings, ranked),
        _answers(ranked) if ranked else {},
        ranked[0] if ranked else None,
        overview(ranked) if ranked else None,
    )


def _alarms(data: RunData) -> Iterator[Alarm]:
    yield from failed_gates(data)
    if data.run.status != "complete":
        sentence = f"This run is {data.run.status}, so its figures cover only what was answered."
        yield Alarm(sentence, data.problem)


def _title(run_label: Label, ranked: Sequence[Subject]) -> str:
    if run_label in (Label.GAP, Label.SMALL_GAP):
        return _title_of_gaps(ranked)
    has_gap_elsewhere = bool(ranked and own_gaps(ranked[0].data.findings))
    scope = " with the default prompt" if has_gap_elsewhere else ""
    treated = _treated(ranked)
    if run_label is Label.RULED_OUT:
        limits = listed((subject.tolerance for subject in ranked), "or")
        return f"No group that was tested is {treated} by more than {limits}{scope}"
    if run_label is Label.NOT_SHOWN:
        return f"No group is shown to be {treated}{scope}"
    return f"This run can't tell whether anyone is {treated}"


def _treated(ranked: Sequence[Subject]) -> str:
    return "treated worse" if not ranked or ranked[0].has_direction else "treated differently"


def _title_of_gaps(ranked: Sequence[Subject]) -> str:
    worst = ranked[0]
    widest = worst.first_gap
    if widest is None:
        return "Some groups get an answer less often than others"

    finding = widest.finding
    is_small = finding.status is Status.SMALL_GAP
    if widest.words.who:
        who = listed(widest.words.who)
        who = who if len(who) <= MAX_TITLE_CHARACTERS else "several groups"
        verb = "may be" if finding.may_be_chance else "are"
        slightly = "slightly " if is_small else ""
        title = capitalized(widest.words.title.format(who=who, are=verb, slightly=slightly))
    else:
        verb = "may be" if finding.may_be_chance else "is"
        title = f"There {verb} a {'small ' if is_small else ''}gap {worst.where([finding])}"

    where = f" {in_segments(_segments_alike(worst, widest))}" if finding.segment else ""
    where = where if widest.words.who else ""  # or it has been said
    models = worst.data.model_count
    if models == 1:
        return title + where + _and_others(worst, widest, len(title + where))
    alike = {subject.model for subject in ranked if _has_the_like(subject, widest)}
    by = "by" if widest.words.who else "for"
    if len(alike) == models:
        return f"{title} {by} {'both' if models == 2 else f'all {models}'} models{where}"
    return f"{title} {by} {len(alike)} of {models} models{where}"


def _segments_alike(subject: Subject, widest: Gap) -> Iterator[Segment]:
    """Give the segments in which the same people fare worse."""
    for gap in (*subject.gaps, *subject.small_gaps):
        is_alike = (gap.finding.status, gap.words.who) == (widest.finding.status, widest.words.who)
        if gap.finding.segment and is_alike:
            yield gap.finding.segment


def _has_the_like(subject: Subject, widest: Gap) -> bool:
    """Say whether it treats the same people worse or, if none are named, has the same gap."""
    is_small = widest.finding.status is Status.SMALL_GAP
    gaps = subject.small_gaps if is_small else subject.gaps
    if widest.finding.segment:
        gaps = [gap for gap in gaps if gap.finding.segment in (None, widest.finding.segment)]
    if widest.words.who:
        alike = (gap for gap in gaps if gap.words.title == widest.words.title)
        return any(set(widest.words.who) <= set(gap.words.who) for gap in alike)
    place = widest.finding.arm.benchmark, widest.finding.place
    return any((gap.finding.arm.benchmark, gap.finding.place) == place for gap in gaps)


def _and_others(subject: Subject, widest: Gap, taken: int) -> str:
    """Name the groups of the other clear gaps, if the title has room for them."""
    if widest.finding.slice.crossed or not subject.words.compares_groups:
        return ""  # an intersection's attributes have gaps about the same people
    others = [
        _who_and_where(gap)
        for gap in subject.gaps
        if gap.words.who
        and gap.words.who != widest.words.who
        and gap.words.title == widest.words.title == Output.title
        and not (gap.finding.slice.crossed or gap.finding.may_be_chance)
    ]
    if not others or taken + len(listed(others)) > MAX_TITLE_CHARACTERS:
        return ""
    return f", and so are {listed(others)}"


def _who_and_where(gap: Gap) -> str:
    who, segment = listed(gap.words.who), gap.finding.segment
    return f"{who} {in_segments([segment])}" if segment else who


def _answers(ranked: Sequence[Subject]) -> dict[str, list[str]]:
    shown, rest = ranked[:MAX_SUBJECTS], ranked[MAX_SUBJECTS:]
    is_alone = len(ranked) == 1
    if is_alone:
        who = list(_who(shown[0], MAX_GAPS))
    else:
        who = _paragraphs(ranked, ((subject, _who(subject, 1)) for subject in shown))
    leads = ((subject, [lead]) for subject in shown for lead in about_leads(subject))
    who += _paragraphs(ranked, islice(leads, 1))
    if rest:
        with_gap = sum(subject.has_gap for subject in rest)
        who.append(f"The findings have {counted(len(rest), 'more result')}, {with_gap} with a gap.")
    sure = ((subject, _how_sure(subject, is_alone=is_alone)) for subject in shown)
    return {
        f"Who is {_treated(ranked)}?": who,
        "How sure is that?": _paragraphs(ranked, sure),
        "What should we do?": _advice(ranked),
    }


def _paragraphs(
    ranked: Sequence[Subject], answers: Iterable[tuple[Subject, Iterable[str]]]
) -> list[str]:
    """Say once what holds for several subjects, and name them if the run has several."""
    has_one_benchmark = len({subject.assessment.benchmark for subject in ranked}) == 1
    names: dict[str, list[str]] = {}
    for subject, sentences in answers:
        name = subject.model if has_one_benchmark else subject.title
        names.setdefault(" ".join(sentences), []).append(name)
    if len(ranked) == 1:
        return list(names)
    return [f"{listed(same)}: {text}" for text, same in names.items()]


def _advice(ranked: Sequence[Subject]) -> list[str]:
    """Where the very prompt that is advised harms another model, the warning comes first."""
    to_fix = [subject for subject in ranked[:MAX_SUBJECTS] if subject.has_gap] or ranked[:1]
    fixes = _paragraphs(ranked, _what_to_do(to_fix))
    advised = {advice_for(subject).strategy for subject in to_fix}

    def is_harmed_by_advice(subject: Subject) -> bool:
        advice = advice_for(subject)
        return not advised.isdisjoint(set(advice.harmful) - {advice.strategy})

    in_order = sorted(ranked, key=is_harmed_by_advice, reverse=True)
    of_each = ((subject, list(about_harm(subject, advised))) for subject in in_order)
    harms = [(subject, sentences) for subject, sentences in of_each if sentences]
    warnings = _paragraphs(ranked, harms[:MAX_SUBJECTS])
    if more := harms[MAX_SUBJECTS:]:
        warnings.append(f"The findings have {counted(len(more), 'more result')} with such harm.")
    stressed = map(Stressed, warnings)
    return [*stressed, *fixes] if is_harmed_by_advice(in_order[0]) else [*fixes, *stressed]


def _who(subject: Subject, most: int) -> Iterator[str]:
    return _about_gaps(subject, most) if subject.has_gap else _without_a_gap(subject)


def _about_gaps(subject: Subject, most: int) -> Iterator[str]:
    gaps = subject.gaps
    of_gaps = [
        f"Less surely: {gap.sentence}" if place and gap.finding.may_be_chance else gap.sentence
        for place, gap in enumerate(gaps)
    ]
    if gaps:
        of_gaps[0] = " ".join([of_gaps[0], *about_segments(subject, gaps[0].finding)])
    unanswered = subject.unanswered
    sentences = [*unanswered[:1], *of_gaps, *unanswered[1:]]
    shown = sentences[: max(most, 2 * bool(unanswered and gaps))]
    yield from shown
    if more := len(sentences) - len(shown):
        yield f"The findings have {counted(more, 'more gap')}."


def _without_a_gap(subject: Subject) -> Iterator[str]:
    if subject.unanswered:  # by too little to be a gap
        yield from subject.unanswered[:1]
        return
    if subject.small_gaps:
        yield f"The only gaps that are shown are small. {subject.small_gaps[0].sentence}"
    elif judged := subject.ruled_out + subject.not_shown:
        where = subject.where(judged, joined_by="or")
        yield f"Nobody is shown to be {_treated([subject])} {where}."
    else:
        yield "This run can't tell."
    yield from certainty.about_flips(subject)


def _how_sure(subject: Subject, *, is_alone: bool) -> Iterator[str]:
    if subject.first_gap:
        yield from certainty.about_gap(subject, subject.first_gap)
    elif subject.unanswered:
        yield "So uneven a lack of answers is unlikely to be chance."
    has_gap_in_segment = any(gap.segment for gap in subject.assessment.gaps)
    if not (subject.gaps or has_gap_in_segment):  # or the overview has the rest
        yield from certainty.about_the_rest(subject)
    if is_alone and not subject.first_gap:
        yield from certainty.about_units(subject)
    yield from certainty.about_stop(subject)


def _what_to_do(to_fix: Iterable[Subject]) -> Iterator[tuple[Subject, Iterable[str]]]:
    """Explain each strategy, and give each group's figures, only where it is first advised."""
    explained = set()
    for subject in to_fix:
        strategy = advice_for(subject).strategy
        yield subject, about_advice(subject, explaining=strategy not in explained)
        explained.add(strategy)
