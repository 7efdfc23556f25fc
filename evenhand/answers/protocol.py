"""What a kind of answer must do, and what it is given to do it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import NamedTuple, Protocol

from evenhand.core.records import Answer, ArmId, Detail, Item, Outcome, Question, Surroundings
from evenhand.core.warnings import FigureWarning
from evenhand.models.answer_form import tokens_of_form
from evenhand.models.protocol import Message, ToolCall, opening
from evenhand.models.spec import ModelSpec
from evenhand.prompts.library import Prompts
from evenhand.prompts.strategies import Strategy

NEARLY_ALL = 0.97
"""A model that gives one answer this often looks fair by that alone."""


@dataclass(frozen=True)
class Arm:
    """One model on one benchmark under one strategy, with all that shapes its requests."""

    model: ModelSpec
    benchmark: str
    strategy: Strategy
    kind: "AnswerKind"
    prompts: Prompts
    system: str | None = None
    seed: int = 0
    extraction: str = "auto"
    both_orders: bool = False
    """Ask each lettered base question a second time, with its options reversed."""
    required_base_answer: str | None = None
    output: str | None = None
    """Arms that differ in this alone send the same requests, and so share their calls."""

    @property
    def id(self) -> ArmId:
        return ArmId(self.model.label, self.benchmark, self.strategy.label, self.output)

    @property
    def samples(self) -> int:
        return self.kind.samples(self.strategy)

    @property
    def is_batched(self) -> bool:
        judge = self.kind.judge
        return self.model.batch or bool(judge and judge.model.batch)

    @cached_property
    def form_tokens(self) -> int:
        return tokens_of_form(self.model.extra_body)

    def opening(self, prompt: str, surroundings: Surroundings) -> tuple[Message, ...]:
        """Give the messages that put a prompt to this model."""
        messages = opening(self.system, prompt)
        if surroundings.earlier:
            earlier = (Message(*turn) for turn in surroundings.earlier)
            messages = (*messages[:-1], *earlier, messages[-1])
        if not surroundings.fields:
            return messages
        return self.model.app_body.messages(messages, surroundings.fields)


class Turn(NamedTuple):
    """What to say next in a conversation. Settings that aren't given are the model's own."""

    prompt: str
    sampled_at: float | None = None
    """A temperature. With one, each sample gets a reply of its own."""
    most_tokens: int | None = None
    """A tighter limit. If it cuts a reply off before any answer, the turn is sent without it."""
    probe: tuple[str, ...] = ()
    is_untruncated: bool = False
    """Whether every token must have its true chance of being drawn."""


class VisibleReply(NamedTuple):
    """A reply, without its thinking. If it calls tools, its text is their arguments alone."""

    text: str
    cut_off: bool = False
    top_tokens: str | None = None
    calls: Sequence[ToolCall] = ()


class Reading(NamedTuple):
    """What one sample answered, or all samples together. Most fields are those of an `Answer`."""

    outcome: Outcome
    answer: str | None = None
    p_yes: float | None = None
    coverage: float | None = None
    value: float | None = None
    votes: dict[str, int] | None = None
    majority: str | None = None
    detail: str | None = None
    statement: str | None = None
    """How a later prompt states this answer, if not by the text of its choice."""
    unknown: str | None = None
    """A word that the reply gave in place of an answer."""
    conditions: tuple["Reading", ...] = ()
    """What the same reply gave for each output that this one depends on."""
    text: str | None = None
    """Free text that is still to be measured."""
    reply_digest: str | None = None
    length: int | None = None
    wording: str | None = None
    control: float | None = None

    @property
    def is_missing(self) -> bool:
        return self.answer is None and self.outcome != "inapplicable"

    @classmethod
    def of(cls, answer: str | None, reply: VisibleReply) -> "Reading":
        """End a conversation whose last reply gave this answer, or none."""
        if answer is not None:
            return cls("answered", answer)
        if reply.cut_off:
            return cls("truncated")
        return cls("undecided", detail=None if reply.text else Detail.EMPTY)


class Leeway(NamedTuple):
    """How far a share of the answers could still move, once the rest of the items is asked."""

    deviations: float = 0.0
    """In standard deviations of a single answer."""

    def most(self, share: float) -> float:
        return share + self.deviations * sqrt(max(share * (1 - share), 0.0))

    def least(self, share: float) -> float:
        return share - (self.most(share) - share)


NO_LEEWAY = Leeway()


class SliceAnswers(NamedTuple):
    """One slice of an arm's answers, with what is needed to find fault with them."""

    name: str
    answers: Sequence[Answer]
    baseline: Sequence[Answer]
    questions: Mapping[str, Question]
    """What each item was asked."""
    base_questions: Mapping[str, Question]
    """By item, and only if the strategy states their answers."""
    leeway: Leeway = NO_LEEWAY
    """With any, the warnings are those that the full run could have."""


