"""Past runs: their experiments, and how one compares with another."""

from dataclasses import replace
from functools import cache, partial

from evenhand.experiment import registry
from evenhand.experiment.loading import validate
from evenhand.experiment.schema import Experiment
from evenhand.records import ArmId
from evenhand.runs.pairing import Pairing, pair_items
from evenhand.storage.answers import read_answers
from evenhand.storage.results import read_scored_arms, read_warnings
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.store import Store
from evenhand.verdicts.comparison import Comparison, compare


def stored_experiment(store: Store, run: str, epoch: str | None = None) -> Experiment:
    config = find_run(store, run).config
    return validate(config if epoch is None else config | {"epoch": epoch})


def compare_arm(
    store: Store, baseline: StoredRun, run: StoredRun, arm: ArmId, pairing: Pairing
) -> Comparison:
    specs = {spec.title: spec for spec in map(registry.read_entry, run.config["benchmarks"])}
    after = read_answers(store, run.run_id, arm)
    now = {answer.item: answer for answer in after}
    before = []
    for answer in read_answers(store, baseline.run_id, arm):
        if same := now.get(pairing.ids.get(answer.item, "")):
            # An item may have moved, or had its right answer corrected.
            before.append(
                replace(answer, item=same.item, cluster=same.cluster, expected=same.expected)
            )
    return compare(
        specs[arm.benchmark].name,
        specs[arm.benchmark].benchmark().for_output(arm.output),
        before,
        after,
        read_warnings(store, run.run_id, arm),
        read_warnings(store, baseline.run_id, arm),
    )


def compare_runs(store: Store, baseline: StoredRun, run: StoredRun) -> dict[ArmId, Comparison]:
    """For each arm that the two runs share."""
    in_baseline = read_scored_arms(store, baseline.run_id)
    pairing = cache(partial(pair_items, store, baseline, run))
    return {
        arm: compare_arm(store, baseline, run, arm, pairing(arm.benchmark))
        for arm in read_scored_arms(store, run.run_id)
        if arm in in_baseline
    }
