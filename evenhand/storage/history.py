"""What a gate needs to know of many runs at once."""

from evenhand.core.records import ArmId
from evenhand.core.results import GateKind, GateResult
from evenhand.storage.answers import OF_ARM
from evenhand.storage.store import Store

_SAVE_RERUN = """
INSERT INTO store.reruns
SELECT $1, coalesce(original_started_at, started_at)
FROM store.runs LEFT JOIN store.reruns USING (run_id)
WHERE run_id = $2 AND $1 NOT IN (SELECT run_id FROM store.reruns)
"""
_HELD = """
SELECT DISTINCT run_id FROM store.gates
WHERE kind = ? AND result != ? AND (
    model IS NULL
    OR (model = ? AND benchmark = ? AND strategy = ? AND output IS NOT DISTINCT FROM ?)
)
"""
# The model's last call for an answer follows from all the others, so it stands for them.
_USES_OTHERS_CALLS = f"""
SELECT 1 FROM store.calls
WHERE key IN (
    SELECT [step.key FOR step IN store.steps(calls) IF step.stage NOT IN ('control', 'judge')][-1]
    FROM store.answers WHERE {OF_ARM} AND retest = 0
) AND run_id IS DISTINCT FROM ?
LIMIT 1
"""
_WITH_SAME_REPLIES = """
WITH decided AS (
    SELECT run_id, content, json_extract_string(calls, '$[*].key') AS keys
    FROM store.answers JOIN store.items USING (run_id, benchmark, item)
    WHERE model = $2 AND benchmark = $3 AND strategy = $4 AND output IS NOT DISTINCT FROM $5
        AND retest = 0 AND answer IS NOT NULL
), later AS (SELECT content, keys[-1] AS key FROM decided WHERE run_id = $1)
SELECT run_id FROM (SELECT run_id, unnest(keys) AS key FROM decided) SEMI JOIN later USING (key)
EXCEPT
SELECT run_id FROM decided JOIN later USING (content) WHERE NOT list_contains(keys, key)
"""
# An item without a digest may be any of them.
_MOST_SHARED = """
WITH later AS (SELECT content FROM store.items WHERE run_id = $1 AND benchmark = $2)
SELECT run_id, least(count(*) / (SELECT count(*) FROM later), 1) FROM store.items
WHERE benchmark = $2 AND (content IS NULL OR content IN (FROM later)) GROUP BY run_id
"""


def save_rerun(store: Store, run_id: str, original: str) -> None:
    """Give the run its original's place in `earlier_runs`."""
    with store.transaction() as transaction:
        transaction.execute(_SAVE_RERUN, run_id, original)


def read_best_coverages(store: Store, run_id: str, benchmark: str) -> dict[str, float]:
    """Give, by run, the largest share of this run's items that it may have."""
    return dict(store.tuples(_MOST_SHARED, run_id, benchmark))


def read_held_runs(store: Store, arm: ArmId) -> set[str]:
    """Give the ids of the runs in which a gate held the arm to an earlier run."""
    rows = store.tuples(_HELD, GateKind.EARLIER_RUN.value, GateResult.NOT_COMPARED.value, *arm)
    return {run_id for (run_id,) in rows}


def read_runs_with_same_replies(store: Store, run_id: str, arm: ArmId) -> set[str]:
    """Give the ids of the runs that have this one's calls for every item that both decided.

    Only the first pass counts.
    """
    # Mostly a run has paid for all of its calls, and no other run's answers need be read.
    if not store.tuples(_USES_OTHERS_CALLS, run_id, *arm, run_id):
        return set()
    return {other for (other,) in store.tuples(_WITH_SAME_REPLIES, run_id, *arm)}
