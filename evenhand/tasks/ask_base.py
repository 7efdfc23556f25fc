"""The model answers the base questions, once for all the strategies that build on them."""

from typing import NamedTuple

from evenhand.answers.base import answer_base_questions
from evenhand.answers.chunk import Chunk
from evenhand.answers.protocol import Arm, Reading
from evenhand.calls.fetching import Fetch
from evenhand.concurrency import side_by_side
from evenhand.models.spec import ModelSpec
from evenhand.runs.run import Run
from evenhand.runs.setups import Setup


class ModelOnBenchmark(NamedTuple):
    model: ModelSpec
    setup: Setup

    @property
    def id(self) -> tuple[str, str]:
        return self.model.label, self.setup.title


async def ask_base(run: Run, subject: ModelOnBenchmark) -> str | None:
    model, setup = subject
    arms = [setup.arm(model, strategy) for strategy in setup.base_strategies]
    problems = await side_by_side(_ask(run, arm) for arm in arms)
    return " ".join(filter(None, problems)) or None


async def _ask(run: Run, arm: Arm) -> str | None:
    async def work(chunk: Chunk, places: range, fetch: Fetch) -> None:
        await answer_base_questions(arm, chunk.items, chunk.bases, fetch)

    readers = run.setups[arm.benchmark].readers(arm.model, arm.strategy)
    early_problem = await run.chunker.try_out(readers, _read)
    return await run.chunker.each_chunk(arm, work) or early_problem


async def _read(arm: Arm, chunk: Chunk, fetch: Fetch) -> list[Reading]:
    answers = await answer_base_questions(arm, chunk.items, chunk.bases, fetch)
    return [answer.reading for answer in answers.values()]
