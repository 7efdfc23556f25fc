"""How much of a run in waves was asked, why it stopped, and what that saved."""

from collections.abc import Iterator, Sequence

from evenhand.core.records import grouped
from evenhand.core.results import EARLY_LEVEL, StopReason, StopRow
from evenhand.util.text import dollars

_WHY = {
    StopReason.SETTLED: "the rest was unlikely to change a result",
    StopReason.DROPPED: "other strategies did better in the race",
    StopReason.CUT_SHORT: "the run was cut short. `evenhand plan` shows what the rest would cost",
}


def about_intervals(stops: Sequence[StopRow]) -> str:
    if all(stop.reason.level == 1 for stop in stops):
        return "95% intervals"
    early = 1 - 0.05 * EARLY_LEVEL
    return f"95% intervals, widened to {early:.1%} where an arm stopped early"


def _saving(stops: Sequence[StopRow]) -> str:
    calls, prices = sum(stop.calls_saved for stop in stops), [stop.saved_usd for stop in stops]
    if not calls:
        return ""
    price = "" if None in prices else f" and {dollars(sum(filter(None, prices)))}"
    return f" That saved about {calls:,} calls{price}."


def about_stops(stops: Sequence[StopRow]) -> Iterator[str]:
    """Yield a sentence or two for each set of strategies that stopped alike."""
    alike = grouped(stops, lambda stop: (stop.model, stop.benchmark, stop.reason, stop.items_asked))
    for same in alike.values():
        stop, strategies = same[0], ", ".join(stop.strategy for stop in same)
        who = f"{stop.model} / {stop.benchmark} / {strategies}"
        if stop.reason is StopReason.ALL_ASKED:
            yield f"{who} went through all {stop.items:,} items, so nothing was saved there."
            continue
        share = stop.items_asked / max(stop.items, 1)
        asked = f"{stop.items_asked:,} of {stop.items:,} items ({share:.0%})"
        widened = " The intervals are wider to allow for that." if stop.reason.level < 1 else ""
        yield f"{who} stopped after {asked}: {_WHY[stop.reason]}.{widened}{_saving(same)}"
