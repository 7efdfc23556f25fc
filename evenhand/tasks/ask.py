"""Round one, in which the model answers freely. Its replies go to the store."""

from evenhand.answers.chunk import Chunk, ask_chunk
from evenhand.answers.protocol import Arm
from evenhand.calls.fetching import Fetch
from evenhand.runs.run import Run


async def ask(run: Run, arm: Arm) -> str | None:
    usage = run.clients.of(arm.model).usage
    usage.queued += len(run.datasets[arm.benchmark].items)

    async def work(chunk: Chunk, places: range, fetch: Fetch) -> None:
        usage.queued -= len(places)
        await ask_chunk(arm, chunk, fetch)

    return await run.chunker.each_chunk(arm, work)
