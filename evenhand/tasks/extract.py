"""Read the replies, ask round two and more samples where they are needed, and store the answers."""

import asyncio

from evenhand.answers.chunk import Chunk, answer_chunk
from evenhand.answers.protocol import Arm
from evenhand.calls.fetching import Fetch
from evenhand.runs.run import Run
from evenhand.storage.answers import save_answers, save_left_out


async def extract(run: Run, arm: Arm) -> str | None:
    first = run.first_position(arm)
    left_out: dict[str, str] = {}
    run.samples_skipped[arm.id] = 0

    async def work(chunk: Chunk, places: range, fetch: Fetch) -> None:
        answered = await answer_chunk(arm, chunk, fetch)
        positions = range(first + places.start, first + places.stop)
        await asyncio.to_thread(
            save_answers, run.store, run.id, arm.id, positions, answered.answers
        )
        left_out.update(answered.left_out)
        run.samples_skipped[arm.id] += answered.samples_skipped

    problem = await run.chunker.each_chunk(arm, work)
    run.chunker.finish(arm)
    if left_out:
        await asyncio.to_thread(save_left_out, run.store, run.id, arm.id, left_out)
    return problem
