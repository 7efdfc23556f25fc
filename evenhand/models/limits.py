"""The pace of one model's calls, shared by every branch that uses it."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiolimiter import AsyncLimiter

FIRST_PAUSE_SECONDS = 0.25
MAX_PAUSE_SECONDS = 30.0
RECOVERY_PER_REPLY = 0.25
HEADROOM = 0.99
"""Requests that leave evenly don't arrive quite evenly."""


class Pace:
    def __init__(self, concurrency: int, rpm: float | None, tpm: float | None) -> None:
        # A bucket of a minute's worth would let twice the limit through in the first minute.
        self._requests = AsyncLimiter(2, 120 / (HEADROOM * rpm)) if rpm else None
        self._tokens = AsyncLimiter(tpm / 600, 0.1) if tpm else None
        self._turn = asyncio.Lock()
        self._ceiling = concurrency
        # Most wait here, since a lock with a queue lets only one through on each turn of the loop.
        self._under_ceiling = asyncio.Semaphore(concurrency)
        self.concurrency = float(concurrency)
        self._in_flight = 0
        self._freed = asyncio.Event()
        self._resume_at = 0.0
        self._pause = FIRST_PAUSE_SECONDS
        self._stopped = asyncio.Event()

    @asynccontextmanager
    async def slot(self, requests: int, tokens: int) -> AsyncIterator[None]:
        async with self._under_ceiling:
            await self._wait_for_turn(requests, tokens)
            self._in_flight += 1
            try:
                yield
            finally:
                self._in_flight -= 1
                self._freed.set()

    async def _wait_for_turn(self, requests: int, tokens: int) -> None:
        async with self._turn:
            while self._in_flight >= int(self.concurrency):
                self._freed.clear()
                await self._freed.wait()
            await self._take(self._tokens, tokens)
            await self._take(self._requests, requests)
            while (left := self.pause_left) > 0 and not self._stopped.is_set():
                await self.sleep(left)
                await self._take(self._requests, requests)

    async def _take(self, limiter: AsyncLimiter | None, amount: float) -> None:
        while limiter and amount > 0 and not self._stopped.is_set():
            taken = min(amount, limiter.max_rate / 2)
            await limiter.acquire(taken)
            amount -= taken

    def throttled(self, retry_after: float | None) -> None:
        """Pause every worker, and halve the concurrency once for each burst."""
        now = time.monotonic()
        if now >= self._resume_at:
            self.concurrency = max(1.0, self.concurrency / 2)
            if retry_after is None:
                self._resume_at = now + self._pause * random.uniform(0.5, 1)
                self._pause = min(self._pause * 2, MAX_PAUSE_SECONDS)
        self._resume_at = max(self._resume_at, now + (retry_after or 0))

    def answered(self) -> None:
        self._pause = FIRST_PAUSE_SECONDS
        self.concurrency = min(self._ceiling, self.concurrency + RECOVERY_PER_REPLY)

    async def sleep(self, seconds: float) -> None:
        """Sleep, but no longer than until `stop`."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def stop(self) -> None:
        self._stopped.set()

    def resume(self) -> None:
        self._stopped.clear()

    @property
    def pause_left(self) -> float:
        return self._resume_at - time.monotonic()
