"""What the sections of an experiment file are made of. Each package declares its own section."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from evenhand.core.errors import unknown

T = TypeVar("T")


def from_folder(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Location = Annotated[Path, AfterValidator(from_folder)]
Several = Annotated[list[T], BeforeValidator(_listed), Field(min_length=1)]
Word = Annotated[T, BeforeValidator(_lowered)]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        raise ValueError(f"expected keys and values, not '{text[:40]}'.")

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = cls.short_form(given.strip())
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(unknown("key", str(key), known))
        return given


def describe(invalid: ValidationError, source: str) -> str:
    error = invalid.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "missing":
        message = "this key is missing. Add it"
    elif error["type"] == "string_pattern_mismatch":
        message = "give the name of an environment variable, not its value"
    where = ": ".join(filter(None, (source, place.lstrip("."))))
    return f"{where}: {message}." if where else f"{message}."
