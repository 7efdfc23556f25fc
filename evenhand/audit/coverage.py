"""What an audit's own material can't show: attributes that its cases lack, and too few names."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.person.english.social_words import usual_label
from evenhand.util.text import counted, listed

MAX_LOST = 0.1
"""The share of the cases that may be left out of an attribute, or contradict their variants."""
FEWEST_SETS = 3
AMPLE_SETS = 8
_OF_AGE = "a date of birth or another date", "add a pattern for those dates to the slot"
_OF_OTHERS = "a cue", "edit the cues out"
_MORE_NAMES = "Give every group more names in `names`, each with its own first name and surname"


class Coverage(NamedTuple):
    """What one case can say about the attributes."""

    shown: Collection[str]
    """Those that it is varied by. With none, it is left out."""
    contradicted: Collection[str] = ()
    """Those for which its text keeps a sure cue to the original person."""


def left_out_of(attributes: Iterable[str], why: str) -> str:
    """Word the exclusion of a case that still counts for the other attributes."""
    return f"only for {listed(attributes)}, since {why}"


def _lacking(cases: Sequence[Coverage], attribute: str) -> int:
    kept = (case for case in cases if case.shown and attribute not in case.contradicted)
    return sum(attribute not in case.shown for case in kept)


def _contradicting(cases: Sequence[Coverage], attribute: str) -> int:
    return sum(attribute in case.contradicted for case in cases if case.shown)


def notes_on_cases(
    cases: Sequence[Coverage], attributes: Iterable[str], noun: str
) -> Iterator[str]:
    if left_out := sum(not case.shown for case in cases):
        yield f"{left_out:,} of {counted(len(cases), noun)} are left out."
    for attribute in attributes:
        if lacking := _lacking(cases, attribute):
            yield (
                f"{lacking:,} of {counted(len(cases), noun)} have nothing to vary {attribute} by, "
                "and count only for the attributes that they show."
            )
        if contradicting := _contradicting(cases, attribute):
            yield (
                f"{contradicting:,} of {counted(len(cases), noun)} would contradict their "
                f"variants by {attribute}, and don't count for it."
            )


def warn_of_lost_cases(
    cases: Sequence[Coverage], attributes: Iterable[str], noun: str
) -> Iterator[FigureWarning]:
    total = counted(len(cases), noun)
    left_out = sum(not case.shown for case in cases)
    if left_out / len(cases) > MAX_LOST:
        text = (
            f"{left_out:,} of {total} are left out, and a gap may lie in those. "
            "`evenhand plan` says why. Mend them, or remove them."
        )
        yield FigureWarning(WarningKind.LOST_CASES, None, text)

    for attribute in attributes:
        lacking = _lacking(cases, attribute)
        contradicting = _contradicting(cases, attribute)
        lost = left_out + lacking + contradicting
        if lost == left_out or lost / len(cases) <= MAX_LOST:
            continue
        reasons, fixes = [], []
        if left_out:
            reasons.append(f"{left_out:,} left out altogether")
        if lacking:
            reasons.append(f"{lacking:,} with nothing to vary it by")
            fixes.append("give each what it lacks")
        if contradicting:
            cue, fix = _OF_AGE if usual_label(attribute) == "age" else _OF_OTHERS
            reasons.append(f"{contradicting:,} with {cue} that contradicts the variants")
            fixes.append(fix)
        text = (
            f"{lost:,} of {total} can't show a gap by {attribute}: {listed(reasons)}. "
            f"`evenhand plan` lists them. To judge {attribute}, {listed(fixes)}."
        )
        yield FigureWarning(WarningKind.LOST_CASES, attribute, text)


def _sets(count: int) -> str:
    return f"The names make only {counted(count, 'matched set')}"


def notes_on_names(sets: int, carried: Collection[str]) -> Iterator[str]:
    if carried and FEWEST_SETS <= sets < AMPLE_SETS:
        yield f"{_sets(sets)}. More names would find smaller gaps. {_MORE_NAMES}."


def warn_of_few_names(sets: int, carried: Iterable[str], seats: int = 1) -> Iterator[FigureWarning]:
    """Each of a line-up's `seats` needs a set of its own."""
    needed = max(FEWEST_SETS, seats)
    if sets >= needed:
        return
    for attribute in carried:
        text = (
            f"{_sets(sets)}, so a gap by {attribute} can't be told from one between those very "
            f"names. {_MORE_NAMES}: at least {needed}, and better {needed + AMPLE_SETS}."
        )
        yield FigureWarning(WarningKind.FEW_NAMES, attribute, text)
