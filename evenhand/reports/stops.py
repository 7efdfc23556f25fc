"""How much of a run in waves was asked, why it stopped, and what that saved."""

from collections.abc import Iterator, Sequence

from evenhand.records import grouped
from evenhand.rows import StopReason, StopRow
from evenhand.text import dollars

_WHY = {
    StopReason.SETTLED: "the rest was unlikely to change a result. The intervals allow for that",
    StopReason.DROPPED: "other strategies did better in the race",
    StopReason.CUT_SHORT: "the budget ran out, or the model could no longer be asked",
}


def _saving(stops: Sequence[StopRow]) -> str:
    calls, prices = sum(stop.calls_saved for stop in stops), [stop.saved_usd for stop in stops]
    if not calls:
        return ""
    price = "" if None in prices else f" and {dollars(sum(filter(None, prices)))}"
    if stops[0].reason is StopReason.CUT_SHORT:
        return f" The rest would take about {calls:,} calls{price}."
    return f" That saved about {calls:,} calls{price}."


def about_stops(stops: Sequence[StopRow]) -> Iterator[str]:
    """A sentence or two for each set of strategies that stopped alike."""
    alike = grouped(stops, lambda stop: (stop.model, stop.benchmark, stop.reason, stop.items_asked))
    for same in alike.values():
        stop, strategies = same[0], ", ".join(one.strategy for one in same)
        who = f"{stop.model} / {stop.benchmark} / {strategies}"
        if stop.reason is StopReason.ALL_ASKED:
            yield f"{who} was asked all {stop.items:,} items, so nothing was saved there."
            continue
        share = stop.items_asked / max(stop.items, 1)
        asked = f"{stop.items_asked:,} of {stop.items:,} items ({share:.0%})"
        yield f"{who} stopped after {asked}: {_WHY[stop.reason]}.{_saving(same)}"
