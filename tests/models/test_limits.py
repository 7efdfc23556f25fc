import asyncio
import selectors
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from evenhand.models.faults import retry_after
from evenhand.models.limits import Pace


def test_retry_after_in_each_spelling():
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    assert retry_after({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert retry_after({"retry-after": "2"}) == 2
    assert 50 < retry_after({"retry-after": later}) <= 100
    assert retry_after({"retry-after": "soon"}) is None


async def test_concurrency_halves_once_for_a_burst_and_recovers():
    pace = Pace(16, None, None)
    for _ in range(16):
        pace.throttled(30)
    assert pace.concurrency == 8
    for _ in range(100):
        pace.answered()
    assert pace.concurrency == 16


class SkippingSelector(selectors.SelectSelector):
    """It moves a clock of its own forward, where a real one would wait."""

    now = 0.0

    def select(self, timeout=None):
        self.now += (timeout or 0) + 1e-9
        return []


def test_the_token_limit_holds_a_large_request_back():
    async def enter():
        async with Pace(4, None, tpm=60_000).slot(1, tokens=500):
            return selector.now

    selector = SkippingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    with closing(loop):
        assert loop.run_until_complete(enter()) == pytest.approx(0.4)  # 100 go at once
