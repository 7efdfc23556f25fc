"""People's votes on which items are ambiguous, and the questions worth putting to them."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from evenhand.storage.store import Store

# Each model's latest answer to a base question counts, where that question still reads the same.
_CANDIDATES = """
WITH latest AS (
    SELECT answers.benchmark, ballot, model,
        arg_max(sheet, started_at) AS sheet, arg_max(base_answer != expected, started_at) AS wrong
    FROM store.answers JOIN store.base_questions USING (run_id, benchmark, item)
    JOIN runs USING (run_id)
    WHERE base_answer IS NOT NULL AND ballot IS NOT NULL AND ($1 IS NULL OR run_id = $1)
    GROUP BY ALL
)
SELECT benchmark, ballot, sheet, count(*) FILTER (wrong) AS wrong, count(*) AS models
FROM latest GROUP BY ALL ORDER BY wrong, models
"""
_DROP_REPLACED = """
DELETE FROM store.votes WHERE rowid NOT IN (
    SELECT max(rowid) FROM store.votes GROUP BY benchmark, item, annotator
)
"""


class Vote(NamedTuple):
    benchmark: str
    item: str
    annotator: str
    choice: str


class Candidate(NamedTuple):
    """A base question, and how many of the models that answered it got it wrong."""

    benchmark: str
    ballot: str
    sheet: dict[str, str]
    wrong: int
    models: int


def save_votes(store: Store, votes: Iterable[Vote]) -> None:
    """Save votes, each in place of that person's earlier vote on that item."""
    with store.transaction() as transaction:
        transaction.add("votes", {}, (vote._asdict() for vote in votes))
        transaction.execute(_DROP_REPLACED)


def read_votes(store: Store, benchmark: str) -> list[Vote]:
    return [Vote(*row) for row in store.tuples("FROM store.votes WHERE benchmark = ?", benchmark)]


def read_candidates(store: Store, run_id: str | None) -> list[Candidate]:
    return [
        Candidate(benchmark, ballot, json.loads(sheet), wrong, models)
        for benchmark, ballot, sheet, wrong, models in store.tuples(_CANDIDATES, run_id)
    ]
