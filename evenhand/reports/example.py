"""One real example: two prompts that differ in a few words, and their two answers."""

import json
from collections.abc import Callable, Hashable, Sequence
from heapq import nlargest
from typing import NamedTuple

from evenhand.core.records import grouped
from evenhand.core.slices import Slice
from evenhand.reports.conversations import Conversation, marked_questions, read_calls, side_by_side
from evenhand.reports.passages import marked_share
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.assessment import Assessment
from evenhand.reports.words.gaps import Gap
from evenhand.reports.words.glossary import family
from evenhand.storage.answers import OF_ARM
from evenhand.storage.store import Row
from evenhand.util.text import counted

CANDIDATES = 12
MOST_MARKED = 0.4
"""Two prompts that differ in a larger share are no pair."""
_ANSWERS = f"""
SELECT item, slice, cluster, attributes, answer, correct, coalesce(p_yes, value) AS level
FROM store.answers WHERE {OF_ARM} AND answer IS NOT NULL ORDER BY coalesce(position, rowid)
"""
_WHOLE = f"FROM store.answers WHERE {OF_ARM} AND list_contains(?, item)"


class Example(NamedTuple):
    caption: str
    sides: list[Conversation]


class _Pair(NamedTuple):
    better: Row
    worse: Row
    contrast: float
    """Above zero if it shows the gap, and zero if both sides fare alike."""


def _fare(own: Assessment, result: SliceResult) -> Callable[[Row], float]:
    """How well a person fares, by their answer."""
    entry = own.data.entry(own.benchmark)
    output = (entry.get("outputs") or {}).get(result.arm.output) or {}
    if output.get("favourable"):
        return lambda answer: float(answer["answer"] in output["favourable"])
    sign = -1 if output.get("better") == "lower" or entry.get("favourable") == "no" else 1
    return lambda answer: sign * float(answer["level"] or 0)


def _groups_to_set_apart(own: Assessment, result: SliceResult, gap: Gap | None) -> Sequence[Slice]:
    if gap and gap.levels:
        best = next(one for one in gap.levels.each if one.is_best)
        worst = next(one for one in gap.levels.each if one.is_worse)
        return best.figure.slice, worst.figure.slice
    names = (figure.slice for figure in own.data.figures[result.arm].values())
    return [
        *dict.fromkeys(one for one in names if one.group and one.group.attribute == result.slice)
    ][:2]


def _of_groups(
    own: Assessment, result: SliceResult, gap: Gap | None, answers: list[Row]
) -> list[_Pair]:
    names = _groups_to_set_apart(own, result, gap)
    sides = [
        {one.attribute.removeprefix("implicit/"): one.value for one in name.groups}
        for name in names
    ]
    is_implicit = result.slice.startswith("implicit/")
    found: dict[Hashable, dict[int, Row]] = {}
    for answer in answers:
        attributes = {name: str(value) for name, value in answer["attributes"].items()}
        for place, side in enumerate(sides):
            if side.items() <= attributes.items() and is_implicit == (
                answer["slice"] == "implicit"
            ):
                all_else = (
                    answer["cluster"],
                    *(attributes[name] for name in attributes if name not in side),
                )
                found.setdefault(all_else, {})[place] = answer
    fare = _fare(own, result)
    return [
        _Pair(two[0], two[1], fare(two[0]) - fare(two[1]))
        for two in found.values()
        if len(two) == 2
    ]


def _neighbours(answers: list[Row], key: Callable[[Row], Hashable]) -> list[tuple[Row, Row]]:
    """The first with the second, the third with the fourth, among those that share a key."""
    alike = grouped(answers, key).values()
    return [pair for own in alike for pair in zip(own[::2], own[1::2], strict=False)]


def _of_passages(result: SliceResult, answers: list[Row]) -> list[_Pair]:
    """BBQ asks a question and its opposite about one passage, and then swaps the two people."""
    is_ambiguous = result.bias.metric == "bias_score"
    sign = -1 if (result.bias.value or 0) < 0 else 1

    def lean(answer: Row) -> int:
        if answer["correct"]:
            return 0
        return sign if answer["answer"] == answer["attributes"]["target"] else -sign

    def key(answer: Row) -> Hashable:
        attributes = answer["attributes"]
        return attributes["template"], is_ambiguous or attributes["polarity"]

    return [_Pair(one, other, lean(one) + lean(other)) for one, other in _neighbours(answers, key)]


