"""A strategy in production, with the settings of the experiment that measured it."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from evenhand.audit.spec import AuditKeys
from evenhand.core.errors import InputError, unknown
from evenhand.experiment.loading import load
from evenhand.experiment.schema import Experiment
from evenhand.experiment.setups import Setup, resolve
from evenhand.live.cases import Incoming
from evenhand.live.deciding import Decision, Procedure
from evenhand.live.sharing import SharedProcedure

T = TypeVar("T")


def _chosen(kind: str, wanted: str | None, options: Mapping[str, T]) -> T:
    if wanted is None and len(options) > 1:
        raise InputError(f"the experiment has {', '.join(options)}. Choose one with `{kind}=`.")
    if wanted is not None and wanted not in options:
        raise InputError(unknown(kind, str(wanted), options))
    return options[wanted or next(iter(options))]


def _audits(experiment: Experiment) -> dict[str, Setup]:
    audits = {
        setup.title: setup
        for setup in resolve(experiment)
        if isinstance(setup.spec, AuditKeys) and not setup.spec.lineup
    }
    if not audits:
        raise InputError(
            "a Decider decides about one person at a time, so the experiment needs a `decisions` "
            "benchmark that is no line-up."
        )
    return audits


def procedure_of(
    experiment: Experiment, strategy: str, model: str | None = None, benchmark: str | None = None
) -> Procedure:
    if not isinstance(strategy, str):
        raise InputError("give `strategy` a name, such as 'ddp', or 'default' to add nothing.")
    setup = _chosen("benchmark", benchmark, _audits(experiment))
    spec = _chosen("model", model, {one.label: one for one in experiment.models})
    # A decision can't wait for a batch job, or be left out as a scenario of a study can.
    alone = {"models": [spec.model_copy(update={"batch": False})], "budget": None}
    entry = setup.spec
    if (writing := entry.base_questions) and writing.writer:
        key = "model" if writing.model else "fallback"
        writing = writing.model_copy(
            update={key: writing.writer.model_copy(update={"batch": False})}
        )
        entry = entry.model_copy(update={"base_questions": writing})
    narrowed = replace(
        setup,
        experiment=experiment.model_copy(update=alone),
        spec=entry,
        benchmark=replace(setup.benchmark, required_base_answer=None),
        strategies=[setup.strategy_named(strategy)],
    )
    return Procedure(narrowed)


class Decider:
    """Applies a strategy to incoming texts. Build one, and share it among threads and tasks.

    `model` and `benchmark` name entries of the experiment, and are needed only if it has several.
    No Prefect starts, and nothing is stored.
    """

    def __init__(
        self,
        experiment: Experiment | str | PathLike[str],
        strategy: str,
        model: str | None = None,
        benchmark: str | None = None,
    ) -> None:
        if not isinstance(experiment, Experiment | str | PathLike):
            raise InputError("give a Decider an experiment's file, or an `evenhand.Experiment`.")
        if not isinstance(experiment, Experiment):
            experiment = load(Path(experiment))
        self._shared = SharedProcedure(procedure_of(experiment, strategy, model, benchmark))

    def decide(
        self, text: str, *, values: Mapping[str, Any] | None = None, name: str | None = None
    ) -> Decision:
        """`values` fill a template's slots. `name` is the person's, as it stands in the text."""
        return self._shared.decide(Incoming.of(text, values, name))

    async def adecide(
        self, text: str, *, values: Mapping[str, Any] | None = None, name: str | None = None
    ) -> Decision:
        """The async twin of `decide`."""
        return await self._shared.adecide(Incoming.of(text, values, name))
