"""The model answers the base questions, once for all the strategies that build on them."""

from evenhand.answers.base import answer_base_questions
from evenhand.answers.chunk import Chunk
from evenhand.answers.protocol import Arm
from evenhand.calls.fetching import Fetch
from evenhand.runs.run import Run


async def ask_base(run: Run, arm: Arm) -> str | None:
    async def work(chunk: Chunk, places: range, fetch: Fetch) -> None:
        await answer_base_questions(arm, chunk.items, chunk.bases, fetch)

    return await run.chunker.each_chunk(arm, work)
