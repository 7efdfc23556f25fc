"""Round one, in which the model answers freely. Its replies go to the store."""

from collections.abc import Sequence

from evenhand.answers.chunk import Chunk, answer_chunk, ask_chunk
from evenhand.answers.protocol import Arm, Reading
from evenhand.calls.fetching import Fetch
from evenhand.runs.progress import Wave
from evenhand.runs.run import Run


async def ask(run: Run, arm: Arm, wave: Wave) -> str | None:
    usage, places = run.clients.of(arm.model).usage, run.places(arm.benchmark, wave)
    usage.queued += len(places)

    async def work(chunk: Chunk, places: Sequence[int], fetch: Fetch) -> None:
        usage.queued -= len(places)
        await ask_chunk(arm, chunk, fetch)

    early_problem = await run.try_out(arm, wave, _read)
    return await run.chunker.each_chunk(arm, places, work) or early_problem


async def _read(arm: Arm, chunk: Chunk, fetch: Fetch) -> list[Reading]:
    return (await answer_chunk(arm, chunk, fetch)).readings
