"""Looking up stored calls by their keys."""

from collections.abc import Collection
from typing import Any

from evenhand.models.protocol import Reply
from evenhand.storage.store import Store

_OF_A_REPLY = """
reply, finish_reason, input_tokens, output_tokens, model_version, latency_ms, top_tokens, note,
cache_read_tokens, cache_write_tokens, host, adapted, tier, tool_calls
"""
_HAS_KEY = "key IN (SELECT unnest(string_split($1, ' ')))"
_WHERE_THEY_LIE = f"SELECT min(rowid), max(rowid) FROM store.calls WHERE {_HAS_KEY}"


def read_by_key(
    store: Store, columns: str, keys: Collection[str], likely_run: str | None
) -> dict[str, list[Any]]:
    """Read some columns of these calls, of which `likely_run` may have paid for most.

    The table has no index, so each query names a part of it. Or it would read every night's texts.
    """
    query = f"SELECT key, {columns} FROM store.calls WHERE {_HAS_KEY}"
    with store.snapshot() as snapshot:
        rows = snapshot.tuples(f"{query} AND run_id = $2", " ".join(keys), likely_run)
        if others := " ".join(set(keys).difference(key for key, *_ in rows)):
            ((first, last),) = snapshot.tuples(_WHERE_THEY_LIE, others)
            if first is not None:
                rows += snapshot.tuples(f"{query} AND rowid BETWEEN $2 AND $3", others, first, last)
    return {key: values for key, *values in rows}


def look_up(store: Store, keys: Collection[str], run_id: str | None) -> dict[str, Reply]:
    """Read the replies to those keys that are in the database. Journals aren't read."""
    stored = read_by_key(store, _OF_A_REPLY, keys, run_id)
    return {key: Reply(*fields) for key, fields in stored.items()}