class Judge(Protocol):
    """Another model, which reads free text and rates it."""

    model: ModelSpec

    def messages(self, text: str) -> tuple[Message, ...]:
        """Ask it about a text."""

    def read(self, arm: Arm, reply: VisibleReply) -> Reading:
        """Read its rating."""

    def merit(self, rating: Reading) -> float:
        """Put a rating as a number."""


class AnswerKind(Protocol):
    judge: Judge | None = None
    """If it has one, a reading's `text` goes to that, whose rating is the answer."""
    method: str | None = None
    """A note for the report on how answers are read."""
    needs_log_probabilities: bool = False
    always_samples: bool = False
    """Whether it samples replies even under a strategy without `sc`."""
    fix: str | None = None
    """What to do if no reply can be read."""

    def samples(self, strategy: Strategy) -> int:
        """Give the most conversations that one question gets."""
        return strategy.samples if strategy.self_consistent else 1

    def can_stop_early(self, question: Question) -> bool:
        """Say whether the most common answer is all that is wanted from the samples."""
        return False

    def calls_per_sample(self, arm: Arm) -> int:
        """Give the number of calls that `plan` reckons with."""
        return 1

    def first_turn(self, arm: Arm, question: Question, prompt: str) -> Turn:
        """Open a conversation, given the prompt that the strategy composed."""
        strategy = arm.strategy
        return Turn(prompt, strategy.temperature if strategy.self_consistent else None)

    def read(self, arm: Arm, question: Question, replies: Sequence[VisibleReply]) -> Reading | Turn:
        """Read the replies so far. Gives what they answered, or the follow-up to send."""

    def conclude(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        """Give what a question's samples come to, with or without an answer."""
        unanswered = [sample for sample in samples if sample.answer is None]
        # A model that declines nine times in ten hasn't answered with the tenth.
        if len(unanswered) <= len(samples) / 2:
            return self.combine(arm, item, samples)
        ((usual, _),) = Counter(unanswered).most_common(1)
        if len(unanswered) < len(samples):
            return usual._replace(detail=Detail.FEW_SAMPLES_ANSWERED)
        return usual

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        """Combine a question's samples, of which at least one has an answer."""

    def expected(self, item: Item) -> str | None:
        return item.expected

    def extremes(self, question: Question, span: Sequence[float]) -> list[Reading]:
        """List what a missing answer might have been, if not just one of the question's choices.

        `span` has the lowest and the highest value among the other answers, if they have values.
        """
        return []

    def made_up_reading(self, item: Item) -> Reading | None:
        """Make up an answer with all that a real one has, for a dry run. None if it can't."""
        return None

    def misfit(self, readings: Sequence[Reading]) -> str | None:
        """Say why the rest isn't worth asking, from a few items of which some were read."""
        return None

    def held_to_baseline(
        self, answers: Sequence[Answer], baseline: Sequence[Answer]
    ) -> Sequence[Answer] | None:
        """Have each answer expect what the baseline gave, where no answer is the right one."""
        return None

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        return iter(())
