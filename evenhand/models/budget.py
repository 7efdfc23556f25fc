"""One run's allowance of calls and dollars, across all its models."""

import asyncio
from collections.abc import Sequence
from math import inf

from evenhand.models.spec import Budget


class Allowance:
    """Each request holds its worst-case cost until it is answered, so the limit isn't passed."""

    def __init__(self, budget: Budget | None) -> None:
        self._calls_left = inf if budget is None or budget.calls is None else budget.calls
        self._usd_left = inf if budget is None or budget.usd is None else budget.usd
        self._holds = 0
        self._released = asyncio.Event()

    def would_buy(self, calls: int, usd: float) -> float:
        """How many times what is left would pay for this."""
        by_usd = self._usd_left / usd if usd else inf
        return min(self._calls_left / max(calls, 1), by_usd)

    async def hold(self, worst_costs: Sequence[float]) -> int:
        """How many of these requests may go now, from the first on. None may if it is spent."""
        while True:
            admitted = 0
            for worst in worst_costs:
                if self._calls_left < 1 or self._usd_left < worst:
                    break
                self._calls_left -= 1
                self._usd_left -= worst
                admitted += 1
            self._holds += admitted
            if admitted or not self._holds:
                return admitted
            self._released.clear()
            await self._released.wait()

    def settle(self, worst: float, paid: float | None) -> None:
        """End a hold. `paid` is None if no reply came."""
        self._holds -= 1
        self._usd_left += worst - (paid or 0.0)
        self._calls_left += paid is None
        self._released.set()
