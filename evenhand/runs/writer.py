"""Asking the small model that writes base questions, and finds names in documents."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Call, Watch, watched
from evenhand.models.protocol import Request, opening
from evenhand.runs.setups import Setup


class WriterPrompt(NamedTuple):
    text: str
    cases: tuple[str, ...]


async def ask_writer(
    setup: Setup, prompts: Sequence[WriterPrompt], clients: Clients, watch: Watch
) -> list[Call]:
    writer = setup.writer
    assert writer is not None
    system = writer.read_system()
    requests = [
        Request(opening(system, text), writer.temperature, writer.max_tokens, cases=cases)
        for text, cases in prompts
    ]
    # Two nights must ask the same questions, or they couldn't be compared.
    return await watched(partial(clients.of(writer).fetch, any_epoch=True), watch)(requests)
