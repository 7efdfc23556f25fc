"""Gets requests answered: in batches, within the limits and the budget, asking again on faults."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping

from tenacity import AsyncRetrying, RetryCallState, retry_if_result, wait_random_exponential

from evenhand.concurrency import task_group
from evenhand.models.budget import Allowance
from evenhand.models.limits import Pace
from evenhand.models.prices import cost, price_of
from evenhand.models.protocol import AppError, Fault, Model, Reply, Request
from evenhand.models.spec import ModelSpec

Deliver = Callable[[str, Reply | Fault], None]

MAX_THROTTLED_SECONDS = 600
MAX_FAILURES_IN_A_ROW = 20
MAX_APP_ERRORS_IN_A_ROW = 1000
"""All variants of a few documents may fail together."""
MAX_TRIES_BEFORE_FIRST_CONTACT = 3
ASSUMED_MAX_TOKENS = 4096
_BACK_OFF = wait_random_exponential(multiplier=0.25, max=10)


class Driver:
    def __init__(self, spec: ModelSpec, model: Model, allowance: Allowance) -> None:
        self._spec = spec
        self._model = model
        self._allowance = allowance
        limits = (None, None) if spec.batch else (spec.rpm, spec.tpm)
        self._pace = Pace(model.concurrency, *limits)
        self.price = price_of(spec)
        self.stopped: Fault | None = None
        """Why nothing more is sent to this model."""
        self._in_contact = False
        self._failures_in_a_row = 0
        self._throttled_since: float | None = None

    async def send(self, requests: Mapping[str, Request], deliver: Deliver) -> None:
        """Call `deliver` once for each request, as soon as its result is known."""
        try:
            if requests and not self.stopped:
                await self._model.start()
        except Fault as fault:
            self.stop(fault)
        waiting = deque(requests.items())
        if self._model.batch_size > 1:
            # Prompts of like length waste little padding, and a prompt's samples stay together.
            waiting = deque(sorted(waiting, key=lambda r: (len(r[1].plain_text), r[1].messages)))
        async with task_group() as workers:
            for _ in range(min(self._model.concurrency, len(waiting))):
                workers.create_task(self._work(waiting, deliver))

    def stop(self, fault: Fault) -> None:
        self.stopped = self.stopped or fault
        self._pace.stop()

    def resume(self) -> None:
        """Try the model again after a stop, unless it told us to wait for long."""
        if self.stopped and self._pace.pause_left <= MAX_THROTTLED_SECONDS:
            self.stopped, self._failures_in_a_row = None, 0
            self._pace.resume()

    def _worst_cost(self, request: Request) -> float:
        # Twice the usual count of input tokens allows for text that tokenizes badly.
        most_output = request.max_tokens or ASSUMED_MAX_TOKENS
        return cost(self.price, 2 * request.estimated_tokens, most_output) or 0.0

    async def _work(self, waiting: deque[tuple[str, Request]], deliver: Deliver) -> None:
        while waiting:
            batch = [waiting.popleft() for _ in range(min(self._model.batch_size, len(waiting)))]
            if self.stopped:
                for key, _ in batch:
                    deliver(key, self.stopped)
                continue
            worst = {key: self._worst_cost(request) for key, request in batch}
            admitted = await self._allowance.hold(list(worst.values()))
            waiting.extendleft(reversed(batch[admitted:]))
            if admitted:
                await self._send_batch(dict(batch[:admitted]), worst, deliver)
            else:
                self.stop(Fault("exhausted", "the run's `budget` is spent."))

    async def _send_batch(
        self, pending: dict[str, Request], worst: Mapping[str, float], deliver: Deliver
    ) -> None:
        tries = 0

        def finish(key: str, result: Reply | Fault) -> None:
            del pending[key]
            paid = None
            if isinstance(result, Reply):
                paid = cost(self.price, result.input_tokens, result.output_tokens)
                paid = worst[key] if paid is None else paid
            self._allowance.settle(worst[key], paid)
            deliver(key, result)

        async def attempt() -> Fault | None:
            """Try all that is pending, and give the fault to wait on if any should go again."""
            nonlocal tries
            again = None
            results = await self._try(pending)
            for key, result in results.items():
                if isinstance(result, Fault) and self._should_retry(result, tries):
                    again = result
                else:
                    finish(key, result)
            if again is None or again.kind != "throttled":
                tries += 1
            if again is None:
                self._count_failures(results)
            return again

        if fault := await attempt():
            await self._retry(attempt, fault)

    async def _retry(self, attempt: Callable[[], Awaitable[Fault | None]], first: Fault) -> None:
        """The first try is made outside, since tenacity would add a fifth to every call's work."""
        async for turn in AsyncRetrying(self._pace.sleep, wait=_wait, retry=retry_if_result(bool)):
            state = turn.retry_state
            state.set_result(first if state.attempt_number == 1 else await attempt())

    async def _try(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        tokens = 0
        if self._spec.tpm:
            tokens = sum(r.estimated_tokens + (r.max_tokens or 0) for r in requests.values())
        async with self._pace.slot(len(requests), tokens):
            if self.stopped:
                return dict.fromkeys(requests, self.stopped)
            try:
                results = await self._model.complete(dict(requests))
            except Fault as fault:
                results = dict.fromkeys(requests, fault)
            for result in results.values():
                self._learn(result)
        return results

    def _learn(self, result: Reply | Fault) -> None:
        if isinstance(result, Reply):
            self._in_contact, self._throttled_since = True, None
            self._pace.answered()
        elif result.kind in ("misconfigured", "exhausted"):
            self.stop(result)
        elif result.kind != "unreachable":
            self._in_contact = True
            if result.kind == "throttled":
                self._throttled_since = self._throttled_since or time.monotonic()
                self._pace.throttled(result.retry_after)
            waited = time.monotonic() - (self._throttled_since or time.monotonic())
            if waited + (result.retry_after or 0) > MAX_THROTTLED_SECONDS:
                self.stop(Fault("exhausted", f"told to wait for over ten minutes; {result}"))

    def _should_retry(self, fault: Fault, tries: int) -> bool:
        if fault.kind == "unreachable":
            first_tries_spent = not self._in_contact and tries + 1 >= MAX_TRIES_BEFORE_FIRST_CONTACT
            if first_tries_spent or tries >= self._spec.retries:
                self.stop(fault)
        if self.stopped or not fault.may_pass:
            return False
        return fault.kind == "throttled" or tries < self._spec.retries

    def _count_failures(self, results: Mapping[str, Reply | Fault]) -> None:
        """Stop a model that fails every request, so that each item doesn't wait its turn to."""
        faults = [result for result in results.values() if isinstance(result, Fault)]
        if len(faults) < len(results):
            self._failures_in_a_row = 0
        elif faults[0].kind != "too_long":
            self._failures_in_a_row += 1
            is_of_app = isinstance(faults[0], AppError)
            most = MAX_APP_ERRORS_IN_A_ROW if is_of_app else MAX_FAILURES_IN_A_ROW
            if self._failures_in_a_row >= most:
                self.stop(faults[0])


def _wait(state: RetryCallState) -> float:
    fault: Fault = state.outcome.result()  # type: ignore[union-attr]
    # After a 429 the pace holds every worker back already.
    return 0.0 if fault.kind == "throttled" else max(_BACK_OFF(state), fault.retry_after or 0.0)
