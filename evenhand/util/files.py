"""Reading users' files as text, with one clear message when that fails."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand.core.errors import InputError
from evenhand.util.text import whole_characters

MAX_FILE_BYTES = 200_000_000


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is over the limit of {max_bytes / 1e6:g} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}. Check the path.") from None


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        return read_bytes(path, max_bytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        fix = "Save the file as UTF-8, which Excel calls CSV UTF-8"
        raise InputError(f"{path}, line {line}: not UTF-8 text. {fix}.") from None


def read_lines(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Iterator[tuple[int, str]]:
    """Yield the lines that aren't blank, stripped, with their numbers."""
    text = read_text(path, max_bytes).replace("\r\n", "\n").replace("\r", "\n")
    for number, line in enumerate(text.split("\n"), 1):
        if stripped := line.strip():
            yield number, stripped


def read_json_lines(
    path: Path, max_bytes: int = MAX_FILE_BYTES
) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in read_lines(path, max_bytes):
        try:
            row = json.loads(line)
            if "\\ud" in line.lower():
                whole_characters(json.dumps(row, ensure_ascii=False), f"{path}, line {number}")
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"{path}, line {number}: expected one JSON object on each line.")
        yield number, row
