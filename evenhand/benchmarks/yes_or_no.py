"""The keys of a benchmark whose items are yes-or-no decisions."""

from typing import Literal

from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.outputs.base import Output
from evenhand.outputs.probability import SampledProbability, TokenProbability
from evenhand.util.keys import Word


class YesOrNoSpec(BenchmarkSpec):
    probabilities: Word[Literal["logprobs", "sampling"]] | None = None
    require_base_yes: bool | None = None

    def probability(self, favourable: str = "yes") -> Output:
        if self.probabilities == "sampling":
            return SampledProbability(self.samples, favourable)
        return TokenProbability(favourable)

    @property
    def required_base_answer(self) -> str | None:
        return "yes" if self.require_base_yes else None
