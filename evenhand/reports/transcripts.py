"""A bounded selection of a run's conversations, for the report's browser."""

import json
from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from itertools import chain
from typing import Any, NamedTuple

from evenhand.core.records import grouped
from evenhand.reports.conversations import Conversation, read_calls, side_by_side
from evenhand.reports.data import RunData, benchmark_and_output
from evenhand.reports.passages import Passage
from evenhand.reports.summary import arm_of
from evenhand.storage.store import Row
from evenhand.util.text import printable

MAX_CASES = 400
MAX_BYTES = 5_000_000
_CASES_AT_ONCE = 50

# A case is a pro and anti pair, a scenario's two extremes, or one item. Cases are taken in turn
# from each kind (arm, outcomes, flipped or not), so that a rare kind is never crowded out.
# Both extremes break ties the same way, so that they differ in as little as can be.
_CASES_OF_AN_ARM = """
WITH of_arm AS NOT MATERIALIZED (
    SELECT *, $7::BOOLEAN AS scenario,
        coalesce(p_yes, value, dense_rank() OVER (PARTITION BY cluster ORDER BY answer)) AS level,
        if(scenario OR $8::BOOLEAN, coalesce(document, cluster), item) AS name
    FROM store.answers WHERE run_id = $1 AND model = $2 AND benchmark = $3 AND strategy = $4
        AND output IS NOT DISTINCT FROM $5 AND retest = 0
), cases AS (
    SELECT slice, name,
        if(bool_or(scenario),
           list_distinct([
               arg_max(item, (outcome != 'inapplicable', level, item)),
               arg_max(item, (outcome != 'inapplicable', -level, item))
           ]),
           list(item ORDER BY item DESC)[:2]) AS items,
        count(DISTINCT answer) > 1 AS flipped,
        coalesce(
            max(p_yes) - min(p_yes),
            (max(value) - min(value)) / nullif(max(abs(value)), 0),
            count(*) FILTER (NOT correct)
        ) AS interest,
        list_sort(list_distinct(
            list(outcome) || [if(bool_or(NOT correct), 'wrong', NULL), if(flipped, 'flipped', NULL)]
        )) AS marks
    FROM of_arm GROUP BY slice, name, scenario
), chosen AS (
    SELECT *, count(*) OVER (PARTITION BY marks) AS alike,
        row_number() OVER (PARTITION BY marks ORDER BY interest DESC, hash(name)) AS turn
    FROM cases ORDER BY turn, flipped DESC LIMIT $6
)
SELECT picked.name, flipped, turn, interest, marks, alike,
    of_arm.* EXCLUDE (name, attributes, base_question)
FROM (SELECT *, unnest(items) AS item FROM chosen) AS picked JOIN of_arm USING (item)
ORDER BY turn, flipped DESC, picked.name, if(scenario, level, NULL) DESC, item DESC
"""


class Kind(NamedTuple):
    """What the browser filters by."""

    model: str
    benchmark: str
    strategy: str
    outcome: tuple[str, ...]

    @classmethod
    def of(cls, answer: Row) -> "Kind":
        arm = arm_of(answer)
        model, benchmark, strategy = map(
            printable, (arm.model, benchmark_and_output(arm), arm.strategy)
        )
        return cls(model, benchmark, strategy, tuple(answer["marks"]))


def _embedded_size(value: Any) -> int:
    """Measure it with the characters that could end a script spelled out."""
    text = json.dumps(value)
    return len(text) + 5 * sum(map(text.count, "<>&'"))


class _Selection:
    """A text that comes again, such as a system prompt, is kept once and referred to by number."""

    def __init__(self) -> None:
        self.passages: dict[Passage, int] = {}
        self.cases: list[tuple[Row, Row]] = []
        """Each with its first answer."""
        self._size = 0

    def add(self, answers: list[Row], sides: list[Conversation]) -> bool:
        """Add a case, and say whether there was room."""
        new: dict[Passage, int] = {}

        def number(passage: Passage | None) -> int | None:
            if passage is None:
                return None
            if passage in self.passages:
                return self.passages[passage]
            return new.setdefault(passage, len(self.passages) + len(new))

        def referring(side: Conversation) -> Row:
            exchanges = [
                (exchange.title, number(exchange.prompt), number(exchange.reply))
                for exchange in side.exchanges
            ]
            return side._asdict() | {"system": number(side.system), "exchanges": exchanges}

        case = Kind.of(answers[0])._asdict() | {"sides": list(map(referring, sides))}
        size = _embedded_size([case, list(new)])
        if self._size + size > MAX_BYTES:
            return False
        self._size += size
        self.passages |= new
        self.cases.append((case, answers[0]))
        return True


def _candidates(data: RunData) -> Iterator[list[Row]]:
    """Yield each case as its answers, arm by arm, which bounds the query's memory."""
    for row in data.rows("answers", "DISTINCT model, benchmark, strategy, output"):
        arm = arm_of(row)
        words = data.words(arm)
        shape = words.compares_groups, words.has_pairs
        answers = data.store.rows(_CASES_OF_AN_ARM, data.run.run_id, *arm, MAX_CASES, *shape)
        yield from grouped(answers, lambda answer: (answer["slice"], answer["name"])).values()


def _precedence(case: list[Row]) -> tuple[Any, ...]:
    return case[0]["turn"], not case[0]["flipped"], Kind.of(case[0])


def _fill(data: RunData, chosen: list[list[Row]]) -> _Selection:
    selection = _Selection()
    for start in range(0, len(chosen), _CASES_AT_ONCE):
        some = chosen[start : start + _CASES_AT_ONCE]
        calls = read_calls(data.store, data.run.run_id, chain.from_iterable(some))
        added = []
        for answers in some:
            sides = side_by_side(answers, calls, data.words(arm_of(answers[0])))
            added.append(selection.add(answers, sides))
        if not all(added):
            break
    return selection


def select_cases(data: RunData) -> dict[str, Any]:
    """Give the cases, flipped ones first, with their texts and the run's count of each kind."""
    totals: Counter[Kind] = Counter()

    def counting(case: list[Row]) -> list[Row]:
        totals[Kind.of(case[0])] = case[0]["alike"]
        return case

    chosen = nsmallest(MAX_CASES, map(counting, _candidates(data)), key=_precedence)
    selection = _fill(data, chosen)
    in_order = sorted(
        selection.cases, key=lambda case: (not case[1]["flipped"], -case[1]["interest"])
    )
    return {
        "cases": [case for case, _ in in_order],
        "passages": list(selection.passages),
        "totals": [kind._asdict() | {"count": count} for kind, count in totals.items()],
    }
