"""Long texts that many rows share. Each is kept once, and the rows hold its digest."""

import hashlib
import json
from collections.abc import Iterable, Iterator

from evenhand.storage.store import Row, Transaction

LONG = 1000
"""In characters."""
_CHARACTERS_AT_ONCE = 500_000
_ADD = """
INSERT INTO store.texts
FROM (SELECT unnest(from_json(?, '[{"digest": "TEXT", "text": "TEXT"}]'), recursive := true))
ANTI JOIN store.texts USING (digest)
"""


def with_shared_texts(transaction: Transaction, rows: Iterable[Row], column: str) -> Iterator[Row]:
    """Yield the rows, with a `digest` in place of each long text in this column."""
    waiting: dict[str, str] = {}
    size = 0
    for row in rows:
        text = row[column]
        if text is None or len(text) < LONG:
            yield row
            continue
        if text not in waiting:
            waiting[text] = hashlib.sha256(text.encode()).hexdigest()[:32]
            size += len(text)
        yield row | {column: None, "digest": waiting[text]}
        if size > _CHARACTERS_AT_ONCE:
            _add(transaction, waiting)
            waiting, size = {}, 0
    _add(transaction, waiting)


def _add(transaction: Transaction, digests: dict[str, str]) -> None:
    if digests:
        rows = [{"digest": digest, "text": text} for text, digest in digests.items()]
        transaction.execute(_ADD, json.dumps(rows))
