"""The keys of an output: where it stands in a reply, and what is good for the person."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from evenhand.core.errors import unknown
from evenhand.outputs.fields import LabelAnswer, NumberAnswer
from evenhand.outputs.reading import fields
from evenhand.util.keys import Section, Several, Word

MAX_LABELS = 100


def _check_pattern(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is no regular expression: {error}. Use single quotes.") from None
    if not groups:
        raise ValueError(
            r"the pattern has no group. Put brackets around the part to take, as in 'Score: (\d+)'."
        )
    return pattern


def _as_text(label: Any) -> Any:
    return str(label).lower() if isinstance(label, bool) else label


Pattern = Annotated[str, AfterValidator(_check_pattern)]
Label = Annotated[str, BeforeValidator(_as_text), AfterValidator(str.strip), Field(min_length=1)]


class OutputSpec(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    path: str | None = Field(default=None, alias="json", min_length=1)
    pattern: Pattern | None = None
    labels: Annotated[Several[Label], Field(max_length=MAX_LABELS)] | None = None
    favourable: Several[Label] | None = None
    better: Word[Literal["higher", "lower"]] | None = None

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if self.labels is None:
            if self.favourable:
                raise ValueError("`favourable` needs `labels`: list all that a reply may give.")
            return self
        by_folded = {label.casefold(): label for label in self.labels}
        if self.better:
            raise ValueError("`better` is for numbers. With `labels`, give `favourable`.")
        if len(by_folded) < max(len(self.labels), 2):
            raise ValueError("give two or more `labels`, each different.")
        for label in self.favourable or ():
            if label.casefold() not in by_folded:
                raise ValueError(f"in `favourable`, {unknown('label', label, self.labels)}")
        self.favourable = [by_folded[label.casefold()] for label in self.favourable or ()]
        if not 0 < len(set(self.favourable)) < len(self.labels):
            raise ValueError("list under `favourable` the labels that are good news, but not all.")
        return self

    @property
    def field(self) -> fields.Field:
        pattern = re.compile(self.pattern, re.I | re.M) if self.pattern else None
        return fields.Field(self.path and self.path.removeprefix("$."), pattern)

    @property
    def sign(self) -> int:
        return -1 if self.better == "lower" else 1

    @property
    def answer_kind(self) -> LabelAnswer | NumberAnswer:
        if self.labels and self.favourable:
            return LabelAnswer(self.field, self.labels, self.favourable)
        return NumberAnswer(self.field, self.sign)
