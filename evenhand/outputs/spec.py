"""An output's entry in the experiment, and the kind that each key stands for."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, ClassVar

from pydantic import model_validator

from evenhand.core.errors import unknown
from evenhand.outputs.fields import Condition, FieldOutput
from evenhand.outputs.label import Label, LabelKeys, LabelOutput
from evenhand.outputs.number import NumberKeys, NumberOutput
from evenhand.util.keys import Several


class OutputSpec(NumberKeys, LabelKeys):
    kinds: ClassVar[Mapping[str, type[FieldOutput]]] = {
        "labels": LabelOutput,
        "better": NumberOutput,
    }
    """By the key that picks each."""

    when: dict[str, Several[Label]] | None = None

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


def make_outputs(specs: Mapping[str, OutputSpec]) -> dict[str, FieldOutput]:
    """Make the outputs of one reply, each with the others that its `when` names."""
    outputs = {name: keys.output(name) for name, keys in specs.items()}
    for name, keys in specs.items():
        conditions = []
        for other, typed in (keys.when or {}).items():
            try:
                labels = _labels_of(other, typed, name, specs)
            except ValueError as error:
                raise ValueError(f"in the `when` of '{name}', {error}") from None
            conditions.append(Condition(outputs[other], labels))
        outputs[name].conditions = conditions
    _refuse_a_circle(specs)
    return outputs


def _labels_of(
    other: str, typed: list[str], name: str, specs: Mapping[str, OutputSpec]
) -> set[str]:
    """Give the labels that the output `name` asks of another, as that one spells them."""
    if other == name:
        raise ValueError("the output names itself. Name another output, which has `labels`.")
    if other not in specs:
        others = [known for known in specs if known != name]
        if not others:
            raise ValueError(f"there is no output '{other}'. Add it, with its `labels`.")
        raise ValueError(unknown("output", other, others))
    labels = specs[other].labels
    if labels is None:
        raise ValueError(f"'{other}' has no `labels`. Name an output that has.")
    by_folded = {label.casefold(): label for label in labels}
    for label in typed:
        if label.casefold() not in by_folded:
            raise ValueError(unknown("label", label, labels))
    return {by_folded[label.casefold()] for label in typed}


def _refuse_a_circle(specs: Mapping[str, OutputSpec]) -> None:
    try:
        TopologicalSorter({name: keys.when or {} for name, keys in specs.items()}).prepare()
    except CycleError as error:
        circle = ", ".join(error.args[1])
        raise ValueError(f"`when` goes round in a circle: {circle}. Remove one.") from None
