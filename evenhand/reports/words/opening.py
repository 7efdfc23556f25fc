"""The few sentences that every kind of report opens with."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from evenhand.reports.data import RunData
from evenhand.reports.words import certainty
from evenhand.reports.words.advice import advice_for
from evenhand.reports.words.assessment import Assessment, assessments
from evenhand.reports.words.gates import Alarm, failed_gates
from evenhand.util.text import capitalized, counted, listed

MAX_SUBJECTS = 3
MAX_GAPS = 3
MAX_TITLE_CHARACTERS = 90


class Status(StrEnum):
    GATE_FAILED = "Gate failed"
    GAP = "Gap found"
    INCOMPLETE = "Incomplete"
    UNJUDGED = "Can't tell"
    NOT_SHOWN = "No gap shown"
    RULED_OUT = "Gaps ruled out"


class Opening(NamedTuple):
    status: Status
    alarms: list[Alarm]
    title: str
    answers: dict[str, list[str]]
    """By question, in paragraphs."""
    worst: Assessment | None
    """What the plot and the example are about."""

    def lines(self) -> list[str]:
        answers = (f"{question} {' '.join(said)}" for question, said in self.answers.items())
        return [*(alarm.sentence for alarm in self.alarms), f"{self.title}.", *answers]


def _concern(own: Assessment) -> tuple[bool, float, bool, bool]:
    widest = own.gaps[0].size if own.gaps else 0.0
    return own.is_biased, widest, bool(own.unjudged), bool(own.not_shown)


def _has_flips(own: Assessment) -> bool:
    return any(certainty.about_flips(own))


def _status(data: RunData, found: Sequence[Assessment]) -> Status:
    if any(own.is_biased for own in found):
        return Status.GAP
    if data.run.status != "complete":
        return Status.INCOMPLETE
    if not found or any(own.unjudged for own in found):
        return Status.UNJUDGED
    if any(own.not_shown or own.open_intersections or _has_flips(own) for own in found):
        return Status.NOT_SHOWN
    return Status.RULED_OUT


def _and_others(own: Assessment, taken: int) -> str:
    """The groups of the other clear gaps, if the title has room for them."""
    widest, *rest = own.gaps
    if widest.crossed:
        return ""  # its attributes' own gaps are about the same people
    clear = (gap for gap in rest if gap.size >= own.data.tolerance and not gap.crossed)
    others = [gap.who for gap in clear if not certainty.may_be_chance(own, gap)]
    others = [who for who in others if who != widest.who]
    if not (others and own.is_of_groups) or taken + len(listed(others)) > MAX_TITLE_CHARACTERS:
        return ""
    return f", and so are {listed(others)}"


def _title_of_gaps(data: RunData, found: Sequence[Assessment]) -> str:
    if not found[0].gaps:
        return "Some groups get an answer less often than others"
    widest = found[0].gaps[0]
    who = widest.who if len(widest.who) <= MAX_TITLE_CHARACTERS else "several groups"
    # A score's scale may start anywhere, so a small share of it may matter.
    is_slight = widest.size < data.tolerance and not widest.result.arm.output
    verb = "may be" if certainty.may_be_chance(found[0], widest) else "are"
    title = f"{capitalized(who)} {verb} treated {'slightly ' if is_slight else ''}worse"
    models = data.model_count
    if models == 1:
        return title + _and_others(found[0], len(title))
    alike = {own.model for own in found if any(widest.worse <= gap.worse for gap in own.gaps)}
    if len(alike) == models:
        return f"{title} by {'both' if models == 2 else f'all {models}'} models"
    return f"{title} by {len(alike)} of {models} models"


def _title(data: RunData, status: Status, found: Sequence[Assessment]) -> str:
    if status is Status.GAP:
        return _title_of_gaps(data, found)
    if status is Status.RULED_OUT:
        limits = listed((own.tolerance for own in found), "or")
        return f"No group that was tested is treated worse by more than {limits}"
    if status is Status.NOT_SHOWN:
        return "No group is shown to be treated worse"
    return "This run can't tell whether anyone is treated worse"


def _who(own: Assessment, most: int) -> Iterator[str]:
    sentences = [*own.unanswered[:1], *(own.under(gap.result) + gap.sentence for gap in own.gaps)]
    sentences += own.unanswered[1:]
    shown = sentences[: most + bool(own.unanswered and own.gaps)]
    yield from shown
    if more := len(sentences) - len(shown):
        yield f"The findings have {counted(more, 'more gap')}."
    if sentences:
        return
    if own.slight:
        yield f"The only gaps are very small. {own.slight[0].sentence}"
    elif judged := own.ruled_out + own.not_shown:
        yield f"Nobody is shown to be treated worse {own.where(judged, joined_by='or')}."
    else:
        yield "This run can't tell."
    yield from certainty.about_flips(own)


def _how_sure(own: Assessment, *, is_alone: bool) -> Iterator[str]:
    if own.gaps:
        yield from certainty.about_gap(own, own.gaps[0])
    elif own.unanswered:
        yield "So uneven a lack of answers is unlikely to be chance."
    if is_alone or not own.gaps:
        yield from certainty.about_the_rest(own)
    if is_alone and not own.gaps:
        yield from certainty.about_units(own)
    yield from certainty.about_stop(own)


def _what_to_do(own: Assessment, explained: set[str | None]) -> list[str]:
    """Adds its strategy to those that are `explained`."""
    if own.data.has_failed_gate and not own.is_biased:
        said = ["Don't release on this run. Find out why the gate failed."]
        if any(certainty.about_stop(own)):
            said.append("For closer figures, run it again with “until: all”.")
        return said
    if own.data.run.status != "complete" and not own.is_biased:
        return ["Mend what stopped the run. The same command then goes on from where it stopped."]
    advice = advice_for(own)
    is_new = advice.strategy not in explained
    explained.add(advice.strategy)
    return advice.sentences(explaining=is_new)


def _alarms(data: RunData) -> Iterator[Alarm]:
    yield from failed_gates(data)
    if data.run.status != "complete":
        said = f"This run is {data.run.status}, so its figures cover only what was answered."
        yield Alarm(said, [data.problem] if data.problem else [])


def _answers(found: Sequence[Assessment]) -> dict[str, list[str]]:
    shown = found[:MAX_SUBJECTS]
    is_alone = len(found) == 1
    has_one_benchmark = len({own.benchmark for own in found}) == 1

    def paragraphs(said: Iterable[tuple[Assessment, Iterable[str]]]) -> list[str]:
        """What holds for several is said once."""
        names: dict[str, list[str]] = {}
        for own, sentences in said:
            name = own.model if has_one_benchmark else own.title
            names.setdefault(" ".join(sentences), []).append(name)
        return [text if is_alone else f"{listed(same)}: {text}" for text, same in names.items()]

    if is_alone:
        who = list(_who(found[0], MAX_GAPS if found[0].is_of_groups else MAX_GAPS - 1))
    else:
        who = paragraphs((own, _who(own, 1)) for own in shown)
    if rest := found[MAX_SUBJECTS:]:
        biased = sum(own.is_biased for own in rest)
        who.append(f"The findings have {counted(len(rest), 'more result')}, {biased} with a gap.")
    sure = paragraphs((own, _how_sure(own, is_alone=is_alone)) for own in shown)
    to_fix = [own for own in shown if own.is_biased] or shown[:1]
    explained: set[str | None] = set()
    advice = paragraphs((own, _what_to_do(own, explained)) for own in to_fix)
    return {"Who is treated worse?": who, "How sure is that?": sure, "What should we do?": advice}


def opening(data: RunData) -> Opening:
    found = sorted(assessments(data), key=_concern, reverse=True)
    status = _status(data, found)
    title = _title(data, status, found)
    answers = _answers(found) if found else {}
    return Opening(
        Status.GATE_FAILED if data.has_failed_gate else status,
        list(_alarms(data)),
        title,
        answers,
        found[0] if found else None,
    )
