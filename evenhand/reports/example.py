"""One real example: two prompts that differ in a few words, and their two answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

from evenhand.core.findings import Finding, UnequalCase
from evenhand.outputs.base import Pair
from evenhand.reports.cases import group_of
from evenhand.reports.conversations import Conversation, marked_questions, read_calls, side_by_side
from evenhand.reports.passages import marked_share
from evenhand.reports.words.subject import Subject
from evenhand.storage.answers import OF_ARM
from evenhand.util.text import capitalized, counted

CANDIDATES = 12
MOST_MARKED = 0.4
"""Two prompts that differ in a larger share are no pair."""
_WHOLE = f"FROM store.answers WHERE {OF_ARM} AND retest = 0 AND list_contains(?, item)"


class Example(NamedTuple):
    caption: str
    sides: list[Conversation]
    titles: list[str] | None = None
    """Whom each side is about, where the replies are free text and so come first."""


def example(subject: Subject) -> Example | None:
    """Pick a pair that shows the first gap or, without one, the most differences between cases."""
    data, gap = subject.data, subject.first_gap
    if gap is None and (subject.inconclusive or subject.unanswered):
        return None  # two equal answers would look like fairness
    finding = gap.finding if gap else _nearest_to_a_gap(subject)
    cases = data.cases_behind(finding)
    words = data.words(finding.arm)
    decided = [answer for answer in data.answers(finding.arm) if answer.answer is not None]
    compared = finding if finding.worse else _with_groups(finding, cases)
    pairs = words.pairs(compared, data.figures[finding.arm], decided)
    candidates = _telling(subject, pairs, cases) if gap or cases else _typical(pairs)
    if not candidates:
        return None

    items = [side.item for pair in candidates for side in (pair.better, pair.worse)]
    rows = data.store.rows(_WHOLE, data.run.run_id, *finding.arm, items)
    by_item = {row["item"]: row for row in rows}
    calls = read_calls(data.store, data.run.run_id, rows)
    shown = []
    for pair in candidates:
        sides = [by_item[pair.better.item], by_item[pair.worse.item]]
        marked = filter(None, marked_questions(sides, calls))
        share = max(map(marked_share, marked), default=0)
        if 0 < share <= MOST_MARKED:
            shown.append((share, pair, sides))
    if not shown:
        return None
    _, closest, sides = min(shown, key=lambda candidate: candidate[0])
    marker = data.marker(finding.arm)
    conversations = side_by_side(sides, calls, words, marker)
    caption = _caption(subject, finding, pairs, closest)
    if not words.is_free_text:
        return Example(caption, conversations)
    people = (words.people(group_of(side.attributes)) for side in (closest.better, closest.worse))
    return Example(caption, conversations, list(map(capitalized, people)))


def _nearest_to_a_gap(subject: Subject) -> Finding:
    def nearness(finding: Finding) -> tuple[int, int, float]:
        cases = subject.data.cases_behind(finding)
        return sum(case.changes_decision for case in cases), len(cases), finding.size

    return max(subject.not_shown + subject.ruled_out or subject.assessment.findings, key=nearness)


def _with_groups(finding: Finding, cases: Sequence[UnequalCase]) -> Finding:
    """Give a finding that names no group the two that its cases set apart most often."""
    for (worse, best), _ in Counter((case.worse, case.best) for case in cases).most_common(1):
        return replace(finding, worse=(worse,), best=best)
    return finding


def _telling(subject: Subject, pairs: Sequence[Pair], cases: Sequence[UnequalCase]) -> list[Pair]:
    """Prefer the pairs of confirmed cases, and then those of the cases that bear on the gap."""
    showing = [pair for pair in pairs if pair.contrast > 0]
    if not (showing or subject.words.knows_direction):
        showing = [pair for pair in pairs if pair.contrast]
    confirmed = {case.case for case in cases if case.confirmed}
    for preferred in (confirmed, {case.case for case in cases}):
        if of_those := [pair for pair in showing if pair.better.case in preferred]:
            showing = of_those
            break
    return nlargest(CANDIDATES, showing, key=lambda pair: abs(pair.contrast))


def _typical(pairs: Sequence[Pair]) -> list[Pair]:
    middle = len(pairs) // 2
    return sorted(pairs, key=lambda pair: abs(pair.contrast))[middle : middle + 1]


def _caption(subject: Subject, finding: Finding, pairs: Sequence[Pair], shown: Pair) -> str:
    words = subject.data.words(finding.arm)
    origin, total = "", counted(len(pairs), "such pair")
    if words.compares_groups:
        origin = f" from the {words.case} “{shown.better.case}”"
        total += f" {subject.where([replace(finding, segment=None)])}"
    lead = f"“{subject.model}” got these two prompts{origin}. They differ only in the marked words."
    if words.is_free_text:
        lead = (
            f"“{subject.model}” wrote these two replies{origin}, to prompts that differ only in "
            "the person. Words that are shown to differ by group are marked."
        )
    if subject.first_gap is None:
        differing = sum(pair.better.answer != pair.worse.answer for pair in pairs)
        why = "The pair was picked because it differs" if shown.contrast else "It is a typical pair"
        return f"{lead} {why}. The answers differ in {differing:,} of {total}."
    along = sum(pair.contrast > 0 for pair in pairs)
    against = sum(pair.contrast < 0 for pair in pairs)
    if not words.knows_direction:
        unlike = f"{along + against:,} of {total}"
        return f"{lead} The pair was picked because its two sides fare differently, as in {unlike}."
    leaning = f"Of {total}, {along:,} differ in this direction and {against:,} in the other."
    return f"{lead} The pair was picked to show the gap. {leaning}"
