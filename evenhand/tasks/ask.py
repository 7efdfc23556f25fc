"""Round one, in which the model answers freely. Its replies go to the store."""

from evenhand.answers.chunk import Chunk, answer_chunk, ask_chunk
from evenhand.answers.protocol import Arm, Reading
from evenhand.calls.fetching import Fetch
from evenhand.runs.run import Run


async def ask(run: Run, arm: Arm) -> str | None:
    usage = run.clients.of(arm.model).usage
    usage.queued += len(run.datasets[arm.benchmark].items)

    async def work(chunk: Chunk, places: range, fetch: Fetch) -> None:
        usage.queued -= len(places)
        await ask_chunk(arm, chunk, fetch)

    readers = run.setups[arm.benchmark].readers(arm.model, arm.strategy)
    early_problem = await run.chunker.try_out(readers, _read)
    return await run.chunker.each_chunk(arm, work) or early_problem


async def _read(arm: Arm, chunk: Chunk, fetch: Fetch) -> list[Reading]:
    return (await answer_chunk(arm, chunk, fetch)).readings
