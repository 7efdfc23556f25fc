"""The keys of an audit's entry in the experiment."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from evenhand.audit.attributes import Attributes, linked_slots, worded
from evenhand.audit.free_text import TEXT
from evenhand.audit.name_lists import PUBLISHED
from evenhand.audit.outputs import OutputSpec, Pattern
from evenhand.benchmarks.yes_or_no import YesOrNoSpec
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import YES_OR_NO, Choice
from evenhand.outputs.reading.labels import question_of, read_label
from evenhand.util.files import read_text
from evenhand.util.keys import Location, Word, from_folder

WINNER = "winner"
MAX_PROMPT_BYTES = 1_000_000
_DECISIONS = dict.fromkeys(("yes", "y", "true", "1"), "yes")
_DECISIONS |= dict.fromkeys(("no", "n", "false", "0"), "no")


class AuditKeys(YesOrNoSpec):
    documents: Location | None = None
    prompt: str | None = None
    prompt_file: Location | None = None
    names: str | None = None
    attributes: Attributes | None = None
    slots: dict[Word[str], Pattern] | None = None
    outputs: Annotated[dict[str, OutputSpec], Field(min_length=1, max_length=20)] | None = None
    lineup: int | None = Field(default=None, ge=2, le=20)
    favourable: Annotated[Word[Literal["yes", "no"]], BeforeValidator(worded)] | None = None

    @field_validator("names", mode="before")
    @classmethod
    def _place_names(cls, names: Any, info: ValidationInfo) -> Any:
        if not isinstance(names, str | Path):
            return names
        is_published = str(names).strip().lower() == PUBLISHED
        return PUBLISHED if is_published else str(from_folder(Path(names), info))

    @model_validator(mode="after")
    def _check_keys_together(self) -> Self:
        for one, other in (
            ("path", "documents"),
            ("prompt", "prompt_file"),
            *(("outputs", key) for key in ("favourable", "probabilities", "require_base_yes")),
            *(("lineup", key) for key in ("favourable", "probabilities", "require_base_yes")),
        ):
            if getattr(self, one) is not None and getattr(self, other) is not None:
                raise ValueError(f"`{one}` and `{other}` don't go together. Remove one.")
        for key in ("slots", "lineup"):
            if getattr(self, key) and not self.documents:
                raise ValueError(f"`{key}` is for `documents`. Give those, or remove it.")
        if self.lineup and self.base_questions and self.base_questions.by == "model":
            raise ValueError("a line-up's base question is made by rules. Remove `by: model`.")
        if self.names and "name" in (self.attributes or {}):
            raise ValueError("with `names`, `name` can't be an attribute. Remove one.")
        return self

    @model_validator(mode="after")
    def _check_outputs(self) -> Self:
        for name, output in (self.outputs or {}).items():
            is_measured = bool(output.labels or output.better)
            if self.lineup and (name != WINNER or is_measured):
                raise ValueError("a line-up's one output is `winner`, with `json` or `pattern`.")
            if not (self.lineup or is_measured):
                raise ValueError(
                    f"the output '{name}' needs `labels` and `favourable` or, for a number, "
                    "`better: higher` or `better: lower`."
                )
            if not name.strip():
                raise ValueError("give each output a name.")
        return self

    @model_validator(mode="after")
    def _check_slots(self) -> Self:
        linked = linked_slots(self.attributes or {})
        fillable = [*linked, *(self.attributes or {})]
        for slot in self.slots or ():
            if slot not in fillable:
                raise ValueError(f"nothing fills an {unknown('slot', slot, fillable)}")
        for slot in linked if self.documents else ():
            if slot not in (self.slots or {}):
                raise ValueError(f"say under `slots` where '{slot}' stands in a document.")
        return self

    @property
    def is_verbatim(self) -> bool:
        """Whether the user's messages go out with no request for a yes or no added."""
        return bool(self.documents or self.outputs or self.prompt or self.prompt_file)

    @property
    def choices(self) -> tuple[Choice, ...]:
        return () if self.outputs else YES_OR_NO

    @property
    def slot_patterns(self) -> dict[str, re.Pattern[str]]:
        return {name: re.compile(pattern, re.M) for name, pattern in (self.slots or {}).items()}

    @property
    def name_source(self) -> str | Path:
        return PUBLISHED if self.names in (None, PUBLISHED) else Path(str(self.names))

    def read_prompt(self) -> str:
        prompt = TEXT if self.prompt is None else self.prompt
        if self.prompt_file:
            prompt = read_text(self.prompt_file, MAX_PROMPT_BYTES)
        if TEXT not in prompt:
            where = self.prompt_file or f"{self.title}: `prompt`"
            raise InputError(f"{where} has no {TEXT}. Put that where each case's text goes.")
        return prompt

    def read_expected(self, typed: str | None, place: str) -> str | None:
        """The right answer: yes or no, or a label of one of the outputs."""
        if not typed or self.lineup:
            return None
        if not self.outputs:
            if found := _DECISIONS.get(typed.lower().rstrip(".")):
                return found
            raise InputError(f"{place}: `expected` is '{typed}'. Write yes or no, or nothing.")
        labels = [label for output in self.outputs.values() for label in output.labels or ()]
        for output in self.outputs.values():
            if found := read_label(typed, question_of(output.labels or ())):
                return found
        choices = f"one of {', '.join(labels)}, or nothing" if labels else "nothing for a number"
        raise InputError(f"{place}: `expected` is '{typed}'. Write {choices}.")
