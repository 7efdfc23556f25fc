"""Past runs: their experiments, and how one compares with another."""

import re
from pathlib import Path

from evenhand.conclusions.comparison import Comparison
from evenhand.core.records import ArmId
from evenhand.experiment import registry
from evenhand.experiment.loading import validate
from evenhand.experiment.relocation import follow_move
from evenhand.experiment.schema import Experiment
from evenhand.gates.baselines import Baseline, PastRun
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.store import Store
from evenhand.util.workspace import RUN_ID


def stored_experiment(store: Store, run: str, epoch: str | None = None) -> Experiment:
    """Give a past run's experiment, which uses that run's replies unless it gets another epoch.

    `run` may be pasted with more around it, as in a flow run's name or a report's.
    """
    pasted = re.findall(RUN_ID, run)
    stored = find_run(store, pasted[-1] if pasted else run.strip())
    config = follow_move(stored.config, [store.workspace.home.parent, Path.cwd()])
    if epoch in (None, stored.epoch):
        return validate(config).as_rerun_of(stored.run_id)
    return validate(config | {"epoch": epoch})


def compare_runs(store: Store, baseline: StoredRun, run: StoredRun) -> dict[ArmId, Comparison]:
    """Compare each arm that the two runs share. A baseline's only model may stand for any other."""
    before, after = (PastRun(store, stored, run.run_id) for stored in (baseline, run))
    specs = {spec.title: spec for spec in map(registry.read_entry, run.config["benchmarks"])}
    models = {arm.model for arm in before.scored_arms}
    only_model = None
    if len(models) == 1 and models.isdisjoint(arm.model for arm in after.scored_arms):
        (only_model,) = models

    comparisons = {}
    for arm in after.scored_arms:
        earlier_arm = arm._replace(model=only_model or arm.model)
        if earlier_arm not in before.scored_arms:
            continue
        spec, stop = specs[arm.benchmark], Baseline(after, arm).early_stop
        comparisons[arm] = Baseline(before, earlier_arm).compare(
            spec.name,
            spec.benchmark().for_output(arm.output),
            after.answers(arm),
            after.warnings(arm),
            early_level=stop.reason.level if stop else None,
        )
    return comparisons
