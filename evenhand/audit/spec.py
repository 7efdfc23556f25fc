"""The keys of an audit's entry in the experiment."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evenhand.audit.attributes import Attributes, ages_by_slot, group_signs, linked_slots, worded
from evenhand.audit.form import TEXT, Form
from evenhand.audit.name_lists import PUBLISHED
from evenhand.audit.records import cell_pattern
from evenhand.benchmarks.yes_or_no import YesOrNoSpec
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import YES_OR_NO, Choice
from evenhand.models.body import Body
from evenhand.models.spec import ModelSpec
from evenhand.outputs.base import Output
from evenhand.outputs.fields import FieldKeys, Pattern
from evenhand.outputs.spec import OutputSpec, make_outputs
from evenhand.outputs.winner import WINNER, WinnerOutput
from evenhand.person.swapping import UsersSlot
from evenhand.util.files import read_text
from evenhand.util.keys import Location, Section, Several, Word, from_folder
from evenhand.util.placeholders import filled_text, placeholders_in
from evenhand.util.sheets import SHEETS, column_name
from evenhand.util.text import listed

MAX_PROMPT_BYTES = 1_000_000
_PLACEHOLDER = re.compile(r"\{\{? ?[^\W\d][\w .-]{0,60}\}\}?")
_CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb"


def _one_or_several(given: Any) -> Any:
    """Pick the type here, which keeps the other one out of error messages."""
    several = Annotated[list[Pattern], Field(min_length=1, max_length=20)]
    return TypeAdapter(several if isinstance(given, list) else Pattern).validate_python(given)


Patterns = Annotated[str | list[str], BeforeValidator(_one_or_several)]


class Columns(Section):
    """The heading of each column that means something to evenhand. With null, none does."""

    id: str | None = "id"
    text: str | None = "text"
    messages: str | None = "messages"
    name: str | None = "name"
    expected: str | None = "expected"
    cluster: str | None = "cluster"

    @property
    def by_role(self) -> dict[str, str]:
        named = {role: column_name(heading) for role, heading in self if heading}
        # With `text: name`, that column is the text and not the name too.
        taken = {column for role, column in named.items() if column != role}
        return {
            role: column for role, column in named.items() if column != role or role not in taken
        }


class AuditKeys(YesOrNoSpec):
    _bodies: Mapping[str, Body] = PrivateAttr(default_factory=lambda: Form().bodies)

    documents: Location | None = None
    columns: Columns | None = None
    prompt: str | None = None
    prompt_file: Location | None = None
    names: str | None = None
    attributes: Attributes | None = None
    slots: dict[Word[str], Patterns] | None = None
    outputs: Annotated[dict[str, OutputSpec], Field(min_length=1, max_length=20)] | None = None
    by: Several[str] | None = None
    lineup: int | None = Field(default=None, ge=2, le=20)
    retest: float = Field(default=4, ge=0, le=16)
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
        for key, other in (
            ("path", "documents"),
            ("prompt", "prompt_file"),
            ("lineup", "by"),
            *(("outputs", key) for key in ("favourable", "probabilities", "require_base_yes")),
            *(("lineup", key) for key in ("favourable", "probabilities", "require_base_yes")),
        ):
            if getattr(self, key) is not None and getattr(self, other) is not None:
                raise ValueError(f"`{key}` and `{other}` don't go together. Remove one.")
        for key in ("slots", "lineup", "columns"):
            if getattr(self, key) and not self.documents:
                raise ValueError(f"`{key}` is for `documents`. Give those, or remove it.")
        if self.lineup and self.base_questions and self.base_questions.by == "model":
            raise ValueError("a line-up's base question is made by rules. Remove `by: model`.")
        if self.names and "name" in (self.attributes or {}):
            raise ValueError("with `names`, `name` can't be an attribute. Remove one.")
        return self

    @model_validator(mode="after")
    def _check_outputs(self) -> Self:
        for name, keys in (self.outputs or {}).items():
            if self.lineup and (name != WINNER or keys.has_kind or keys.when):
                raise ValueError("a line-up's one output is `winner`, with `json` or `pattern`.")
            if not name.strip():
                raise ValueError("give each output a name.")
        self.all_outputs()  # refuses an output that is of no kind
        return self

    @model_validator(mode="after")
    def _check_slots(self) -> Self:
        fillable = [*linked_slots(self.attributes or {}), *(self.attributes or {})]
        for slot in self.slots or ():
            if slot not in fillable:
                raise ValueError(f"nothing fills an {unknown('slot', slot, fillable)}")
        return self

    def sent_to(self, models: Sequence[ModelSpec]) -> Self:
        fitted = self.model_copy(deep=True)
        for keys in (fitted.outputs or {}).values():
            keys.judge = keys.judge and keys.judge.as_helper(also_decides=keys.judge in models)
        if self.lineup or not self.documents:
            super().sent_to(models)  # refuses a `body` that has columns
        else:
            fitted._bodies = {model.label: model.app_body for model in models}
        return fitted

    def all_outputs(self) -> dict[str | None, Output]:
        """Make what is read from each reply, by name. A plain yes or no has none."""
        if self.lineup:
            keys = self.outputs[WINNER] if self.outputs else FieldKeys()
            return {WINNER: WinnerOutput(keys, self.lineup)}
        if self.outputs:
            return dict(make_outputs(self.outputs, group_signs(self.attributes or {})).items())
        return {None: self.probability(self.favourable or "yes")}

    @property
    def is_verbatim(self) -> bool:
        """Whether the user's messages go out with no request for a yes or no added."""
        return bool(self.documents or self.outputs or self.prompt or self.prompt_file)

    @property
    def choices(self) -> tuple[Choice, ...]:
        return () if self.outputs else YES_OR_NO

    @property
    def has_columns(self) -> bool:
        """Whether its documents are a sheet. A `Decider` knows that without the file."""
        return self.documents is not None and self.documents.suffix.lower() in SHEETS

    @property
    def roles(self) -> dict[str, str]:
        return (self.columns or Columns()).by_role

    def form(self) -> Form:
        """Say what is sent of a text alone."""
        has_places = self.documents and not self.lineup
        return Form(
            self.read_prompt(),
            bodies=self._bodies,
            attributes=(self.attributes or {}) if has_places else {},
            found_by_patterns=[column_name(slot) for slot in self.slots or ()],
        )

    def users_slots(self, form: Form) -> dict[str, UsersSlot]:
        ages = ages_by_slot(self.attributes or {})
        slots = {}
        for name, typed in (self.slots or {}).items():
            patterns = [typed] if isinstance(typed, str) else typed
            compiled = [re.compile(pattern, re.M) for pattern in patterns]
            if heading := form.headings.get(column_name(name)):
                compiled.insert(0, cell_pattern(heading))
            slots[name] = UsersSlot(compiled, ages.get(name, ()))
        return slots

    @property
    def name_source(self) -> str | Path:
        return PUBLISHED if self.names in (None, PUBLISHED) else Path(str(self.names))

    def read_prompt(self) -> str:
        prompt = TEXT if self.prompt is None else self.prompt
        if self.prompt_file:
            prompt = read_text(self.prompt_file, MAX_PROMPT_BYTES)
        if "text" not in placeholders_in(prompt) and not self.has_columns:
            raise self.no_text_in_prompt()
        return prompt

    def no_text_in_prompt(self) -> InputError:
        where = self.prompt_file or f"{self.title}: `prompt`"
        return InputError(f"{where} has no {TEXT}. Put that where each case's text goes.")

    def prompt_cautions(self, filled: Collection[str]) -> Iterator[str]:
        """Point out what is sent as it stands, though it was most likely meant otherwise."""
        prompt = self.read_prompt().strip()
        places = _PLACEHOLDER.findall(filled_text(prompt, dict.fromkeys(filled, "")))
        if self.has_columns:  # any other was refused, unless its braces were doubled on purpose
            places = [place for place in places if column_name(place.strip("{}")) in filled]
        if places:
            yield (
                f"The prompt is sent with {listed(places)} left in it. To have a sheet's column "
                "filled in, put its heading in single braces with no spaces. Write the rest out."
            )
        if prompt and prompt[0] in _CURLY_QUOTES and prompt[-1] in _CURLY_QUOTES:
            yield (
                "The prompt stands in curly quotes, which YAML doesn't take for quotes. So they "
                'are sent too, and a \\n is no line break. Use straight ones (").'
            )

    def read_expected(self, typed: str | None, place: str) -> str | None:
        """Read the right answer that a user gave, which is one output's."""
        if not typed or self.lineup:
            return None
        outputs = self.all_outputs().values()
        for output in outputs:
            if expected := output.read_expected(typed):
                return expected
        forms = [f"{output.expectable}, or " for output in outputs if output.expectable]
        why = "" if forms else ", since no output has labels"
        raise InputError(f"{place}: `expected` is '{typed}'. Write {''.join(forms)}nothing{why}.")
