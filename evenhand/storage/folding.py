"""Moving a journal's lines into the store. A line that won't go in is set aside, and named."""

import glob
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import duckdb

from evenhand.core.errors import StoreError
from evenhand.storage.database import connect
from evenhand.util.text import storable_json
from evenhand.util.workspace import Workspace

MAX_LINE_BYTES = 100_000_000
# A run's regular fold and its last one may name the same files.
_FOLDING = Lock()
_log = logging.getLogger("evenhand")
# Released journals must stay readable: columns may be added here, never renamed or retyped.
_FOLD = """
INSERT INTO store.calls BY NAME
SELECT DISTINCT ON (key) * REPLACE (to_timestamp(created_at) AS created_at)
FROM read_ndjson(?, maximum_object_size = ?, columns = {
    key: 'TEXT', run_id: 'TEXT', model: 'TEXT', messages: 'JSON', settings: 'JSON', reply: 'TEXT',
    finish_reason: 'TEXT', top_tokens: 'TEXT', note: 'TEXT', model_version: 'TEXT',
    input_tokens: 'BIGINT', output_tokens: 'BIGINT', cost_usd: 'DOUBLE', latency_ms: 'DOUBLE',
    created_at: 'DOUBLE', cases: 'TEXT[]', cache_read_tokens: 'BIGINT',
    cache_write_tokens: 'BIGINT', host: 'TEXT', adapted: 'TEXT'
}) AS journal
ANTI JOIN store.calls USING (key)
WHERE key IS NOT NULL
"""


def fold(workspace: Workspace, files: Sequence[Path], wait: float | None = None) -> None:
    """Move finished journal files into the store. Doing it twice changes nothing."""
    with _FOLDING:
        for file in filter(Path.exists, files):
            try:
                if not _insert(workspace, file, wait):
                    _fold_damaged(workspace, file, wait)
                file.unlink(missing_ok=True)
            except OSError as error:
                raise StoreError(f"can't fold {file} into the store: {error.strerror}.") from None


def _insert(workspace: Workspace, file: Path, wait: float | None) -> bool:
    """All of its lines, or none."""
    try:
        with connect(workspace, write=True, wait=wait) as connection:
            connection.execute(_FOLD, [glob.escape(str(file)), MAX_LINE_BYTES])
    except duckdb.Error:  # trouble with the store itself is a StoreError
        return False
    return True


def _mended(line: bytes) -> bytes | None:
    """Make the line storable, or give None if it is no call at all."""
    if len(line) > MAX_LINE_BYTES:
        return None
    try:
        call = json.loads(line)
        if call.get("top_tokens"):
            call["top_tokens"] = storable_json(call["top_tokens"])
        return storable_json(json.dumps(call)).encode() + b"\n"
    except (ValueError, AttributeError, TypeError, RecursionError):
        return None


def _fold_damaged(workspace: Workspace, file: Path, wait: float | None) -> None:
    lines = dict(enumerate(file.read_bytes().splitlines(), 1))
    mended = {number: call for number, line in lines.items() if (call := _mended(line))}
    draft = file.with_suffix(".mended")

    def turned_down(numbers: list[int]) -> list[int]:
        draft.write_bytes(b"".join(mended[number] for number in numbers))
        if not numbers or _insert(workspace, draft, wait):
            return []
        if len(numbers) == 1:
            return numbers
        half = len(numbers) // 2
        return turned_down(numbers[:half]) + turned_down(numbers[half:])

    try:
        bad = sorted([*(lines.keys() - mended), *turned_down(list(mended))])
    finally:
        draft.unlink(missing_ok=True)
    if bad := [number for number in bad if lines[number].strip()]:
        _set_aside(workspace, file, {number: lines[number] for number in bad})


def _set_aside(workspace: Workspace, file: Path, lines: dict[int, bytes]) -> None:
    workspace.damaged.mkdir(exist_ok=True)
    (kept := workspace.damaged / file.name).write_bytes(b"\n".join([*lines.values(), b""]))
    first, *others = lines
    more = f" and {len(others):,} more" if others else ""
    _log.warning(
        f"Line {first}{more} of the journal {file.name} is damaged, and was set aside in {kept}. "
        "All other replies are kept. The next run asks again for what is missing."
    )
