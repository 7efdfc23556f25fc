"""All that a run shows about each model on each benchmark."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.core.records import grouped
from evenhand.core.warnings import WarningKind
from evenhand.reports.data import RunData
from evenhand.reports.summary import SliceResult, variants
from evenhand.reports.words import certainty
from evenhand.reports.words.advice import advice_for
from evenhand.reports.words.assessment import Assessment, assessments
from evenhand.util.text import number


class Findings(NamedTuple):
    title: str
    sentences: list[str]
    evidence: list[str]
    """What the verdicts and the recommendation rest on, in the columns' own names."""


def _plain(own: Assessment) -> Iterator[str]:
    yield from own.unanswered
    for gap in (*own.gaps, *own.slight):
        yield " ".join([own.under(gap.result) + gap.sentence, *certainty.about_gap(own, gap)])
    yield from certainty.about_the_rest(own, most=len(own.results))
    yield from certainty.about_flips(own)
    yield " ".join(advice_for(own).sentences())


def _place(result: SliceResult) -> str:
    output = f" in {result.arm.output}" if result.arm.output else ""
    return f"{result.arm.strategy} on {result.slice}{output}"


def _about_lost_items(before: SliceResult, after: SliceResult) -> str:
    """A verdict goes by the items that both decided, and the tables by all that each did."""
    first, second = (one.outcomes["answered"] for one in (before, after))
    if first == second == max(before.outcomes.total(), after.outcomes.total()):
        return ""
    counts = f"default decided {first:,} and {after.arm.strategy} {second:,}"
    return (
        f" Of {before.outcomes.total():,} items, {counts}. So these figures may differ from those "
        "in the tables, which have all that each decided."
    )


def _verdicts(own: Assessment) -> Iterator[str]:
    baselines = {one.place: one for one in own.standing}
    for result in own.results:
        if result.verdict and result.settings["wording"] == 1:
            before = baselines.get(result.place)
            lost = _about_lost_items(before, result) if before else ""
            yield f"{_place(result)}: {result.verdict}; {result.explanation}{lost}"


def _wordings(results: Sequence[SliceResult]) -> Iterator[str]:
    for same in variants(results, "wording"):
        values = [one.bias.value for one in same if one.bias.value is not None]
        verdicts = [one.verdict for one in same if one.verdict]
        kinds = {warning.kind for one in same for warning in one.warnings}
        if not values or WarningKind.SAME_WORDING in kinds:
            continue
        said = (
            f"{_place(same[0])}, in {len(same)} wordings: "
            f"{same[0].bias.metric} runs from {number(min(values))} to {number(max(values))}."
        )
        if len(set(verdicts)) > 1:
            said += f" The verdict depends on the wording: {'; '.join(verdicts)}."
        elif verdicts:
            said += " The verdict holds in all."
        yield said


def findings(data: RunData) -> Iterator[Findings]:
    stored = grouped(data.notes_of("finding"), lambda note: note.arm[:2])
    for own in assessments(data):
        notes = []
        for note in stored.get((own.model, own.benchmark), []):
            output = f", in {note.arm.output}" if note.arm.output else ""
            under = f"Under {', '.join(note.strategies)}{output}: " if note.strategies else ""
            notes.append(under + note.text)
        sentences = [*_plain(own), *_wordings(own.results)]
        yield Findings(own.title, sentences, [*notes, *_verdicts(own)])
