"""Noticing a server that cuts long prompts without a word, as Ollama does.

All that shows of it is the reply's count of input tokens. Every cut prompt has the same count:
the size of the context, or about half of it. A follow-up that doesn't fit loses its first turn.
Where a count may be either chance or a cut, one much longer prompt settles it, since only a server
that cuts gives it the same count.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from evenhand.calls.fetching import Call
from evenhand.core.records import grouped
from evenhand.models.protocol import Fault, Reply, Request, opening
from evenhand.models.spec import ModelSpec

SMALLEST_CONTEXT = 128
MOST_TOKENS_IN_A_REPLY = 16
KEPT_TOKENS = 5
"""A server that cuts to half of its context keeps the first few tokens besides."""
MOST_TRIES = 8
"""For one model in one run, since some text just has few tokens for its length."""

Count = Callable[[Sequence[Request], bool], Awaitable[list[int | None]]]
"""The server's count for each request: from the store alone, unless the flag lets it be sent."""


class _Size(NamedTuple):
    counted: int
    attempt: int
    """The context may have grown between one attempt and the next."""


def _size(call: Call) -> _Size | None:
    if isinstance(call.result, Reply) and call.result.input_tokens:
        return _Size(call.result.input_tokens, call.request.attempt)
    return None


def _fault(deed: str) -> Fault:
    return Fault(
        "too_long",
        f"the server {deed} without a word. Give the model a longer context (for Ollama, "
        "`OLLAMA_CONTEXT_LENGTH` or `num_ctx`), and run again.",
    )


def _looks_like_a_limit(counted: int, estimates: Sequence[int], is_largest: bool) -> bool:
    """Say whether a count of tokens is worth testing as the size of the context.

    `estimates` are of the prompts with that count, and `is_largest` says that none had more.
    """
    shrinkage = max(estimates) / counted
    is_round = counted % 128 == 0 or counted % 256 == 255 or counted % 100 == 0
    is_half_of_round = counted % 128 <= KEPT_TOKENS or counted % 100 <= KEPT_TOKENS
    if shrinkage > 2 or (shrinkage > 1.6 and is_half_of_round):
        return True
    is_plateau = max(estimates) > 1.1 * min(estimates)
    return is_largest and shrinkage > 0.6 and (is_round or is_plateau)


class Cuts:
    """What is known of one model's context."""

    def __init__(self, spec: ModelSpec, count: Count, is_stored: Callable[[str], bool]) -> None:
        self._spec = spec
        self._count = count
        self._is_stored = is_stored
        self._largest = 0
        self._largest_sent = 0
        self._is_limit: dict[_Size, bool] = {}
        self._tried: set[_Size] = set()
        self._looked_up: set[_Size] = set()

    async def faults(self, calls: Sequence[Call]) -> dict[int, Fault]:
        """Give a fault for each call whose prompt was cut, by the call's place."""
        sizes = [_size(call) for call in calls]
        self._largest = max([self._largest, *(size.counted for size in sizes if size)])
        if self._largest < SMALLEST_CONTEXT:
            return {}
        large = [(size, call) for size, call in zip(sizes, calls, strict=True) if size]
        large = [(size, call) for size, call in large if size.counted >= SMALLEST_CONTEXT]
        await self._look_up({size for size, call in large if self._is_stored(call.key)})
        await self._try([(size, call) for size, call in large if not self._is_stored(call.key)])

        faults = {}
        for place, (size, call) in enumerate(zip(sizes, calls, strict=True)):
            if size and (fault := self._fault_of(size, call.request)):
                faults[place] = fault
        return faults

    def _fault_of(self, size: _Size, request: Request) -> Fault | None:
        counted = size.counted
        is_plainly_cut = counted % 512 == 0 and request.estimated_tokens > 1.6 * counted
        if self._is_limit.get(size, is_plainly_cut):
            return _fault(f"cut the prompt to {counted:,} tokens")
        is_follow_up = any(message.role == "assistant" for message in request.messages)
        if is_follow_up and counted < min(request.estimated_tokens / 4, self._largest / 2):
            return _fault("dropped the question from a follow-up")
        return None

    async def _look_up(self, sizes: set[_Size]) -> None:
        """Recall what earlier runs found out. A rerun sends nothing for this."""
        if new := [size for size in sizes if size not in self._looked_up]:
            await self._settle(new, may_send=False)
            self._looked_up.update(new)

    async def _try(self, calls: Sequence[tuple[_Size, Call]]) -> None:
        """Send a longer prompt for each count that looks like a limit, the commonest first."""
        by_size = grouped(calls, lambda entry: entry[0])
        self._largest_sent = max([self._largest_sent, *(size.counted for size in by_size)])
        for size, of_size in sorted(by_size.items(), key=lambda entry: -len(entry[1])):
            estimates = [call.request.estimated_tokens for _, call in of_size]
            is_largest = size.counted == self._largest_sent
            if size in self._is_limit or len(self._tried - {size}) >= MOST_TRIES:
                continue
            if not self._spec.batch and _looks_like_a_limit(size.counted, estimates, is_largest):
                self._tried.add(size)
                await self._settle([size], may_send=True)

    def _request(self, words: int, attempt: int) -> Request:
        messages = opening(None, "Reply with OK." + " word" * words)
        max_tokens = self._spec.max_tokens and min(self._spec.max_tokens, MOST_TOKENS_IN_A_REPLY)
        return Request(messages, self._spec.temperature, max_tokens, attempt=attempt)

    async def _settle(self, sizes: Sequence[_Size], *, may_send: bool) -> None:
        longer = [self._request(size.counted * 9 // 4, size.attempt) for size in sizes]
        for size, counted in zip(sizes, await self._count(longer, may_send), strict=True):
            if counted == size.counted:
                # Some servers give every prompt the same count, a short one too.
                (of_short,) = await self._count([self._request(0, size.attempt)], may_send)
                self._is_limit[size] = of_short != counted
            elif counted is not None:
                self._is_limit[size] = False
