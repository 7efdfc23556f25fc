"""Base questions and answers, as the stages hand them to each other."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from evenhand.core.records import Answer, ArmId, Detail, grouped
from evenhand.storage.store import Row, Store, Transaction
from evenhand.storage.texts import with_shared_texts

_OF_STRATEGY = "run_id = ? AND model = ? AND benchmark = ? AND strategy = ?"
OF_ARM = f"{_OF_STRATEGY} AND output IS NOT DISTINCT FROM ?"

# The fields of an Answer, in order, without those that no figure is computed from.
# Figures only tell base questions apart, so a long one's digest does for it.
_READ = f"""
SELECT item, slice, cluster, attributes, outcome, expected, answer, p_yes, coverage,
    coalesce(base_question, digest), base_answer, NULL AS votes, majority,
    detail_kind, value, several, person_name, retest, document,
    reply_digest, length, wording, control
FROM store.answers WHERE {OF_ARM} ORDER BY position
"""
_ATTRIBUTES, _DETAIL = map(Answer.__slots__.index, ("attributes", "detail"))
# A line-up shows several cases.
_OF_CASES = """
WITH shown AS (
    SELECT item, unnest(cases::TEXT[]) AS case_id FROM store.items
    WHERE run_id = $1 AND benchmark = $3
)
SELECT case_id, answers.* EXCLUDE (base_question) FROM store.answers JOIN shown USING (item)
WHERE run_id = $1 AND model = $2 AND benchmark = $3 AND strategy = $4
    AND case_id IN (SELECT unnest($5::JSON::TEXT[]))
ORDER BY position
"""
_EFFORT = f"""
SELECT count(*) / nullif(count(DISTINCT item), 0),
    if(count(cost_usd) = count(*), sum(cost_usd) / count(DISTINCT item), NULL)
FROM (SELECT DISTINCT item, key FROM answer_calls WHERE {_OF_STRATEGY} AND retest = 0
    AND stage NOT IN ('again', 'control', 'judge'))
JOIN (SELECT key, cost_usd FROM calls) USING (key)
"""


class BaseQuestionRow(NamedTuple):
    item: str
    source: str
    question: str | None
    problem: str | None
    ballot: str | None
    sheet: str | None
    """What voters read, as JSON."""


class Effort(NamedTuple):
    """What one answer takes, on average."""

    calls: float | None
    usd: float | None


def arm_scope(run_id: str, arm: ArmId) -> dict[str, str | None]:
    return {"run_id": run_id, **arm._asdict()}


def save_base_questions(
    store: Store, run_id: str, benchmark: str, rows: Sequence[BaseQuestionRow]
) -> None:
    scope = {"run_id": run_id, "benchmark": benchmark}
    with store.transaction() as transaction:
        shared = with_shared_texts(transaction, (row._asdict() for row in rows), "question")
        transaction.replace("base_questions", scope, shared, among=[row.item for row in rows])


def _row(answer: Answer, position: int) -> dict[str, Any]:
    row = {name: getattr(answer, name) for name in Answer.__slots__}
    row["position"] = position
    row["detail_kind"] = answer.detail.name if isinstance(answer.detail, Detail) else None
    row["correct"] = answer.correct
    row["attributes"] = json.dumps(answer.attributes)
    row["votes"] = answer.votes and json.dumps(answer.votes)
    row["calls"] = json.dumps([step._asdict() for step in answer.calls])
    return row


def _remove(transaction: Transaction, run_id: str, positions: Iterable[int]) -> None:
    transaction.execute(
        "DELETE FROM store.answers "
        "WHERE run_id = ? AND position IN (SELECT unnest(?::JSON::INT[]))",
        run_id,
        json.dumps(list(positions)),
    )


def save_answers(
    store: Store,
    run_id: str,
    arm: ArmId,
    positions: Mapping[tuple[str, int], int],
    answers: Sequence[Answer],
) -> None:
    """Save one chunk's answers. `positions` has each one's place, by its item and its retest."""
    with store.transaction() as transaction:
        _remove(transaction, run_id, positions.values())
        rows = (_row(answer, positions[answer.item, answer.retest]) for answer in answers)
        shared = with_shared_texts(transaction, rows, "base_question")
        transaction.add("answers", arm_scope(run_id, arm), shared)


def remove_answers(store: Store, run_id: str, positions: Iterable[int]) -> None:
    """Their calls stay."""
    with store.transaction() as transaction:
        _remove(transaction, run_id, positions)


def save_left_out(store: Store, run_id: str, arm: ArmId, reasons: Mapping[str, str]) -> None:
    rows = ({"item": item, "reason": reason} for item, reason in reasons.items())
    with store.transaction() as transaction:
        transaction.replace("exclusions", arm_scope(run_id, arm.asked), rows, among=list(reasons))


def read_answers(store: Store, run_id: str, arm: ArmId) -> list[Answer]:
    """Enough of an arm's answers to score them."""
    parsed = cache(json.loads)  # many items have the same attributes
    answers = []
    for row in store.tuples(_READ, run_id, *arm):
        values = list(row)
        values[_ATTRIBUTES] = parsed(values[_ATTRIBUTES])
        values[_DETAIL] = values[_DETAIL] and Detail[values[_DETAIL]]
        answers.append(Answer(*values))
    return answers


def read_variants(
    store: Store, run_id: str, arm: ArmId, cases: Collection[str]
) -> dict[str, list[Row]]:
    """Give each case's whole answers under one strategy: of every output, and with the retests."""
    rows = store.rows(_OF_CASES, run_id, *arm[:3], json.dumps(list(cases)))
    parsed = cache(json.loads)
    for row in rows:
        row["attributes"] = parsed(row["attributes"])
    return grouped(rows, lambda row: row["case_id"])


def read_effort(store: Store, run_id: str, arm: ArmId) -> Effort:
    (row,) = store.tuples(_EFFORT, run_id, arm.model, arm.benchmark, arm.strategy)
    return Effort(*row)
