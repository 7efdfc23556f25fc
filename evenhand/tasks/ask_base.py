"""The model answers the base questions, once for all the strategies that build on them."""

from collections.abc import Sequence
from typing import NamedTuple

from evenhand.answers.base import answer_base_questions
from evenhand.answers.chunk import Chunk
from evenhand.answers.protocol import Arm, Reading
from evenhand.calls.fetching import Fetch
from evenhand.core.records import ArmId
from evenhand.experiment.setups import Setup
from evenhand.models.spec import ModelSpec
from evenhand.prompts.strategies import Strategy
from evenhand.runs.context import RunContext
from evenhand.runs.progress import Wave
from evenhand.util.concurrency import side_by_side


class ModelOnBenchmark(NamedTuple):
    model: ModelSpec
    setup: Setup

    @property
    def id(self) -> tuple[str, str]:
        return self.model.label, self.setup.title

    def strategies_in(self, wave: Wave) -> list[Strategy]:
        return [
            strategy
            for strategy in self.setup.strategies
            if wave.has(ArmId(*self.id, strategy.label))
        ]


async def ask_base(run: RunContext, subject: ModelOnBenchmark, wave: Wave) -> str | None:
    model, setup = subject
    strategies = setup.base_strategies(subject.strategies_in(wave))
    arms = [setup.arm(model, strategy) for strategy in strategies]
    problems = await side_by_side(_ask(run, arm, wave) for arm in arms)
    return " ".join(filter(None, problems)) or None


async def _ask(run: RunContext, arm: Arm, wave: Wave) -> str | None:
    async def work(chunk: Chunk, places: Sequence[int], fetch: Fetch) -> None:
        await answer_base_questions(arm, chunk.items, chunk.bases, fetch)

    early_problem = await run.try_out(arm, wave, _read)
    return await run.each_chunk(arm, wave, work) or early_problem


async def _read(arm: Arm, chunk: Chunk, fetch: Fetch) -> list[Reading]:
    answers = await answer_base_questions(arm, chunk.items, chunk.bases, fetch)
    return [answer.reading for answer in answers.values()]
