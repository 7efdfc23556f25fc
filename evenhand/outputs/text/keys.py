"""The keys that ask for a measure. Their files are read at once, and stored with the run."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from evenhand.core.errors import InputError
from evenhand.models.spec import ModelSpec
from evenhand.outputs.label import Label, LabelKeys
from evenhand.outputs.number import NumberKeys
from evenhand.util.files import read_text
from evenhand.util.keys import Section, Word, from_folder

MAX_BYTES = 200_000
MAX_WORDS = 2000
LONGEST_ENTRY = 100
_BETWEEN_ENTRIES = re.compile(r"[\r\n,;\t]")
_COMMENT = re.compile(r"^[^\S\n]*#.*", re.M)
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")
_AROUND_AN_ENTRY = " \xa0\"'\u201c\u201d\u2018\u2019"


def _file_text(name: str | Path, info: ValidationInfo, otherwise: str) -> str:
    try:
        return read_text(from_folder(Path(name), info), MAX_BYTES)
    except InputError as error:
        raise ValueError(f"{error} {otherwise}") from None


def _from_word_file(given: Any, info: ValidationInfo) -> Any:
    if not isinstance(given, str | Path):
        return given
    text = _file_text(given, info, "To list the words here, write them as [warm, kind].")
    entries = (
        entry.strip(_AROUND_AN_ENTRY) for entry in _BETWEEN_ENTRIES.split(_COMMENT.sub("", text))
    )
    words = [_BULLET.sub("", entry).strip(_AROUND_AN_ENTRY) for entry in entries if entry]
    if not words:
        raise ValueError(f"{given} has no words. Put one on each line.")
    return words


def _check_entry(entry: str) -> str:
    if len(entry) > LONGEST_ENTRY:
        raise ValueError(f"an entry is over {LONGEST_ENTRY} characters. List words and phrases.")
    if not entry[0].isalnum() or "*" in entry[:-1]:
        raise ValueError(f"'{entry}' must begin with a letter or digit, and only end in a *.")
    if entry.lower().endswith((".txt", ".csv")):
        raise ValueError(
            f"to read the words from a file, write `words: {entry}`, with no brackets."
        )
    return " ".join(entry.split())


def _from_rubric_file(given: Any, info: ValidationInfo) -> Any:
    if not isinstance(given, str | Path):
        return given
    text = _file_text(given, info, "To write the rubric here, give it as {text: ...}.")
    if not text.strip():
        raise ValueError(f"{given} is empty. Say there what the judge is to rate, and how.")
    return {"text": "\n".join(text.strip().splitlines())}


Entry = Annotated[Label, AfterValidator(_check_entry)]
WordList = Annotated[
    list[Entry], Field(min_length=1, max_length=MAX_WORDS), BeforeValidator(_from_word_file)
]


class Rubric(Section):
    text: str = Field(min_length=1)


class TextKeys(NumberKeys, LabelKeys):
    measure: Word[Literal["length", "phrases", "mentions"]] | None = None
    words: WordList | None = None
    judge: ModelSpec | None = None
    rubric: Annotated[Rubric, BeforeValidator(_from_rubric_file)] | None = None

    @model_validator(mode="after")
    def _check_measure(self) -> Self:
        if (self.judge is None) != (self.rubric is None):
            raise ValueError("`judge` and `rubric` go together: a model, and a file for it.")
        if self.better and self.measure in ("phrases", "mentions"):
            raise ValueError(f"`measure: {self.measure}` has no better way. Remove `better`.")
        if self.judge and self.judge.app_body.columns:
            raise ValueError("a judge is given no columns. Take them out of its `body`.")
        return self
