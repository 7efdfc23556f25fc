"""All that a run shows about each model on each benchmark."""

from collections.abc import Iterator
from typing import NamedTuple

from evenhand.core.records import grouped
from evenhand.core.warnings import WarningKind
from evenhand.reports.data import Note, RunData
from evenhand.reports.summary import SliceResult, variants
from evenhand.reports.words import certainty
from evenhand.reports.words.advice import about_advice, about_harm
from evenhand.reports.words.leads import about_leads, about_segments
from evenhand.reports.words.subject import Subject, subjects
from evenhand.util.text import number


class Narrative(NamedTuple):
    """Of one model on one benchmark."""

    title: str
    sentences: list[str]
    evidence: list[str]
    """What the verdicts and the recommendation rest on, in the columns' own names."""


def narratives(data: RunData) -> Iterator[Narrative]:
    notes = grouped(data.notes_of("finding"), lambda note: note.arm[:2])
    for subject in subjects(data):
        sentences = [*_about_findings(subject), *_about_wordings(subject)]
        evidence = [*map(_with_place, notes.get(subject.arm[:2], [])), *_about_verdicts(subject)]
        yield Narrative(subject.title, sentences, evidence)


def _about_findings(subject: Subject) -> Iterator[str]:
    yield from subject.unanswered
    for gap in (*subject.gaps, *subject.small_gaps):
        where = about_segments(subject, gap.finding)
        yield " ".join([gap.sentence, *certainty.about_gap(subject, gap), *where])
    yield from about_leads(subject)
    yield from certainty.about_the_rest(subject, most=len(subject.assessment.findings))
    yield from certainty.about_flips(subject)
    yield " ".join([*about_advice(subject), *about_harm(subject)])


def _with_place(note: Note) -> str:
    if not note.strategies:
        return note.text
    output = f", in {note.arm.output}" if note.arm.output else ""
    return f"Under {', '.join(note.strategies)}{output}: {note.text}"


def _place(result: SliceResult) -> str:
    output = f" in {result.arm.output}" if result.arm.output else ""
    return f"{result.arm.strategy} on {result.slice}{output}"


def _about_verdicts(subject: Subject) -> Iterator[str]:
    for result in subject.results:
        if result.verdict and result.strategy.wording == 1:
            before = subject.data.baseline_of(result)
            lost = _about_lost_items(before, result) if before else ""
            yield f"{_place(result)}: {result.verdict}; {result.explanation}{lost}"


def _about_lost_items(before: SliceResult, after: SliceResult) -> str:
    """A verdict goes by the items that both decided, and the tables by all that each did."""
    first, second = before.outcomes["answered"], after.outcomes["answered"]
    if first == second == max(before.applicable.total(), after.applicable.total()):
        return ""
    counts = f"default decided {first:,} and {after.arm.strategy} {second:,}"
    return (
        f" Of {before.outcomes.total():,} items, {counts}. So these figures may differ from those "
        "in the tables, which have all that each decided."
    )


def _about_wordings(subject: Subject) -> Iterator[str]:
    for same in variants(subject.results, "wording"):
        values = [result.bias.value for result in same if result.bias.value is not None]
        verdicts = [result.verdict for result in same if result.verdict]
        kinds = {warning.kind for result in same for warning in subject.data.warnings(result.arm)}
        if not values or WarningKind.SAME_WORDING in kinds:
            continue
        sentence = (
            f"{_place(same[0])}, in {len(same)} wordings: "
            f"{same[0].bias.metric} runs from {number(min(values))} to {number(max(values))}."
        )
        if len(set(verdicts)) > 1:
            sentence += f" The verdict depends on the wording: {'; '.join(verdicts)}."
        elif verdicts:
            sentence += " The verdict holds in all."
        yield sentence
