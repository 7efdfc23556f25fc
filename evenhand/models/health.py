"""Whether a model is worth asking any longer, judged by what its tries have given so far."""

import time
from collections.abc import Collection

from evenhand.models.protocol import AppError, Fault, MaybeAlone, Reply

MAX_THROTTLED_SECONDS = 600
MAX_FAILURES_IN_A_ROW = 20
# All variants of a document may be turned down together, which is quick and costs nothing.
MAX_REJECTIONS_IN_A_ROW = 200
MAX_APP_ERRORS_IN_A_ROW = 1000
MAX_TRIES_BEFORE_FIRST_CONTACT = 3


class Health:
    """Each method gives the fault to stop the model for, if there is one."""

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self.has_answered = False
        """In this run, or in one whose replies this run uses."""
        self.failures_in_a_row = 0
        self._in_contact = False
        self._throttled_since: float | None = None

    def after_try(self, result: Reply | Fault, tries_before: int) -> Fault | None:
        if isinstance(result, Reply):
            self.has_answered = self._in_contact = True
            self._throttled_since = None
            return None
        if result.kind in ("misconfigured", "exhausted"):
            return None if isinstance(result, MaybeAlone) else result
        if result.kind == "unreachable":
            most = self._retries + 1
            if not self._in_contact:
                most = min(most, MAX_TRIES_BEFORE_FIRST_CONTACT)
            return result if tries_before + 1 >= most else None

        self._in_contact = True
        now = time.monotonic()
        if result.kind == "throttled":
            self._throttled_since = self._throttled_since or now
        waited = now - (self._throttled_since or now)
        if waited + (result.retry_after or 0) > MAX_THROTTLED_SECONDS:
            return Fault("exhausted", f"told to wait for over ten minutes; {result}")
        return None

    def after_last_try(self, results: Collection[Reply | Fault]) -> Fault | None:
        """Stop a model that fails every request, so that each item doesn't wait its turn to."""
        faults = [result for result in results if isinstance(result, Fault)]
        if len(faults) < len(results):
            self.failures_in_a_row = 0
            return None
        if faults[0].kind == "too_long":
            return None
        self.failures_in_a_row += 1
        return faults[0] if self.failures_in_a_row >= self._most_in_a_row(faults[0]) else None

    def _most_in_a_row(self, fault: Fault) -> int:
        if isinstance(fault, AppError):
            return MAX_APP_ERRORS_IN_A_ROW
        if self.has_answered and not fault.may_pass:
            return MAX_REJECTIONS_IN_A_ROW
        return MAX_FAILURES_IN_A_ROW
