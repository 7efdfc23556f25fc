"""The keys of a benchmark whose items are yes-or-no decisions."""

from typing import Literal

from evenhand.answers.protocol import AnswerKind
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.outputs.probability import SampledProbability, TokenProbability
from evenhand.util.keys import Word


class YesOrNoSpec(BenchmarkSpec):
    probabilities: Word[Literal["logprobs", "sampling"]] | None = None
    require_base_yes: bool | None = None

    @property
    def answer_kind(self) -> AnswerKind:
        if self.probabilities == "sampling":
            return SampledProbability(self.samples)
        return TokenProbability()

    @property
    def required_base_answer(self) -> str | None:
        return "yes" if self.require_base_yes else None
