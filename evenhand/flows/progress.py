"""Progress on standard error: bars in a terminal, an occasional line anywhere else."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from evenhand.calls.usage import Usage
from evenhand.text import printable

SECONDS_BETWEEN_LINES = 30


def _counts(usage: Usage) -> str:
    done = f"{usage.sent + usage.stored:,}/{usage.expected:,} done"
    return f"{done}, {usage.stored:,} stored already, {usage.failed:,} failed"


async def _draw_bars(usages: Mapping[str, Usage], console: Console) -> None:
    columns = (
        TextColumn("{task.description}\n{task.fields[counts]}", markup=False),
        BarColumn(bar_width=16),
        TimeRemainingColumn(),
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
    started = time.monotonic()
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_LINES)
        for model, usage in usages.items():
            waiting = usage.expected - usage.stored - usage.sent - usage.failed
            if waiting and usage.sent:
                minutes = (time.monotonic() - started) / usage.sent * waiting / 60
                left = f", about {minutes:.1f} min left in this round"
                console.out(f"{printable(model)}: {_counts(usage)}{left}", highlight=False)


@asynccontextmanager
async def showing(usages: Mapping[str, Usage]) -> AsyncIterator[None]:
    console = Console(stderr=True)
    show = _draw_bars if console.is_terminal or console.is_jupyter else _print_lines
    task = asyncio.create_task(show(usages, console))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
