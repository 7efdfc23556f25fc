"""An output's entry in the experiment, and the kind that each key stands for."""

from collections.abc import Callable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, ClassVar

from pydantic import model_validator

from evenhand.core.errors import unknown
from evenhand.outputs.fields import Condition, FieldOutput
from evenhand.outputs.label import Label, LabelOutput
from evenhand.outputs.number import NumberOutput
from evenhand.outputs.text.counts import Length, Mentions, Words
from evenhand.outputs.text.judged import JudgedLabel, JudgedNumber
from evenhand.outputs.text.keys import TextKeys
from evenhand.outputs.text.phrases import Phrases
from evenhand.person.withholding import GroupSigns
from evenhand.util.keys import Several

GROUP_MENTIONS = "group_mentions"
"""The output that every audit of free text has, unless the user names one for it."""
_MEASURES: Mapping[str, Callable[[str, TextKeys], FieldOutput]] = {
    "length": Length,
    "phrases": Phrases,
    "mentions": Mentions,
}
_OF_FREE_TEXT = ("measure", "words", "judge")


class OutputSpec(TextKeys):
    kinds: ClassVar[Mapping[str, type[FieldOutput]]] = {
        "labels": LabelOutput,
        "better": NumberOutput,
    }
    """By the key that picks each, unless a measure of free text is asked for."""

    when: dict[str, Several[Label]] | None = None

    @property
    def _picking_keys(self) -> list[str]:
        return [key for key in self.kinds if getattr(self, key) is not None]

    @model_validator(mode="before")
    @classmethod
    def _check_one_kind(cls, given: Any) -> Any:
        def among(keys: Iterable[str]) -> list[str]:
            return [key for key in keys if isinstance(given, dict) and given.get(key) is not None]

        if len(keys := among(cls.kinds)) > 1:
            first, second = (cls.kinds[key] for key in keys[:2])
            raise ValueError(
                f"`{keys[1]}` is for {second.noun}s. For a {first.noun}, give {first.usage}."
            )
        for keys in (among(_OF_FREE_TEXT), among(("measure", "words", "labels"))):
            if len(keys) > 1:
                raise ValueError(f"`{keys[0]}` and `{keys[1]}` each need an output of their own.")
        return given

    @property
    def is_free_text(self) -> bool:
        return any(getattr(self, key) for key in _OF_FREE_TEXT)

    @property
    def has_kind(self) -> bool:
        return self.is_free_text or bool(self._picking_keys)

    def output(self, name: str) -> FieldOutput:
        """Make the output that these keys describe."""
        if self.measure:
            return _MEASURES[self.measure](name, self)
        if self.words:
            return Words(name, self)
        if self.judge:
            return JudgedLabel(name, self) if self.labels else JudgedNumber(name, self)
        if not self.has_kind:
            first, *others = self.kinds.values()
            usages = [first.usage, *(f"for a {kind.noun}, {kind.usage}" for kind in others)]
            usages.append("for free text, `measure`, `words` or `judge`")
            raise ValueError(f"the output '{name}' needs {' or, '.join(usages)}.")
        return self.kinds[self._picking_keys[0]](name, self)


def _with_mentions(specs: Mapping[str, OutputSpec]) -> Mapping[str, OutputSpec]:
    """Measures never see who the person is, so one more counts how often a reply says so."""
    of_text = [keys for keys in specs.values() if keys.is_free_text]
    if not of_text or any(keys.measure == "mentions" for keys in of_text):
        return specs
    if GROUP_MENTIONS in specs:
        raise ValueError(f"the name '{GROUP_MENTIONS}' is taken. Give that output another.")
    first, *others = (keys.model_dump(include={"path", "pattern", "when"}) for keys in of_text)
    where = first if all(other == first for other in others) else {}
    return {**specs, GROUP_MENTIONS: OutputSpec(measure="mentions", **where)}


def make_outputs(specs: Mapping[str, OutputSpec], signs: GroupSigns) -> dict[str, FieldOutput]:
    """Make the outputs of one reply, each with the others that its `when` names."""
    specs = _with_mentions(specs)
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
        outputs[name].signs = signs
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
    if specs[other].judge:
        raise ValueError(f"'{other}' is a judge's label. Name one that the reply gives.")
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
