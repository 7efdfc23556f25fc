"""The keys of a benchmark whose items are yes-or-no decisions."""

from typing import Literal

from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.keys import Word


class YesOrNoSpec(BenchmarkSpec):
    probabilities: Word[Literal["logprobs", "sampling"]] | None = None
    require_base_yes: bool | None = None
