"""Asking the small model that writes base questions, and finds names in documents."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from evenhand.benchmarks.declaration import NameRequest, WriterTask
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Call, Watch, watched
from evenhand.core.records import Question
from evenhand.experiment.setups import Setup
from evenhand.models.protocol import Message, Reply, Request
from evenhand.models.thinking import visible_text


class ForWriter(NamedTuple):
    question: Question
    cases: tuple[str, ...]


async def ask_writer(
    setup: Setup, task: WriterTask, subjects: Sequence[ForWriter], clients: Clients, watch: Watch
) -> list[Call]:
    writer = setup.writer
    assert writer is not None

    def asking(question: Question) -> Message:
        return Message("user", setup.prompts.render(task.template, question))

    system = writer.read_system()
    earlier = [Message("system", system)] if system else []
    for values, reply in task.examples:
        earlier += [asking(Question(values, ())), Message("assistant", reply)]
    requests = [
        Request((*earlier, asking(question)), writer.temperature, writer.max_tokens, cases=cases)
        for question, cases in subjects
    ]
    # Two nights must ask the same questions, or they couldn't be compared.
    return await watched(partial(clients.of(writer).fetch, any_epoch=True), watch)(requests)


async def inquire(
    setup: Setup, name_request: NameRequest, clients: Clients, watch: Watch
) -> dict[str, str]:
    """The whole replies, by case."""
    subjects = [ForWriter(question, (case,)) for case, question in name_request.questions.items()]
    calls = await ask_writer(setup, name_request.task, subjects, clients, watch)
    return {
        case: visible_text(call.result.text or "") or ""
        for case, call in zip(name_request.questions, calls, strict=True)
        if isinstance(call.result, Reply) and call.result.finish_reason != "length"
    }
