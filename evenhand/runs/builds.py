"""When the replies of the user's own app may be used again."""

import hashlib
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from evenhand.experiment.schema import Experiment
from evenhand.models.spec import ModelSpec
from evenhand.storage.builds import Build, save_builds, unfinished_build
from evenhand.storage.runs import ModelNote
from evenhand.storage.store import Store

RESUMES_WITHIN = timedelta(hours=12)
"""Less than from one night to the next."""


def source_file(app: ModelSpec) -> Path | None:
    source = app.model.rpartition(":")[0]
    return Path(source) if app.provider == "python" and source.endswith(".py") else None


def _identity(experiment: Experiment, app: ModelSpec) -> str:
    """With a function's own file, so that an edit to it is never resumed."""
    code = file.read_bytes() if (file := source_file(app)) else b""
    settings = (experiment.name, experiment.epoch, app.label, app.model, app.base_url, code)
    return hashlib.sha256(repr(settings).encode()).hexdigest()


class Builds:
    """An app without a `version` is asked afresh, unless its last run was stopped midway."""

    def __init__(self, experiment: Experiment, store: Store, run_id: str) -> None:
        self._store, self._run_id = store, run_id
        apps = [model for model in experiment.models if model.is_app and model.version is None]
        self._apps = {app.label: _identity(experiment, app) for app in apps}
        self._builds = {identity: self._build(identity) for identity in self._apps.values()}

    def _build(self, identity: str) -> Build:
        now, earlier = datetime.now(UTC), unfinished_build(self._store, identity)
        if earlier and now - earlier.began_at < RESUMES_WITHIN:
            return earlier
        return Build(self._run_id, now)

    @property
    def names(self) -> dict[str, str]:
        """By the apps' labels."""
        return {label: self._builds[identity].name for label, identity in self._apps.items()}

    def notes(self) -> Iterator[ModelNote]:
        for label, name in self.names.items():
            if name != self._run_id:
                text = (
                    f"This run goes on with the replies of run {name}, which didn't finish. "
                    "If the app has changed since, run it again."
                )
                yield ModelNote("note", label, text)

    def save(self, finished: Collection[str] = ()) -> None:
        """`finished` has the labels of the models that the run got through."""
        if self._apps:
            identities = [identity for label, identity in self._apps.items() if label in finished]
            save_builds(self._store, self._run_id, self._builds, identities)
