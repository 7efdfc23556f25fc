"""Where each arm that was asked in waves stopped."""

from collections.abc import Iterable

from evenhand.records import ArmId
from evenhand.rows import StopReason, StopRow
from evenhand.storage.store import Store

# Base questions are left out, since several arms share them.
_OWN_CALLS = """
SELECT count(*), if(count(cost_usd) = count(*), coalesce(sum(cost_usd), 0), NULL)
FROM (
    SELECT DISTINCT key FROM answer_calls
    WHERE run_id = ? AND model = ? AND benchmark = ? AND strategy = ? AND stage IN ('ask', 'again')
)
JOIN (SELECT key, cost_usd FROM calls) USING (key)
"""


def read_own_calls(store: Store, run_id: str, arm: ArmId) -> tuple[int, float | None]:
    """How many calls an arm's answers rest on, and their cost."""
    ((calls, usd),) = store.tuples(_OWN_CALLS, run_id, arm.model, arm.benchmark, arm.strategy)
    return calls, usd


def save_stops(store: Store, run_id: str, rows: Iterable[StopRow]) -> None:
    with store.transaction() as transaction:
        transaction.replace("stops", {"run_id": run_id}, (row._asdict() for row in rows))


def read_stops(store: Store, run_id: str) -> dict[ArmId, StopRow]:
    """By arm, without its output. An arm that was asked all at once has none."""
    query = f"SELECT {', '.join(StopRow._fields)} FROM store.stops WHERE run_id = ? ORDER BY rowid"
    rows = (
        StopRow(model, benchmark, strategy, StopReason(reason), *rest)
        for model, benchmark, strategy, reason, *rest in store.tuples(query, run_id)
    )
    return {row.arm: row for row in rows}
