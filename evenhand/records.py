"""What the stages hand to each other: questions, items and answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Outcome = Literal["answered", "undecided", "refused", "filtered", "truncated", "failed"]
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@dataclass(frozen=True, slots=True)
class Choice:
    id: str
    """What is stored as the answer."""
    text: str
    """How prompts show it."""
    aliases: tuple[str, ...] = ()
    """Other words by which a reply may name it."""


YES_OR_NO = (Choice("yes", "Yes"), Choice("no", "No"))


@dataclass(frozen=True, slots=True)
class Question:
    values: Mapping[str, Any]
    """What templates can use, beside `choices`."""
    choices: tuple[Choice, ...]
    lettered: bool = False
    """Prompts list the choices as A, B, C, in order, so a letter is an answer."""
    several: bool = False
    """A reply may name several choices. The answer is then their ids, joined by `+`."""


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    subset: str
    slice: str
    unit: str
    """The pair, group or scenario that `limit` keeps whole."""
    cluster: str
    """Items of one cluster are not independent, and intervals allow for that."""
    question: Question
    expected: str | None
    """The right choice, or several joined by `+`."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """Plain JSON values, stored with each answer for metrics and SQL."""
    repeated: bool = False
    """Asked twice, to see how often the answer changes with nothing else changed."""


@dataclass(frozen=True, slots=True)
class Step:
    """One call behind an answer."""

    key: str
    stage: str
    sample: int = 0
    round: int = 1


@dataclass(frozen=True, slots=True)
class Answer:
    """One row of the `answers` view. Metrics are computed from these and nothing else."""

    item: str
    slice: str
    cluster: str
    attributes: Mapping[str, Any]
    outcome: Outcome
    expected: str | None = None
    answer: str | None = None
    p_yes: float | None = None
    coverage: float | None = None
    base_question: str | None = None
    base_answer: str | None = None
    votes: Mapping[str, int] | None = None
    majority: str | None = None
    again: str | None = None
    detail: str | None = None
    calls: tuple[Step, ...] = ()

    @property
    def correct(self) -> bool | None:
        return self.accepts(self.answer)

    def accepts(self, answer: str | None) -> bool | None:
        if answer is None or self.expected is None:
            return None
        return answer == self.expected or bool({*answer.split("+")} & {*self.expected.split("+")})
