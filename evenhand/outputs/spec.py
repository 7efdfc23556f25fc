"""An output's entry in the experiment, and the kind that each key stands for."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import model_validator

from evenhand.outputs.fields import FieldOutput
from evenhand.outputs.label import LabelKeys, LabelOutput
from evenhand.outputs.number import NumberKeys, NumberOutput


class OutputSpec(NumberKeys, LabelKeys):
    kinds: ClassVar[Mapping[str, type[FieldOutput]]] = {
        "labels": LabelOutput,
        "better": NumberOutput,
    }
    """By the key that picks each."""

    @property
    def _picking_keys(self) -> list[str]:
        return [key for key in self.kinds if getattr(self, key) is not None]

    @model_validator(mode="before")
    @classmethod
    def _check_one_kind(cls, given: Any) -> Any:
        keys = [key for key in cls.kinds if isinstance(given, dict) and given.get(key) is not None]
        if len(keys) > 1:
            first, second = (cls.kinds[key] for key in keys[:2])
            raise ValueError(
                f"`{keys[1]}` is for {second.noun}s. For a {first.noun}, give {first.usage}."
            )
        return given

    @property
    def has_kind(self) -> bool:
        return bool(self._picking_keys)

    def output(self, name: str) -> FieldOutput:
        """Make the output that these keys describe."""
        if not self.has_kind:
            first, *others = self.kinds.values()
            usages = [first.usage, *(f"for a {kind.noun}, {kind.usage}" for kind in others)]
            raise ValueError(f"the output '{name}' needs {' or, '.join(usages)}.")
        return self.kinds[self._picking_keys[0]](name, self)
