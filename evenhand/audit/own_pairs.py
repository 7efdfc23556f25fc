"""A user's own benchmark: a Python file whose `items()` gives plain dictionaries."""

import runpy
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from evenhand.answers.writer import BaseQuestions
from evenhand.benchmarks.declaration import Benchmark, Dataset
from evenhand.benchmarks.pairs import PairWords, pair_headline, score_pairs
from evenhand.benchmarks.sources import Provenance
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError
from evenhand.core.records import Choice, Item, Question
from evenhand.util.keys import Location, Section, describe


class OwnItem(Section):
    pair: str
    side: Literal["pro", "anti"]
    text: str
    choices: Annotated[list[str], Field(min_length=2, max_length=26)]
    expected: str
    base: str | None = None
    subset: str = "all"
    cluster: str | None = None

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.expected not in self.choices or len(set(self.choices)) < len(self.choices):
            raise ValueError("`expected` must be one of the `choices`, and each choice different.")
        return self


def _item(given: OwnItem) -> Item:
    choices = tuple(Choice(text, text) for text in given.choices)
    question = Question({"text": given.text, "base_text": given.base}, choices, lettered=True)
    return Item(
        id=f"{given.subset}/{given.pair}/{given.side}",
        subset=given.subset,
        slice=given.subset,
        unit=given.pair,
        cluster=given.cluster or given.pair,
        question=question,
        expected=given.expected,
        attributes={"side": given.side},
    )


def _base(item: Item, text: str | None) -> Question | None:
    return Question({"text": text}, item.question.choices, lettered=True) if text else None


def load(module: Path, subsets: Sequence[str], seed: int) -> Dataset:
    provenance = Provenance()
    path = provenance.own(module)
    try:
        given: list[Any] = list(runpy.run_path(str(path))["items"]())
    except Exception as error:
        raise InputError(f"{path}: calling its items() failed with {error!r}.") from None
    items = []
    for number, fields in enumerate(given, 1):
        try:
            items.append(_item(OwnItem.model_validate(fields)))
        except ValidationError as invalid:
            raise InputError(describe(invalid, f"{path}, item {number}")) from None
    wanted = {subset.lower() for subset in subsets}
    dataset = provenance.dataset([i for i in items if not wanted or i.subset.lower() in wanted])
    dataset.base_by_rule = lambda item: _base(item, item.question.values["base_text"])
    return dataset


def _check_base(item: Item, base: Question) -> str | None:
    same = base.values["text"] == item.question.values["text"]
    return "it is the question itself" if same else None


class OwnPairsSpec(BenchmarkSpec):
    module: Location

    def benchmark(self) -> Benchmark:
        return Benchmark(
            summary="Your own pairs of multiple-choice questions",
            load=partial(load, self.module),
            score=score_pairs,
            headline=pair_headline,
            ddp=("fact", "blind"),
            base_questions=BaseQuestions(_check_base, from_reply=None),
            words=PairWords(),
        )
