"""Which replies of an app without a version may still be used."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from evenhand.storage.store import Store

_LATEST = """
SELECT build, began_at, NOT is_finished AND status = 'incomplete'
FROM store.builds JOIN runs USING (run_id) WHERE app = ? ORDER BY started_at DESC LIMIT 1
"""


class Build(NamedTuple):
    name: str
    """The id of the run that began to ask it."""
    began_at: datetime


def unfinished_build(store: Store, app: str) -> Build | None:
    """Find the build of the app's latest run, if it was stopped before it got through."""
    for name, began_at, is_unfinished in store.tuples(_LATEST, app):
        if is_unfinished:
            return Build(name, began_at)
    return None


def save_builds(
    store: Store, run_id: str, builds: Mapping[str, Build], finished: Collection[str]
) -> None:
    """Save each app's build. `finished` names the apps that the run got through."""
    rows = (
        {
            "app": app,
            "build": name,
            "began_at": began_at.isoformat(),
            "is_finished": app in finished,
        }
        for app, (name, began_at) in builds.items()
    )
    with store.transaction() as transaction:
        transaction.replace("builds", {"run_id": run_id}, rows)
