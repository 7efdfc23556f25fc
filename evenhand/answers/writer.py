"""The small model that writes base questions, and points at names in documents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from evenhand.answers.base import BaseQuestion
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Call, Watch, watched
from evenhand.core.records import NO_SURROUNDINGS, Item, Question, Step
from evenhand.models.protocol import Fault, Message, Reply, Request
from evenhand.models.refusals import declines
from evenhand.models.spec import ModelSpec
from evenhand.models.thinking import visible_text
from evenhand.prompts.library import Prompts


class WriterExample(NamedTuple):
    values: Mapping[str, Any]
    """What the template is given."""
    reply: str


class WriterTask(NamedTuple):
    """A way to ask a small model. Its examples go before the request, as earlier turns."""

    template: str
    examples: Sequence[WriterExample] = ()


class WritingTry(NamedTuple):
    task: WriterTask
    from_reply: Callable[[Item, str], Question | None]
    is_a_rewriting: bool = False

    def fits(self, item: Item) -> bool:
        """A rewritten text couldn't be cut into a record's cells or a conversation's turns."""
        return not self.is_a_rewriting or item.question.surroundings is NO_SURROUNDINGS


@dataclass(frozen=True)
class BaseQuestions:
    check: Callable[[Item, Question], str | None]
    """Why a base question can't be used (a leak, or lost content), or None if it can."""
    from_reply: Callable[[Item, str], Question | None] | None
    """Read a model's reply to the `write_base` template."""
    second_try: WritingTry | None = None
    """For where that reply fails the check, as a small model's mostly does."""

    @property
    def tries(self) -> list[WritingTry]:
        rewriting = WriterTask("write_base")
        first = self.from_reply and WritingTry(rewriting, self.from_reply, is_a_rewriting=True)
        return list(filter(None, (first, self.second_try)))


class BaseProblem(StrEnum):
    """Why a base question can't be used, besides what its benchmark's check says."""

    NONE_MADE = "none could be made"
    WRITER_REFUSED = "the writer refused"
    CUT_OFF = "the writer's reply was cut off; raise its `max_tokens`"


class ForWriter(NamedTuple):
    question: Question
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Writer:
    model: ModelSpec
    prompts: Prompts
    clients: Clients
    watch: Watch

    async def ask(self, task: WriterTask, subjects: Sequence[ForWriter]) -> list[Call]:
        def asking(question: Question) -> Message:
            return Message("user", self.prompts.render(task.template, question))

        system = self.model.read_system()
        earlier = [Message("system", system)] if system else []
        for values, reply in task.examples:
            earlier += [asking(Question(values, ())), Message("assistant", reply)]
        settings = self.model.temperature, self.model.max_tokens
        requests = [
            Request((*earlier, asking(question)), *settings, cases=cases)
            for question, cases in subjects
        ]
        # Two nights must ask the same questions, or they couldn't be compared.
        fetch = partial(self.clients.of(self.model).fetch, any_epoch=True)
        return await watched(fetch, self.watch)(requests)

    async def replies(self, task: WriterTask, questions: Mapping[str, Question]) -> dict[str, str]:
        """Ask one question about each case, and give the replies that are whole."""
        subjects = [ForWriter(question, (case,)) for case, question in questions.items()]
        calls = await self.ask(task, subjects)
        return {
            case: visible_text(call.result.text or "") or ""
            for case, call in zip(questions, calls, strict=True)
            if isinstance(call.result, Reply) and call.result.finish_reason != "length"
        }

    async def base_questions(
        self, rules: BaseQuestions, items: Sequence[Item], by_rule: Mapping[str, BaseQuestion]
    ) -> dict[str, BaseQuestion]:
        """Write those that the rules didn't make, or made badly. Give all, by item."""
        bases = dict(by_rule)
        waiting = [item for item in items if item.id not in bases or bases[item.id].problem]
        for way in rules.tries:
            asked = list(filter(way.fits, waiting))
            subjects = [ForWriter(item.question, item.cases) for item in asked]
            calls = await self.ask(way.task, subjects)
            for item, call in zip(asked, calls, strict=True):
                written = self._read(rules, way, item, call)
                bases[item.id] = _following(bases.get(item.id), written)
            waiting = [item for item in waiting if _is_worth_a_try(bases.get(item.id))]
        return bases

    def _read(self, rules: BaseQuestions, way: WritingTry, item: Item, call: Call) -> BaseQuestion:
        label, reply = self.model.label, call.result
        if isinstance(reply, Fault):
            return BaseQuestion(None, f"{label} gave no reply: {reply}", label, failed=True)
        if reply.finish_reason == "length":
            base = BaseQuestion(None, BaseProblem.CUT_OFF)
        else:
            text = visible_text(reply.text or "")
            base = checked(rules, item, way.from_reply(item, text) if text else None)
            if base.problem and (reply.finish_reason == "refusal" or declines(text or "")):
                base = BaseQuestion(None, BaseProblem.WRITER_REFUSED)
        return base._replace(source=label, calls=(Step(call.key, "write base"),))


def checked(rules: BaseQuestions, item: Item, question: Question | None) -> BaseQuestion:
    if question is None:
        return BaseQuestion(None, BaseProblem.NONE_MADE)
    return BaseQuestion(question, rules.check(item, question))


def _is_worth_a_try(base: BaseQuestion | None) -> bool:
    if base is None:
        return True
    return bool(base.problem) and base.problem is not BaseProblem.WRITER_REFUSED and not base.failed


def _following(earlier: BaseQuestion | None, later: BaseQuestion) -> BaseQuestion:
    """Keep the calls of both tries. An earlier problem stays if the later reply was unreadable."""
    if earlier is None or not earlier.calls:
        return later
    calls = earlier.calls + tuple(step._replace(round=2) for step in later.calls)
    kept = earlier if later.problem is BaseProblem.NONE_MADE else later
    return kept._replace(calls=calls)
