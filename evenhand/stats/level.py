"""How much of an error rate an interval may use. One at which a run may stop gets only a part.

It is set around a benchmark's `score`, so that any benchmark's intervals allow for a stop.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LEVEL = ContextVar("level", default=1.0)


@contextmanager
def at_level(level: float) -> Iterator[None]:
    token = _LEVEL.set(level)
    try:
        yield
    finally:
        _LEVEL.reset(token)


def allowed(alpha: float) -> float:
    return alpha * _LEVEL.get()
