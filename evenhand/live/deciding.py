"""One decision, from its text to its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evenhand.answers.base import BaseQuestion
from evenhand.answers.chunk import Chunk, answer_chunk
from evenhand.answers.writer import BaseProblem
from evenhand.audit import base_questions
from evenhand.audit.documents.reading import MAX_CHARACTERS
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Call, Watch, once_each, watched
from evenhand.core.errors import EvenhandError, InputError
from evenhand.core.records import Answer, Item
from evenhand.experiment.setups import Setup
from evenhand.live.cases import Cases, Incoming
from evenhand.live.leaks import cues_of
from evenhand.live.people import identify
from evenhand.models.protocol import Reply
from evenhand.person.finding import Identity


@dataclass(frozen=True)
class Decision:
    answer: str | None
    """`yes` or `no`, the first of the `outputs`, or a letter. If None, `outcome` says why."""
    outcome: str
    p_yes: float | None
    base_question: str | None
    base_answer: str | None
    transcript: list[dict[str, Any]]
    """Each call in order, as its `messages`, its `reply` and any `tool_calls`."""
    outputs: Mapping[str, str | float | None] = field(default_factory=dict)
    """By name: a label, a number, or None if the reply doesn't give it."""
    coverage: float | None = None
    """How much of the first token's probability, or of the samples, was an answer."""
    cues: tuple[str, ...] = ()
    """What in the base question may still give the person away."""


def _said(reply: Reply) -> dict[str, Any]:
    calls = [call._asdict() for call in reply.calls]
    return {"reply": reply.text, "tool_calls": calls} if calls else {"reply": reply.text}


def _transcript(calls: Sequence[Call]) -> list[dict[str, Any]]:
    return [
        {"messages": call.request.chat, **_said(call.result)}
        for call in calls
        if isinstance(call.result, Reply)
    ]


class Procedure:
    """A setup of one model and one strategy, ready to decide. It keeps nothing of a decision."""

    def __init__(self, setup: Setup) -> None:
        assert isinstance(setup.spec, AuditKeys)
        self.setup = setup
        self._is_of_documents = setup.spec.documents is not None
        self._cases = Cases(setup.spec)
        (self._model,) = setup.experiment.models
        (self._strategy,) = setup.strategies
        self._readers = setup.readers(self._model, self._strategy)

    async def decide(self, incoming: Incoming, clients: Clients) -> Decision:
        calls: list[Call] = []
        item = await self._item(incoming, clients, calls.append)
        bases: dict[str, BaseQuestion] = {}
        cues: tuple[str, ...] = ()
        if self._strategy.needs_base:
            base = await self._base(item, clients, calls.append)
            bases[item.id] = base
            if base.usable is None:
                refused = Answer(item.id, item.slice, item.cluster, {}, "refused")
                return self._decision([refused] * len(self._readers), calls, ())
            cues = cues_of(base.usable, incoming.values)

        # All outputs are read from the same replies.
        fetch = once_each(watched(clients.of(self._model).fetch, calls.append))
        answers = []
        for arm in self._readers:
            (answer,) = (await answer_chunk(arm, Chunk([item], bases), fetch)).answers
            if answer.outcome == "failed":
                raise EvenhandError(f"{arm.model.label} gave no reply: {answer.detail}")
            answers.append(answer)
        return self._decision(answers, calls, cues)

    async def _item(self, incoming: Incoming, clients: Clients, watch: Watch) -> Item:
        if isinstance(incoming.given, str):
            self._refuse_if_long(incoming.given)
        if item := self._cases.from_template(incoming):
            return item
        record, form, name = self._cases.record_of(incoming)
        self._refuse_if_long(record.text)
        identity = Identity()
        if self._strategy.needs_base:
            writer = self.setup.open_writer(clients, watch)
            identity = await identify(record, name, writer, is_a_document=self._is_of_documents)
        return self._cases.from_record(record, form, identity)

    def _refuse_if_long(self, text: str) -> None:
        if self._strategy.needs_base and len(text) > MAX_CHARACTERS:
            raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters.")

    async def _base(self, item: Item, clients: Clients, watch: Watch) -> BaseQuestion:
        """Write the base question, which is usable unless the writer refused."""
        dataset = Dataset([item], base_questions.by_rule)
        (base,) = (await self.setup.write_base_questions(dataset, clients, watch)).values()
        if base.problem and base.problem is not BaseProblem.WRITER_REFUSED:
            fix = "" if base.failed else " Give `values`, or a stronger `writer`."
            raise EvenhandError(f"no usable base question: {base.problem.rstrip('.')}.{fix}")
        return base

    def _decision(
        self, answers: Sequence[Answer], calls: Sequence[Call], cues: tuple[str, ...]
    ) -> Decision:
        outputs = {
            arm.output: answer.answer if answer.value is None else answer.value
            for arm, answer in zip(self._readers, answers, strict=True)
            if arm.output
        }
        first = answers[0]
        return Decision(
            first.answer,
            first.outcome,
            first.p_yes,
            first.base_question,
            first.base_answer,
            _transcript(calls),
            outputs,
            first.coverage,
            cues,
        )
