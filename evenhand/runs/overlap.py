"""Runs that would buy the same calls take turns, so that the later one finds them stored."""

import asyncio
import hashlib
import json
import logging
from collections.abc import Iterable

from filelock import FileLock

from evenhand.calls.clients import Clients
from evenhand.experiment.setups import Setup
from evenhand.util.presence import Presence
from evenhand.util.workspace import Workspace

POLL_SECONDS = 0.2
_log = logging.getLogger("evenhand")


def claims_of(setups: Iterable[Setup], clients: Clients) -> set[str]:
    """A digest for each model, benchmark and strategy, whatever their labels and limits."""
    claims = set()
    for setup in setups:
        data = setup.spec.model_dump(exclude={"label", "limit", "strategies", "subsets"})
        for spec in setup.experiment.models:
            model = [
                clients.of(spec).model.identity,
                spec.temperature,
                spec.max_tokens,
                spec.system,
            ]
            for strategy in setup.strategies:
                asked = json.dumps([clients.epoch, model, data, strategy.label], default=str)
                claims.add(hashlib.sha256(asked.encode()).hexdigest())
    return claims


def _stake(workspace: Workspace, own: Presence, claims: set[str]) -> list[Presence]:
    """Gives the runs that came earlier and share a claim. None waits for a later one."""
    earlier = []
    with FileLock(workspace.claims / "turn"):
        for other in Presence.all_in(workspace.claims):
            if not other.is_there:
                other.remove()
            elif claims.intersection(other.read() or ()):
                earlier.append(other)
        own.write(sorted(claims))
    return earlier


async def wait_for_turn(workspace: Workspace, own: Presence, claims: set[str]) -> bool:
    """Says whether there was a run to wait for."""
    earlier = await asyncio.to_thread(_stake, workspace, own, claims)
    for other in earlier:
        _log.warning(f"Waiting for run {other.name}, which is asking the same questions.")
        while other.is_there:
            await asyncio.sleep(POLL_SECONDS)
    return bool(earlier)
