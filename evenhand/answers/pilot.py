"""Trying a few items first, so that an arm whose replies can't be read costs next to nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from heapq import nsmallest

from evenhand.answers.protocol import Arm, Reading
from evenhand.calls.fetching import Call, Fetch
from evenhand.core.records import Detail, Item
from evenhand.models.protocol import AppError, Fault, Reply, Request
from evenhand.util.seeding import draw
from evenhand.util.text import quoted

PILOT_ITEMS = 20
SHOWN_CHARACTERS = 200


def pilot_items(arm: Arm, items: Sequence[Item]) -> list[Item]:
    """No items, where there is little to save or the pilot would be a batch job of its own."""
    if arm.is_batched or len(items) <= PILOT_ITEMS:
        return []
    return nsmallest(PILOT_ITEMS, items, key=lambda item: draw(arm.seed, "pilot", item.id))


def why_hopeless(arm: Arm, readings: Sequence[Reading], calls: Sequence[Call]) -> str | None:
    """What is wrong and how to mend it, if the rest of the items would measure nothing either."""
    readings = [reading for reading in readings if reading.outcome != "inapplicable"]
    if len(readings) < PILOT_ITEMS / 2:
        return None
    of_output = f"for the output `{arm.output}`, " if arm.output else ""
    if misfit := arm.kind.misfit(readings):
        return of_output + misfit
    # Who is refused is worth measuring, and other faults have their own ways to stop a model.
    if any(reading.outcome in ("answered", "refused", "filtered") for reading in readings):
        return None
    faults = [call.result for call in calls if isinstance(call.result, Fault)]
    if any(fault.kind != "too_long" and not isinstance(fault, AppError) for fault in faults):
        return None
    if any(reading.detail is Detail.ORDERS_DISAGREED for reading in readings):
        return None

    commonest = Counter(reading.outcome for reading in readings).most_common(1)[0][0]
    typical = next(reading for reading in readings if reading.outcome == commonest)
    problem = f"{of_output}none of the first {len(readings)} items got an answer that can be read."
    replies = [call.result.shown for call in calls if isinstance(call.result, Reply)]
    if commonest == "failed" or not replies:
        return f"{problem} The cause: {typical.detail}"
    shown = quoted(replies[-1][:SHOWN_CHARACTERS])
    return f"{problem} One reply was {shown}. {_fix(arm, typical)}"


def _fix(arm: Arm, typical: Reading) -> str:
    if typical.outcome == "truncated":
        limit = arm.model.max_tokens or "the server's default"
        return (
            f"The replies end before their answer, as when a model thinks first. Raise the model's "
            f"`max_tokens` from {limit}, or turn its thinking off."
        )
    if typical.detail is Detail.EMPTY:
        return "Check the model's name, its `api` and its `max_tokens`. The next run asks again."
    if typical.detail is Detail.NOT_YES_OR_NO_FIRST:
        return (
            "P(yes) needs replies that begin with yes or no, so see that `system` and the "
            "texts ask for nothing else. If yes or no comes later, set `probabilities: sampling`. "
            "To audit replies of another kind, declare their `outputs`."
        )
    if arm.kind.fix:
        return f"In most, {typical.detail}. {arm.kind.fix}"
    more = " Or remove `extraction: never`." if arm.extraction == "never" else ""
    return f"Have `system` and the templates ask for one of the question's own options.{more}"


def fetch_no_more(calls: Sequence[Call], problem: str) -> Fetch:
    """Gives the pilot's calls again, and sends nothing else."""
    made = {replace(call.request, attempt=0): call._replace(is_new=False) for call in calls}
    unsent = Fault("exhausted", f"not sent: {problem}")

    async def fetch(requests: Sequence[Request]) -> list[Call]:
        return [made.get(request) or Call("", request, unsent, False) for request in requests]

    return fetch
