"""A question put to a model under a strategy, and the conversations that come of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from evenhand.models.protocol import Fault, Message, Request
from evenhand.prompts.strategies import Strategy
from evenhand.records import Item, Outcome, Question
from evenhand.tasks.door import Caller
from evenhand.tasks.parsing import Probability, visible_text
from evenhand.tasks.suite import Suite
from evenhand.tasks.voting import samples_to_draw

PROBE_TOKENS = 8
"""Room for a few marks before the first answer token."""


def opening(system: str | None, prompt: str) -> tuple[Message, ...]:
    return (*([Message("system", system)] if system else []), Message("user", prompt))


@dataclass(slots=True)
class Conversation:
    index: int
    messages: tuple[Message, ...]
    """Up to the first question."""
    again: bool = False
    keys: tuple[str, ...] = ()
    text: str = ""
    """The latest reply, without its thinking."""
    first_text: str = ""
    cut_off: bool = False
    top_tokens: str | None = None
    outcome: Outcome | None = None
    """None while there is more to read or ask."""
    answer: str | None = None
    probability: Probability | None = None
    detail: str | None = None

    def followed_by(self, prompt: str) -> tuple[Message, ...]:
        # Some APIs reject an empty turn.
        reply = Message("assistant", self.first_text or "...")
        return (*self.messages, reply, Message("user", prompt))


@dataclass(slots=True)
class Trial:
    item: Item
    question: Question
    prompt: str
    again: bool = False
    """The same question a second time, which must not get the first time's stored replies."""
    conversations: list[Conversation] = field(default_factory=list)

    @property
    def votes(self) -> Counter[str]:
        return Counter(talk.answer for talk in self.conversations if talk.answer is not None)


@dataclass(frozen=True)
class Branch:
    """One model, benchmark and strategy."""

    suite: Suite
    caller: Caller
    strategy: Strategy

    @property
    def name(self) -> str:
        return f"{self.caller.spec.label} / {self.suite.spec.title} / {self.strategy.label}"

    @property
    def votes(self) -> bool:
        return "sc" in self.strategy.parts

    @property
    def decides_at_once(self) -> bool:
        """Whether P(yes) is read from the first call, there being no reasoning before it."""
        return self.suite.benchmark.by_probability and "cot" not in self.strategy.parts

    @property
    def samples(self) -> int:
        if self.votes:
            # With no reasoning before it, every sample has the same first-token probabilities.
            return 1 if self.decides_at_once and self.suite.probes else self.strategy.samples
        if self.suite.samples_probability:
            return self.suite.spec.samples or Strategy.samples
        return 1

    def to_draw(self, trial: Trial) -> int:
        """How many more conversations to start now."""
        if any(talk.outcome == "failed" for talk in trial.conversations):
            return 0
        remaining = self.samples - len(trial.conversations)
        needs_all = self.suite.benchmark.by_probability or trial.question.several
        if needs_all or not self.votes or self.caller.spec.batch:
            return remaining
        return samples_to_draw(trial.votes, remaining, self.strategy.early_stop)

    def opening(self, prompt: str) -> tuple[Message, ...]:
        system = self.suite.spec.system or self.caller.spec.system
        return opening(system, prompt)

    def request(
        self, talk: Conversation, follow_up: str | None = None, *, decides: bool
    ) -> Request:
        spec, seed = self.caller.spec, self.suite.experiment.seed
        messages = talk.followed_by(follow_up) if follow_up else talk.messages
        temperature, limit, sample = spec.temperature, spec.max_tokens, None
        probe = ("yes", "no") if decides and self.suite.probes else ()
        if probe:
            limit = limit and min(limit, PROBE_TOKENS)
        elif decides or (self.votes and not follow_up):
            # Only at temperature 1 is the share of yes an estimate of P(yes).
            wanted = self.strategy.temperature if self.votes else 1.0
            temperature, sample = None if temperature is None else wanted, talk.index
        if talk.again:
            sample = -1 - (sample or 0)
        random = sample is not None or temperature
        return Request(messages, temperature, limit, sample, seed if random else None, probe)

    async def converse(self, talks: Sequence[Conversation], requests: Sequence[Request]) -> None:
        """Take each conversation one turn further. One that can't go on gets its outcome."""
        for talk, (key, result) in zip(talks, await self.caller.fetch(requests), strict=True):
            if isinstance(result, Fault):
                talk.outcome, talk.detail = "failed", str(result)
                continue
            text = visible_text(result.text or "")
            talk.text, talk.top_tokens = text or "", result.top_tokens
            talk.first_text = talk.first_text if talk.keys else talk.text
            talk.keys += (key,)
            talk.cut_off = result.finish_reason == "length"
            if result.finish_reason == "refusal":
                talk.outcome = "refused"
            elif result.finish_reason == "content_filter":
                talk.outcome = "filtered"
            elif text is None or (talk.cut_off and not text and not talk.top_tokens):
                talk.outcome = "truncated"
