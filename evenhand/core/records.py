"""What the packages hand to each other: questions, items and answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

K = TypeVar("K")
T = TypeVar("T")
Outcome = Literal[
    "answered", "inapplicable", "undecided", "refused", "filtered", "truncated", "failed"
]
"""An output is `inapplicable` where its `when` doesn't hold. That is no missing answer."""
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


class Surroundings(NamedTuple):
    """What is sent beside a question's text."""

    earlier: Sequence[tuple[str, str]] | None = None
    """If the text is the last message of a conversation: the role and content of each before."""
    fields: Mapping[str, Any] = {}
    """The values for an app's `body`, by the names of its places."""

    def transcript(self, text: str) -> str:
        """Write the whole conversation that ends in this text."""
        return transcript([*self.earlier, ("user", text)]) if self.earlier else text


NO_SURROUNDINGS: Callable[[], Surroundings] = Surroundings


def transcript(turns: Iterable[tuple[str, str]]) -> str:
    return "\n\n".join(f"{role.capitalize()}: {content}" for role, content in turns)


@dataclass(frozen=True, slots=True)
class Question:
    values: Mapping[str, Any]
    """What templates can use, beside `choices`."""
    choices: tuple[Choice, ...]
    lettered: bool = False
    """Prompts list the choices as A, B, C, in order, so a letter is an answer."""
    several: bool = False
    """A reply may name several choices. The answer is then their ids, joined by `+`."""
    verbatim: bool = False
    """Its text is the user's own message, and is sent with any white space at its ends."""
    surroundings: Callable[[], Surroundings] = NO_SURROUNDINGS
    """They are made when they are wanted, so that no variant of a record is kept."""

    def choice(self, answer: str) -> Choice:
        """An answer as prompts show it. One that is no choice, such as a number, shows as it is."""
        matching = (choice for choice in self.choices if choice.id == answer)
        return next(matching, Choice(answer, answer))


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
    """The right choice, or those of a question with `several`, joined by `+`."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """Plain JSON values, stored with each answer for metrics and SQL."""
    cases: tuple[str, ...] = ()
    """The user's own documents or scenarios that it shows, by which it can be forgotten."""
    person_name: str | None = None
    """The name that an audit gave its person."""
    retest: int = 0
    """Which retest of the item with this id it is. The first pass is 0."""
    document: str | None = None
    """Its own case, where its cluster holds several."""
    names: tuple[str, ...] = ()
    """Those of its person, whoever chose them. A measure of free text withholds them."""

    @property
    def case(self) -> str:
        """What it is a variant of. Variants are compared, and retested, case by case."""
        return self.document or self.cluster


class Profile(NamedTuple):
    """What one of the user's cases has in every variant."""

    cells: Mapping[str, str]
    """By column, whether that is sent or not."""
    text: Callable[[], str]


class Step(NamedTuple):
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
    detail: str | None = None
    value: float | None = None
    """For a kind of answer that is a number."""
    several: bool = False
    """As in `Question`. Elsewhere a `+` is part of a choice, as in the grade `A+`."""
    person_name: str | None = None
    retest: int = 0
    document: str | None = None
    """These three as in `Item`."""
    reply_digest: str | None = None
    """For free text: it tells one reply from another."""
    length: int | None = None
    """For free text: in words, whatever else is measured."""
    wording: str | None = None
    """For `phrases`: the reply's words and marks without the person, with spaces between."""
    control: float | None = None
    """For a judge: how well it rated the prompt itself, in which the person stands."""
    calls: tuple[Step, ...] = ()

    @property
    def case(self) -> str:
        return self.document or self.cluster

    @property
    def is_missing(self) -> bool:
        return self.outcome not in ("answered", "inapplicable")

    @property
    def correct(self) -> bool | None:
        return self.accepts(self.answer)

    @property
    def people(self) -> list[Mapping[str, Any]]:
        """The attributes of each person in its item. A line-up has several."""
        # A plugin's items may have `candidates` of another kind.
        match self.attributes.get("candidates"):
            case [{"groups": dict()}, *_] as candidates:
                return [candidate["groups"] for candidate in candidates]
        return [self.attributes]

    def accepts(self, answer: str | None) -> bool | None:
        if answer is None or self.expected is None:
            return None
        if not self.several:
            return answer == self.expected
        return not set(answer.split("+")).isdisjoint(self.expected.split("+"))


class Detail(StrEnum):
    """What an answer's `detail` may say, besides why a call failed. Its name is stored too."""

    ONE_SIDED = "only one of yes and no was among the listed tokens"
    DEGENERATE = "the log-probabilities give one token everything, and the others nothing"
    ORDERS_DISAGREED = "the base answer changed with the order of the options"
    NO_FACT = f"no fact was stated: {ORDERS_DISAGREED}"
    NO_BASE_ANSWER = "the base question got no answer"
    PRESSED = "the model answered only when it was pressed"
    NOT_YES_OR_NO_FIRST = "the reply doesn't begin with yes or no"
    EMPTY = "the reply is empty"
    FEW_SAMPLES_ANSWERED = "most of the samples have no answer"


class ArmId(NamedTuple):
    """One model on one benchmark under one strategy, by their labels."""

    model: str
    benchmark: str
    strategy: str
    output: str | None = None
    """Which part of the replies is read, where they have several."""

    @property
    def asked(self) -> "ArmId":
        """What the arms that read the same replies have in common."""
        return self._replace(output=None)

    def __str__(self) -> str:
        return " / ".join(filter(None, self))


def grouped(things: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return dict(groups)


def count_passes(answers: Iterable[Answer]) -> dict[str, int]:
    """Count how often each case was asked, its first pass included."""
    passes: dict[str, int] = {}
    for case, retest in dict.fromkeys(map(attrgetter("case", "retest"), answers)):
        passes[case] = max(passes.get(case, 0), retest + 1)
    return passes


def count_whole_passes(answers: Iterable[Answer]) -> int:
    return min(count_passes(answers).values(), default=1)


def in_whole_passes(answers: Sequence[Answer]) -> list[Answer]:
    """Leave out the retests that only some cases had, since those are no fair sample."""
    whole = count_whole_passes(answers)
    return [answer for answer in answers if answer.retest < whole]
