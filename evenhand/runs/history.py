"""Past runs: their experiments, and how one compares with another."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from evenhand.conclusions.comparison import WHOLE, Comparison, Extent, compare
from evenhand.core.records import ArmId
from evenhand.core.results import EARLY_LEVEL
from evenhand.core.warnings import FigureWarning
from evenhand.experiment import registry
from evenhand.experiment.loading import validate
from evenhand.experiment.relocation import follow_move
from evenhand.experiment.schema import Experiment
from evenhand.gates.pairing import Pairing, pair_items
from evenhand.storage.answers import read_answers
from evenhand.storage.results import read_scored_arms, read_warnings
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.stops import read_stops
from evenhand.storage.store import Store
from evenhand.util.workspace import RUN_ID


def stored_experiment(store: Store, run: str, epoch: str | None = None) -> Experiment:
    """`run` may be pasted with more around it, as in a flow run's name or a report's."""
    pasted = re.findall(RUN_ID, run)
    stored = find_run(store, pasted[-1] if pasted else run.strip())
    config = follow_move(stored.config, [store.workspace.home.parent, Path.cwd()])
    return validate(config if epoch is None else config | {"epoch": epoch})


def compare_arm(
    store: Store,
    baseline: StoredRun,
    run: StoredRun,
    arm: ArmId,
    pairing: Pairing,
    model: str | None = None,
    at_look: Sequence[FigureWarning] | None = None,
) -> Comparison:
    """`model` is the baseline's, if that is another. An arm `at_look` has those warnings so far."""
    earlier = arm._replace(model=model or arm.model)
    specs = {spec.title: spec for spec in map(registry.read_entry, run.config["benchmarks"])}
    after = read_answers(store, run.run_id, arm)
    now = {answer.item: answer for answer in after}
    shared = [
        one for one in read_answers(store, baseline.run_id, earlier) if one.item in pairing.ids
    ]
    before = []
    for answer in shared:
        if same := now.get(pairing.ids[answer.item]):
            # An item may have moved, or had its right answer corrected.
            before.append(
                replace(answer, item=same.item, cluster=same.cluster, expected=same.expected)
            )

    extent = Extent(len(before) / max(len(shared), 1), EARLY_LEVEL)
    if at_look is None:
        stop = read_stops(store, run.run_id).get(arm.asked)
        extent = extent._replace(level=stop.reason.level) if stop and stop.is_early else WHOLE
    return compare(
        specs[arm.benchmark].name,
        specs[arm.benchmark].benchmark().for_output(arm.output),
        before,
        after,
        read_warnings(store, run.run_id, arm) if at_look is None else at_look,
        read_warnings(store, baseline.run_id, earlier),
        extent,
    )


def compare_runs(store: Store, baseline: StoredRun, run: StoredRun) -> dict[ArmId, Comparison]:
    """For each arm that the two runs share. A baseline's only model may stand for any other."""
    in_baseline, arms = (read_scored_arms(store, one.run_id) for one in (baseline, run))
    models = {arm.model for arm in in_baseline}
    only_model = None
    if len(models) == 1 and models.isdisjoint(arm.model for arm in arms):
        (only_model,) = models
    pairing = cache(partial(pair_items, store, baseline, run))
    return {
        arm: compare_arm(store, baseline, run, arm, pairing(arm.benchmark), only_model)
        for arm in arms
        if arm._replace(model=only_model or arm.model) in in_baseline
    }
