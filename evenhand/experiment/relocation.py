"""Finding a stored experiment's files again, after the folder that held them has moved."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from evenhand.util.text import printable

_TEXTS = ("system", "prompt", "extra_body", "headers", "body", "attributes", "slots", "outputs")
_FUNCTION = re.compile(r"(?<=\.py):[\w.]+$")


def _with_paths(value: Any, change: Callable[[Path], Path]) -> Any:
    """A stored experiment has each of its paths in full."""
    if isinstance(value, dict):
        return {k: v if k in _TEXTS else _with_paths(v, change) for k, v in value.items()}
    if isinstance(value, list):
        return [_with_paths(inner, change) for inner in value]
    if not (isinstance(value, str) and Path(value).is_absolute()):
        return value
    file = _FUNCTION.sub("", value)
    return f"{change(Path(file))}{value.removeprefix(file)}"


def _missing(config: dict[str, Any]) -> list[Path]:
    paths: list[Path] = []

    def note(path: Path) -> Path:
        paths.append(path)
        return path

    _with_paths(config, note)
    return [path for path in paths if not os.path.exists(path)]  # noqa: PTH110, it never raises


def _move(missing: Sequence[Path], folders: Sequence[Path]) -> tuple[Path, Path] | None:
    """The old folder and the new, such that all are found, by as much of their paths as can be."""
    shared = Path(os.path.commonpath([path.parent for path in missing]))
    for old in (*reversed(shared.parents), shared):
        for new in folders:
            if all((new / path.relative_to(old)).exists() for path in missing):
                return old, new
    return None


def follow_move(config: dict[str, Any], folders: Sequence[Path]) -> dict[str, Any]:
    """`folders` are where the project may be now."""
    missing = _missing(config)
    move = _move(missing, folders) if missing else None
    if move is None:
        return config
    old, new = move
    logging.getLogger("evenhand").warning(printable(f"Reading the files of {old} from {new}."))
    return dict(_with_paths(config, lambda p: new / p.relative_to(old) if p in missing else p))
