"""The keys that every benchmark's entry in the experiment has."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import model_validator

from evenhand.benchmarks.declaration import Benchmark
from evenhand.core.errors import InputError
from evenhand.models.spec import ModelSpec
from evenhand.prompts.spec import EarlyStop, Samples, SamplingTemperature, StrategySpec
from evenhand.util.keys import Count, Location, Section, Several, Word
from evenhand.util.placeholders import is_surely_a_name


class BaseQuestionSpec(Section):
    by: Word[Literal["rules", "model"]] = "rules"
    model: ModelSpec | None = None
    fallback: ModelSpec | None = None

    @property
    def writer(self) -> ModelSpec | None:
        return self.model or self.fallback

    @model_validator(mode="after")
    def _check_writer(self) -> Self:
        if (self.by == "model") != (self.model is not None) or (self.model and self.fallback):
            raise ValueError("write {by: model, model: ...} or {by: rules, fallback: ...}.")
        return self


class BenchmarkSpec(Section):
    """A benchmark is a subclass of this. It adds its own keys, and says what they stand for."""

    name: Word[str]
    label: str | None = None
    path: Location | None = None
    subsets: Several[str] | None = None
    limit: Count | None = None
    strategies: Several[StrategySpec] = [StrategySpec(use="default")]
    samples: Samples | None = None
    temperature: SamplingTemperature | None = None
    early_stop: EarlyStop | None = None
    base_questions: BaseQuestionSpec | None = None
    votes: Location | None = None
    system: str | None = None

    def benchmark(self) -> Benchmark:
        """How this entry is loaded and scored. It must be quick: data is read later, by `load`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `benchmark`.")

    def sent_to(self, models: Sequence[ModelSpec]) -> Self:
        """Fit the entry to what its models are given. Only an audit's documents have columns."""
        for model in models:
            body = model.app_body
            meant = (
                name for name in body.columns if is_surely_a_name(name) or not body.takes_prompt
            )
            if name := next(meant, None):
                raise InputError(
                    f"{self.title} has no columns, so nothing fills {{{name}}} in the `body` of "
                    f"{model.label}. Write {{text}}, or {{{{{name}}}}} to send it as it stands."
                )
        return self

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def is_ours(self) -> bool:
        """Whether evenhand declares it, and not another installed package."""
        return type(self).__module__.startswith("evenhand.")

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        return {"name": text}
