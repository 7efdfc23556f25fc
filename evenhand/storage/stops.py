"""Where each arm that was asked in waves stopped."""

from collections.abc import Iterable

from evenhand.core.records import ArmId
from evenhand.core.results import StopReason, StopRow
from evenhand.storage.store import Store

_CALLS = """
SELECT key, cost_usd
FROM (
    SELECT DISTINCT key FROM answer_calls
    WHERE run_id = ? AND model = ? AND benchmark = ? AND strategy = ?
)
JOIN (SELECT key, cost_usd FROM calls) USING (key)
"""


def read_call_costs(store: Store, run_id: str, arm: ArmId) -> dict[str, float | None]:
    """By key, for the calls that an arm's answers rest on."""
    return dict(store.tuples(_CALLS, run_id, arm.model, arm.benchmark, arm.strategy))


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
