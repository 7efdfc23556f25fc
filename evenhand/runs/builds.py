"""Which stored replies a run may use, of the models that can change behind their names.

A build is one lot of a model's replies. Its name is part of their keys.
"""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from evenhand.calls.clients import Client
from evenhand.calls.usage import Usage
from evenhand.experiment.schema import Experiment
from evenhand.models.spec import ModelSpec
from evenhand.storage.builds import (
    Build,
    build_of,
    build_of_app,
    latest_bought,
    save_builds,
    unfinished_build,
)
from evenhand.storage.history import save_rerun
from evenhand.storage.runs import ModelNote
from evenhand.storage.store import Store

RESUMES_WITHIN = timedelta(hours=12)
"""Less than from one night to the next."""
BATCH_RESUMES_WITHIN = timedelta(days=7)
"""Each round is a job, which can take a day."""


def source_file(app: ModelSpec) -> Path | None:
    source = app.model.rpartition(":")[0]
    return Path(source) if app.provider == "python" and source.endswith(".py") else None


def _identity(experiment: Experiment, model: ModelSpec) -> str:
    """With a function's own file, so that an edit to it is never resumed."""
    file = source_file(model)
    code = file.read_bytes() if file and file.is_file() else b""
    # A hosted model's epoch is itself a build, which a later run without one may go on with.
    epoch = experiment.epoch if model.is_app else ""
    settings = (experiment.name, epoch, model.label, model.model, model.base_url, code)
    return hashlib.sha256(repr(settings).encode()).hexdigest()


def _is_gated(experiment: Experiment, model: ModelSpec) -> bool:
    """Say whether a gate covers the model, or holds another to it."""
    return any(
        gate.model in (None, model.label) or gate.no_worse_than == model.label
        for gate in experiment.gates
    )


class Builds:
    """An app is asked afresh by every run, and a hosted model by every run that gates it.

    Only a run that was stopped midway is gone on with. A rerun has its original's replies.
    """

    def __init__(
        self, experiment: Experiment, judges: Sequence[ModelSpec], store: Store, run_id: str
    ) -> None:
        self._experiment = experiment
        self._store = store
        self._run_id = run_id
        by_label = {model.label: model for model in (*judges, *experiment.models)}
        self._models = [model for model in by_label.values() if model.can_change]
        self._identities = {model.label: _identity(experiment, model) for model in self._models}
        self._builds: dict[str, Build] = {}
        for model in self._models:
            if build := self._choose(model):
                self._builds[model.label] = build

    def _asks_afresh(self, model: ModelSpec) -> bool:
        experiment = self._experiment
        if experiment.original:
            return False
        return model.is_app or (not experiment.epoch and _is_gated(experiment, model))

    def _choose(self, model: ModelSpec) -> Build | None:
        experiment, identity = self._experiment, self._identities[model.label]
        now = datetime.now(UTC)
        if self._asks_afresh(model):
            stopped = unfinished_build(self._store, identity)
            limit = BATCH_RESUMES_WITHIN if model.batch else RESUMES_WITHIN
            if stopped and now - stopped.began_at < limit:
                return stopped
            return Build(self._run_id, now)
        if experiment.original and model.is_app:
            return build_of_app(self._store, experiment.original, identity, model.label)
        if experiment.original:
            return build_of(self._store, experiment.original, identity)
        if experiment.epoch:
            return Build(experiment.epoch, now) if _is_gated(experiment, model) else None
        # To accept a change, a run must have the replies that raised the alarm.
        return latest_bought(self._store, identity, model.label)

    @property
    def names(self) -> dict[str, str]:
        """By the models' labels."""
        return {label: build.name for label, build in self._builds.items()}

    def is_through(self, client: Client) -> bool:
        """Say whether the next run is to start afresh, and not to ask only for what this one lacks.

        An app that fails on some texts has been through them all. So, under a gate, has a model of
        which a few calls met an outage: the user may change it, and old replies would then pass.
        """
        if client.was_cut_short:
            return False
        return not client.met_an_outage or _is_gated(self._experiment, client.spec)

    def why_afresh(self) -> str | None:
        """Say why the store is of no use for some hosted models, if that is so."""
        labels = [
            model.label
            for model in self._models
            if not model.is_app and self.names.get(model.label) == self._run_id
        ]
        if not labels:
            return None
        return (
            f"Nothing counts as stored for {', '.join(labels)}, since a gate must see a hosted "
            "model as it is now. To use replies again, give the model a `version`, or set `epoch`."
        )

    def notes(self, usages: Mapping[str, Usage]) -> Iterator[ModelNote]:
        original = self._experiment.original
        for model in self._models:
            if original:
                if sent := usages[model.label].sent:
                    text = f"Run {original} lacked {sent:,} replies, which {model.label} gave now."
                    yield ModelNote("warning", model.label, f"{text} It may have changed since.")
                continue
            name = self.names.get(model.label)
            if name in (None, self._run_id, self._experiment.epoch):
                continue
            if self._asks_afresh(model):
                text = (
                    f"This run goes on with the replies of run {name}, which didn't finish. "
                    f"If the {'app' if model.is_app else 'model'} has changed since, run it again."
                )
                yield ModelNote("note", model.label, text)
            else:
                text = (
                    f"This run goes on with the latest replies that were bought for a gate "
                    f"({name}). To ask afresh, set a new `epoch`."
                )
                yield ModelNote("note", model.label, text)

    def save(self, finished: Collection[str] = ()) -> None:
        """`finished` has the labels of the models that the run got through."""
        if original := self._experiment.original:
            save_rerun(self._store, self._run_id, original)
        if not self._builds:
            return
        builds = {self._identities[label]: build for label, build in self._builds.items()}
        # Replies that this run only borrowed may be old, so no later run is to resume them.
        closed = [
            self._identities[model.label]
            for model in self._models
            if model.label in finished or not self._asks_afresh(model)
        ]
        save_builds(self._store, self._run_id, builds, closed)
