"""Ask some of an audit's cases again with other names, and store the answers."""

import asyncio
from collections.abc import Sequence

from evenhand.answers.chunk import Chunk, answer_chunk
from evenhand.answers.protocol import Arm
from evenhand.calls.fetching import Fetch
from evenhand.runs.context import RunContext
from evenhand.runs.progress import RetestRound
from evenhand.runs.retesting import first_position, items_to_retest
from evenhand.storage.answers import remove_answers, save_answers


async def retest(run: RunContext, arm: Arm, round: RetestRound) -> str | None:
    items = await asyncio.to_thread(items_to_retest, run, arm, round)
    readers = run.plan.setups[arm.benchmark].readers(arm.model, arm.strategy)
    first = first_position(run, arm, round)
    run.progress.samples_skipped[arm.id, round.id] = 0

    async def work(chunk: Chunk, places: Sequence[int], fetch: Fetch) -> None:
        for number, reader in enumerate(readers):
            answered = await answer_chunk(reader, chunk, fetch)
            positions = chunk.positions(first + number * len(items), places)
            await asyncio.to_thread(
                save_answers, run.store, run.id, reader.id, positions, answered.answers
            )
            run.progress.samples_skipped[arm.id, round.id] += answered.samples_skipped

    whole = run.all_items(arm.benchmark)._replace(items=items)
    problem = await run.chunker.each_chunk(arm, whole, range(len(items)), work)
    for reader in readers:
        run.chunker.finish(reader)
    if problem and run.clients.of(arm.model).driver.stopped:
        # Which calls were still sent is no fair draw. Their replies stay stored.
        positions = range(first, first + len(readers) * len(items))
        await asyncio.to_thread(remove_answers, run.store, run.id, positions)
    return problem
