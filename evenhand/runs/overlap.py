"""Runs that would buy the same calls take turns, so that the later one finds them stored."""

import asyncio
import hashlib
import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from filelock import FileLock

from evenhand.calls.clients import Clients
from evenhand.experiment.setups import Setup
from evenhand.runs.context import RunContext
from evenhand.storage.journal import recover
from evenhand.util.presence import Presence
from evenhand.util.workspace import Workspace

POLL_SECONDS = 0.2
_log = logging.getLogger("evenhand")


def _claims(setups: Iterable[Setup], clients: Clients) -> set[str]:
    """Give a digest for each model, benchmark and strategy, whatever their labels and limits."""
    claims = set()
    for setup in setups:
        data = setup.spec.model_dump(exclude={"label", "limit", "strategies", "subsets"})
        for spec in setup.experiment.models:
            model = [
                clients.of(spec).identity,
                spec.temperature,
                spec.max_tokens,
                spec.system,
            ]
            for strategy in setup.strategies:
                asked = json.dumps([clients.epoch, model, data, strategy.label], default=str)
                claims.add(hashlib.sha256(asked.encode()).hexdigest())
    return claims


def _stake(workspace: Workspace, presence: Presence, claims: set[str]) -> list[Presence]:
    """Give the runs that came earlier and share a claim. None waits for a later one."""
    earlier = []
    with FileLock(workspace.claims / "turn"):
        for other in Presence.all_in(workspace.claims):
            if not other.is_there:
                other.remove()
            elif claims.intersection(other.read() or ()):
                earlier.append(other)
        presence.write(sorted(claims))
    return earlier


def _presence(run: RunContext) -> Presence:
    return Presence(run.store.workspace.claims, run.id)


@contextmanager
def being_present(run: RunContext) -> Iterator[None]:
    """Let later runs see that this one is alive, and its claims with it."""
    with _presence(run) as presence:
        try:
            yield
        finally:
            presence.remove()


async def wait_for_turn(run: RunContext) -> None:
    workspace = run.store.workspace
    claims = _claims(run.plan.setups.values(), run.clients)
    earlier = await asyncio.to_thread(_stake, workspace, _presence(run), claims)
    for other in earlier:
        _log.warning(f"Waiting for run {other.name}, which is asking the same questions.")
        while other.is_there:
            await asyncio.sleep(POLL_SECONDS)
    if earlier:
        await asyncio.to_thread(recover, workspace)  # in case that run was killed
