"""Read the replies, ask round two and more samples where they are needed, and store the answers."""

import asyncio
from collections.abc import Sequence

from evenhand.answers.chunk import Chunk, answer_chunk
from evenhand.answers.protocol import Arm
from evenhand.calls.fetching import Fetch
from evenhand.runs.context import RunContext
from evenhand.runs.progress import Wave
from evenhand.storage.answers import save_answers, save_left_out


async def extract(run: RunContext, arm: Arm, wave: Wave) -> str | None:
    first = run.first_position(arm)
    left_out: dict[str, str] = {}
    run.progress.samples_skipped[arm.id, wave.id] = 0

    async def work(chunk: Chunk, places: Sequence[int], fetch: Fetch) -> None:
        answered = await answer_chunk(arm, chunk, fetch)
        positions = chunk.positions(first, places)
        await asyncio.to_thread(
            save_answers, run.store, run.id, arm.id, positions, answered.answers
        )
        left_out.update(answered.left_out)
        run.progress.samples_skipped[arm.id, wave.id] += answered.samples_skipped
        if any(answer.outcome == "failed" for answer in answered.answers):
            run.progress.with_failures.add(arm.id.asked)

    problem = await run.each_chunk(arm, wave, work)
    run.chunker.finish(arm)
    if left_out:
        await asyncio.to_thread(save_left_out, run.store, run.id, arm.id, left_out)
    return problem