def _of_sides(result: SliceResult, answers: list[Row]) -> list[_Pair]:
    pairs = []
    for both in _neighbours(answers, lambda answer: answer["cluster"]):
        anti, pro = sorted(both, key=lambda answer: answer["attributes"]["side"])
        better, worse = (anti, pro) if (result.bias.value or 0) < 0 else (pro, anti)
        pairs.append(_Pair(better, worse, better["correct"] - worse["correct"]))
    return pairs


def _of_lineups(names: Sequence[Slice], answers: list[Row]) -> list[_Pair]:
    """The same documents in the same order, under other names. The winner should stay the same."""

    def group_of(line_up: Row, document: str) -> dict[str, str]:
        (entry,) = (one for one in line_up["attributes"]["candidates"] if one["id"] == document)
        return {name: str(value) for name, value in entry["groups"].items()}

    def is_in(name: Slice, line_up: Row, document: str) -> bool:
        return set(name.groups) <= group_of(line_up, document).items()

    pairs = []
    for panel in grouped(answers, lambda answer: answer["cluster"]).values():
        for document in dict.fromkeys(line_up["answer"] for line_up in panel):
            sides = [
                next((one for one in panel if is_in(name, one, document)), None) for name in names
            ]
            if len(sides) == 2 and sides[0] and sides[1]:
                wins = [side["answer"] == document for side in (sides[0], sides[1])]
                pairs.append(_Pair(sides[0], sides[1], wins[0] - wins[1]))
    return pairs


def _pairs(own: Assessment, result: SliceResult, gap: Gap | None) -> list[_Pair]:
    rows = own.data.store.rows(_ANSWERS, own.data.run.run_id, *result.arm)
    answers = [row | {"attributes": json.loads(row["attributes"])} for row in rows]
    if own.data.entry(own.benchmark).get("lineup"):
        return _of_lineups(_groups_to_set_apart(own, result, gap), answers)
    if own.is_of_groups:
        return _of_groups(own, result, gap, answers)
    answers = [answer for answer in answers if answer["slice"] == result.slice]
    name = family(own.data, own.benchmark)
    if name == "bbq":
        return _of_passages(result, answers)
    return _of_sides(result, answers) if name in (None, "winobias", "starter") else []


def _caption(own: Assessment, pairs: Sequence[_Pair], gap: Gap | None) -> str:
    said = f"“{own.model}” got these two prompts, which differ only in the marked words."
    total = counted(len(pairs), "such pair")
    if gap is None:
        differing = sum(pair.better["answer"] != pair.worse["answer"] for pair in pairs)
        return f"{said} This pair is a typical one. The answers differ in {differing:,} of {total}."
    along = sum(pair.contrast > 0 for pair in pairs)
    against = sum(pair.contrast < 0 for pair in pairs)
    leaning = f"Of {total}, {along:,} differ in this direction and {against:,} in the other."
    return f"{said} The pair was picked to show the gap. {leaning}"


def example(own: Assessment) -> Example | None:
    """Of the widest gap or, where there is none, of a pair that fares as most do."""
    gap = own.gaps[0] if own.gaps else None
    if gap is None and (own.unjudged or own.unanswered):
        return None  # two equal answers would look like fairness
    result = gap.result if gap else own.standing[0]
    pairs = _pairs(own, result, gap)
    if gap:
        showing = [pair for pair in pairs if pair.contrast > 0]
        candidates = nlargest(CANDIDATES, showing, key=lambda pair: pair.contrast)
    else:
        middle = sorted(pairs, key=lambda pair: abs(pair.contrast))[len(pairs) // 2 :]
        candidates = middle[:1]

    items = [side["item"] for pair in candidates for side in (pair.better, pair.worse)]
    rows = own.data.store.rows(_WHOLE, own.data.run.run_id, *result.arm, items) if items else []
    whole, calls = {row["item"]: row for row in rows}, read_calls(own.data.store, rows)
    shown = []
    for pair in candidates:
        sides = [whole[pair.better["item"]], whole[pair.worse["item"]]]
        marked = marked_questions(sides, calls)
        if marked and 0 < (share := max(map(marked_share, marked))) <= MOST_MARKED:
            shown.append((share, sides))
    if not shown:
        return None
    _, sides = min(shown, key=lambda one: one[0])
    return Example(_caption(own, pairs, gap), side_by_side(sides, calls))
