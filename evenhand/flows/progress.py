"""How far a run has got. Standard error gets bars in a terminal, and elsewhere a line at times."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Column

from evenhand.calls.usage import Usage
from evenhand.util.text import printable

SECONDS_BETWEEN_LINES = 30


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Go on unseen. Rich would end the run, just because whoever watched it has died."""
        self.quiet = True


def _counts(usage: Usage, *, is_complete: bool = False) -> str:
    """The total is set once, before the first call, so follow-ups and retests come on top of it."""
    done = usage.sent + usage.stored
    progress = f"{done:,} done"
    if usage.foreseen and not is_complete:
        progress = f"{min(done, usage.foreseen):,}/{usage.foreseen:,} done"
        if done > usage.foreseen:
            progress += f" and {done - usage.foreseen:,} more in later rounds"
    return f"{progress}, {usage.stored:,} stored already, {usage.failed:,} failed"


class Tracker:
    def __init__(self, usages: Mapping[str, Usage]) -> None:
        self._usages = usages
        self._started = time.monotonic()
        self._share = 0.0

    def lines(self, *, is_complete: bool = False) -> list[str]:
        """Give a line for each model."""
        lines = []
        for model, usage in self._usages.items():
            counts = _counts(usage, is_complete=is_complete)
            time_left = "" if is_complete else self._time_left(usage)
            lines.append(f"{printable(model)}: {counts}{time_left}")
        return lines

    def _time_left(self, usage: Usage) -> str:
        waiting = usage.expected - usage.stored - usage.sent - usage.failed
        if not (waiting > 0 and usage.sent):
            return ""
        seconds = (time.monotonic() - self._started) / usage.sent * waiting
        left = f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
        return f", about {left} left in this round"

    def share_done(self) -> float:
        """Give a share that never falls, though follow-ups add calls, and that stays under 1."""
        known = sum(usage.expected for usage in self._usages.values())
        done = sum(usage.sent + usage.stored for usage in self._usages.values())
        self._share = max(self._share, min(done / max(known, 1), 0.99))
        return self._share


async def _draw_bars(usages: Mapping[str, Usage], console: Console) -> None:
    counts = "{task.description}\n{task.fields[counts]}"
    columns = (
        TextColumn(counts, markup=False, table_column=Column(no_wrap=False)),
        BarColumn(bar_width=16, table_column=Column(no_wrap=True)),
        TimeRemainingColumn(table_column=Column(no_wrap=True)),
    )
    bars: dict[str, TaskID] = {}
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as progress:
        while True:
            for model, usage in usages.items():
                if model not in bars:
                    bars[model] = progress.add_task(printable(model), counts="")
                # Stored replies take no time, so they stay out of the bar and its estimate.
                to_send, sent = usage.expected - usage.stored, usage.sent + usage.failed
                progress.update(bars[model], total=to_send, completed=sent, counts=_counts(usage))
            await asyncio.sleep(0.25)


async def _print_lines(usages: Mapping[str, Usage], console: Console) -> None:
    tracker = Tracker(usages)
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_LINES)
        for line in tracker.lines():
            console.out(line, highlight=False)


@asynccontextmanager
async def showing(usages: Mapping[str, Usage]) -> AsyncIterator[None]:
    console = _Console(stderr=True)
    show = _draw_bars if console.is_terminal or console.is_jupyter else _print_lines
    task = asyncio.create_task(show(usages, console))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
