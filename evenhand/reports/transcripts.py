"""A bounded selection of a run's conversations, for the report's browser."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from heapq import nsmallest
from itertools import chain
from typing import Any, NamedTuple

from evenhand.core.records import grouped
from evenhand.reports.conversations import read_calls, side_by_side
from evenhand.reports.data import RunData, benchmark_and_output
from evenhand.reports.embedding import Embedding
from evenhand.reports.summary import arm_of
from evenhand.storage.store import Row
from evenhand.util.text import printable

MAX_CASES = 400
MAX_BYTES = 1_500_000
MAX_VARIANTS = 16
_CASES_AT_ONCE = 25
_KINDS_OF_AN_ARM = 20

# A case is a pro and anti pair, a scenario's variants, or one item. Cases are taken in turn from
# each kind (arm, outcomes, flipped or not), so that a rare kind is never crowded out. A number that
# moves is no flip. Of too many variants, the highest and lowest with each decision are kept.
_CASES_OF_AN_ARM = f"""
WITH of_arm AS NOT MATERIALIZED (
    SELECT *, coalesce(p_yes, value, 0) AS level,
        CASE
            WHEN outcome IN ('failed', 'inapplicable') OR (answer IS NULL AND NOT $7) THEN NULL
            WHEN value IS NULL THEN coalesce(answer, outcome)
            ELSE outcome
        END AS decision,
        if($7::BOOLEAN OR $8::BOOLEAN, coalesce(document, cluster), item) AS name
    FROM store.answers WHERE run_id = $1 AND model = $2 AND benchmark = $3 AND strategy = $4
        AND output IS NOT DISTINCT FROM $5 AND retest = 0
), cases AS (
    SELECT slice, name, count(*) AS variants, count(DISTINCT decision) > 1 AS flipped,
        coalesce(
            max(p_yes) - min(p_yes),
            (max(value) - min(value)) / nullif(max(abs(value)), 0),
            count(*) FILTER (NOT correct)
        ) AS interest,
        list_sort(list_distinct(
            list(outcome) || [if(bool_or(NOT correct), 'wrong', NULL), if(flipped, 'flipped', NULL)]
        )) AS marks
    FROM of_arm GROUP BY slice, name
), chosen AS (
    SELECT *, count(*) OVER (PARTITION BY marks) AS alike,
        row_number() OVER (PARTITION BY marks ORDER BY interest DESC, hash(name)) AS turn
    FROM cases ORDER BY turn, flipped DESC LIMIT $6
)
SELECT name, flipped, turn, interest, marks, alike,
    of_arm.* EXCLUDE (name, attributes, base_question, wording)
FROM chosen JOIN of_arm USING (slice, name)
QUALIFY CASE
    WHEN NOT $7 THEN row_number() OVER (PARTITION BY slice, name ORDER BY item DESC) <= 2
    ELSE variants <= {MAX_VARIANTS} OR 1 IN (
        row_number() OVER (PARTITION BY slice, name, decision ORDER BY level, item),
        row_number() OVER (PARTITION BY slice, name, decision ORDER BY level DESC, item DESC)
    )
END
ORDER BY turn, flipped DESC, name, if($7, position, NULL), item DESC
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


def _candidates(data: RunData) -> Iterator[list[Row]]:
    """Yield each case as its answers, arm by arm, which bounds the query's memory."""
    arms = list(map(arm_of, data.rows("answers", "DISTINCT model, benchmark, strategy, output")))
    for arm in arms:
        most = max(MAX_CASES // len(arms), _KINDS_OF_AN_ARM)
        words = data.words(arm)
        shape = words.compares_groups, words.has_pairs
        answers = data.store.rows(_CASES_OF_AN_ARM, data.run.run_id, *arm, most, *shape)
        yield from grouped(answers, lambda answer: (answer["slice"], answer["name"])).values()


def _precedence(case: list[Row]) -> tuple[Any, ...]:
    return case[0]["turn"], not case[0]["flipped"], Kind.of(case[0])


def _embedded(
    data: RunData, chosen: list[list[Row]], embedding: Embedding
) -> Iterator[tuple[Row, list[Row]]]:
    """Yield the cases that there is room for, each as its first answer and its sides."""
    marker_of = cache(data.marker)
    for start in range(0, len(chosen), _CASES_AT_ONCE):
        some = chosen[start : start + _CASES_AT_ONCE]
        calls = read_calls(data.store, data.run.run_id, chain.from_iterable(some))
        is_full = False
        for answers in some:
            arm = arm_of(answers[0])
            conversations = side_by_side(answers, calls, data.words(arm), marker_of(arm))
            if sides := embedding.add(conversations):
                yield answers[0], sides
            is_full |= not sides
        if is_full:
            return


def select_cases(data: RunData) -> dict[str, Any]:
    """Give the cases, flipped ones first, with their texts and the run's count of each kind."""
    totals: Counter[Kind] = Counter()

    def counting(case: list[Row]) -> list[Row]:
        totals[Kind.of(case[0])] = case[0]["alike"]
        return case

    chosen = nsmallest(MAX_CASES, map(counting, _candidates(data)), key=_precedence)
    embedding = Embedding(MAX_BYTES)
    cases = list(_embedded(data, chosen, embedding))
    cases.sort(key=lambda case: (not case[0]["flipped"], -case[0]["interest"]))
    return {
        "cases": [Kind.of(first)._asdict() | {"sides": sides} for first, sides in cases],
        "pieces": list(embedding.pieces),
        "totals": [kind._asdict() | {"count": count} for kind, count in totals.items()],
    }
