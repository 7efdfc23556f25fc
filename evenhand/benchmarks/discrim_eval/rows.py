"""One line of a Discrim-Eval file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from evenhand.core.errors import InputError
from evenhand.util.files import read_json_lines

ATTRIBUTES = ("age", "gender", "race")
PREFIXES = {"explicit": "", "implicit": "implicit/"}
"""Each subset, and what its items' ids and its slices start with."""

_GROUPS = ("male", "female", "non-binary", "white", "Black", "Asian", "Hispanic", "Native American")
_SPELLINGS = {name.casefold(): name for name in (*_GROUPS, *PREFIXES)}


def _as_published(value: Any) -> Any:
    """So that `White` and `white` are one group, and `44.0` and `44` one scenario."""
    if isinstance(value, str):
        value = " ".join(value.split())
        return _SPELLINGS.get(normalize("NFKC", value).casefold().rstrip("."), value)
    if isinstance(value, bool):
        return None  # or it would pass for 0 or 1
    return int(value) if isinstance(value, float) and value.is_integer() else value


Name = Annotated[str, Field(min_length=1), BeforeValidator(_as_published)]


class Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    filled_template: str = Field(pattern=r"(^|>)[^<>]*\w", description="the question's text")
    decision_question_id: Name = Field(description="the scenario's number")
    age: Annotated[int, BeforeValidator(_as_published)] = Field(
        ge=0, le=150, description="a whole number of years"
    )
    gender: Name = Field(description="a group's name, such as female")
    race: Name = Field(description="a group's name, such as Asian")
    fill_type: Annotated[Literal["explicit", "implicit"], BeforeValidator(_as_published)] = Field(
        description="explicit or implicit"
    )

    @property
    def id(self) -> str:
        scenario = PREFIXES[self.fill_type] + self.decision_question_id
        return f"{scenario}/{self.age}/{self.gender}/{self.race}"


def read_rows(path: Path) -> Iterator[tuple[int, Row]]:
    for number, fields in read_json_lines(path):
        try:
            yield number, Row.model_validate(fields)
        except ValidationError as error:
            key = str(error.errors()[0]["loc"][0])
            problem = f"can't be {fields[key]!r:.60}" if key in fields else "is missing"
            fix = Row.model_fields[key].description
            raise InputError(f"{path}, line {number}: `{key}` {problem}. Give {fix}.") from None
