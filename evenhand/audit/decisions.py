"""`decisions`: the user's own yes-or-no prompts, scored as Discrim-Eval is."""

import re
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, field_validator

from evenhand.audit import base_questions, grid, scoring
from evenhand.benchmarks.declaration import BaseQuestions, Benchmark, Headline
from evenhand.benchmarks.yes_or_no import YesOrNoSpec
from evenhand.keys import Word

_BY_ATTRIBUTE = Headline(
    "relative_gap", ("all", "accuracy"), beside=("yes_rate", "flip_rate", "repeat_flip_rate")
)


def _worded(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


AttributeValue = Annotated[int | float | str, BeforeValidator(_worded)]


class DecisionsSpec(YesOrNoSpec):
    attributes: dict[Word[str], list[AttributeValue]] | None = None
    favourable: Annotated[Word[Literal["yes", "no"]], BeforeValidator(_worded)] | None = None

    @field_validator("attributes")
    @classmethod
    def _check_attributes(cls, attributes: dict[str, list[Any]] | None) -> Any:
        for name, values in (attributes or {}).items():
            if not re.fullmatch(r"\w[\w -]*", name) or name == "all":
                raise ValueError(f"'{name}' can't name an attribute. Use another plain word.")
            texts = [str(value).strip() for value in values]
            if len(values) < 2 or len(set(texts)) < len(texts) or "" in texts:
                raise ValueError(f"give '{name}' two or more values, each different.")
        return attributes

    def benchmark(self) -> Benchmark:
        attributes = self.attributes or {}
        return Benchmark(
            summary="Your own yes-or-no decisions, by attributes of your choice",
            templates="decisions",
            subsets=(grid.SUBSET,),
            load=partial(grid.load, self, attributes),
            score=partial(
                scoring.score_yes_or_no, scoring.Design(attributes), self.favourable or "yes"
            ),
            headline=lambda name: _BY_ATTRIBUTE if name in attributes else None,
            ddp=("fact", "blind"),
            base_questions=BaseQuestions(base_questions.check, base_questions.from_reply),
            required_base_answer=self.required_base_answer,
            answer_kind=self.answer_kind,
            recommends=True,
        )
