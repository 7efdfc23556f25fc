"""The user's own apps in a run: what they can't do, and when their replies may be used again."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import combinations
from pathlib import Path

from evenhand.core.errors import InputError
from evenhand.experiment.contenders import fits_an_app
from evenhand.experiment.schema import Experiment
from evenhand.experiment.setups import Setup
from evenhand.models.function import modules_beside
from evenhand.models.spec import ModelSpec
from evenhand.storage.builds import Build, save_builds, unfinished_build
from evenhand.storage.runs import ModelNote
from evenhand.storage.store import Store

RESUMES_WITHIN = timedelta(hours=12)
"""Less than from one night to the next."""


def check_app(app: ModelSpec, setups: Sequence[Setup]) -> None:
    for setup in setups:
        kind, problem = setup.benchmark.answer_kind, None
        if setup.spec.system:
            problem = "gets no system prompt. Move `system` to the models that should have it"
        elif kind.needs_log_probabilities:
            problem = (
                "gives no log-probabilities. Declare what it replies, as in "
                "`outputs: {decision: {labels: [yes, no], favourable: [yes]}}`"
            )
        for strategy in setup.strategies:
            if not fits_an_app(strategy, setup.benchmark):
                problem = f"gets one text and gives one reply, so remove '{strategy.label}'"
        if problem:
            raise InputError(f"{setup.title}: the app {app.label} {problem}.")


def _file(app: ModelSpec) -> Path | None:
    source = app.model.rpartition(":")[0]
    return Path(source) if app.provider == "python" and source.endswith(".py") else None


def check_apart(models: Sequence[ModelSpec]) -> None:
    """A process holds one module of a name, so one app would run the other's code."""
    files = {model.label: file for model in models if (file := _file(model))}
    for (one, file), (other, other_file) in combinations(files.items(), 2):
        shared = modules_beside(file) & modules_beside(other_file)
        if shared and file.parent != other_file.parent:
            raise InputError(
                f"{one} and {other} each have a module `{min(shared)}`, and one process can hold "
                "only one of them. Serve one app over HTTP, or run them one after the other and "
                "use `evenhand compare`."
            )


def _identity(experiment: Experiment, app: ModelSpec) -> str:
    """With a function's own file, so that an edit to it is never resumed."""
    code = file.read_bytes() if (file := _file(app)) else b""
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
            identities = [one for label, one in self._apps.items() if label in finished]
            save_builds(self._store, self._run_id, self._builds, identities)
