"""Runs against the loopback endpoint and a real store."""

import shutil
from dataclasses import replace

import pytest
import yaml

import evenhand
from evenhand.flows import graph
from evenhand.flows.stages import Reference, Stages, key_of
from evenhand.flows.work import open_run
from evenhand.runs import record
from evenhand.storage.runs import find_run
from evenhand.storage.store import Store
from evenhand.tasks.report import report
from evenhand.util.concurrency import wait_for
from evenhand.util.workspace import Workspace
from tests.support.samples import STARTER
from tests.support.stores import store_kept_open


def experiment(model, *benchmarks, **settings):
    models = model if isinstance(model, list) else [model]
    return evenhand.Experiment(models=models, benchmarks=benchmarks or [STARTER], **settings)


def write_experiment(folder, model, *benchmarks, **settings):
    path = folder / "experiment.yaml"
    benchmarks = list(benchmarks or [STARTER])
    path.write_text(yaml.safe_dump({"models": [model], "benchmarks": benchmarks, **settings}))
    return path


def run(model, *benchmarks, **settings):
    """A whole run, as users get it. This starts a Prefect server, so it is for `whole_runs`."""
    return evenhand.run(experiment(model, *benchmarks, **settings))


class WithoutReport(Stages):
    skipped = (report,)

    async def __call__(self, stage, *subjects, after=()):
        if stage in self.skipped:
            return Reference(key_of(stage, *subjects))
        return await super().__call__(stage, *subjects, after=after)


def run_stages(model, *benchmarks, stages=WithoutReport, **settings):
    """The stages alone: no Prefect, and no report."""
    return stages_of(experiment(model, *benchmarks, **settings), stages)


def stages_of(experiment, stages=WithoutReport):
    with store_kept_open():
        return stages_beside_others(experiment, stages)


def run_for_copying(folder, model, *benchmarks, **settings):
    """A run in a workspace of its own, for several tests that each take a `copy_of` it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVENHAND_HOME", str(folder / "home"))
        return run_stages(model, *benchmarks, **settings)


def copy_of(result):
    """The same run, in this test's workspace."""
    workspace = Workspace.current()
    shutil.copytree(result._store.workspace.home, workspace.home)
    return replace(result, report=workspace.report(result.run_id), _store=Store(workspace))


def stages_beside_others(experiment, stages=WithoutReport):
    """For a run that shares its store with other runs or processes."""

    async def run_all():
        async with open_run(experiment) as run:
            return run, await graph.run_stages(stages(run))

    ran, failed_gates = wait_for(run_all())
    status, path = find_run(ran.store, ran.id).status, ran.store.workspace.report(ran.id)
    problem = "\n".join(filter(None, (record.shortfall(ran), failed_gates))) or None
    return evenhand.Result(ran.id, status, problem, path, ran.store)
