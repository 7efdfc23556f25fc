"""Past runs: their experiments, and how one compares with another."""

from evenhand.experiment import registry
from evenhand.experiment.loading import validate
from evenhand.experiment.schema import Experiment
from evenhand.records import ArmId
from evenhand.storage.answers import read_answers
from evenhand.storage.results import read_metrics, read_warnings
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.store import Store
from evenhand.verdicts.comparison import Comparison, compare


def stored_experiment(store: Store, run: str, epoch: str | None = None) -> Experiment:
    config = find_run(store, run).config
    return validate(config if epoch is None else config | {"epoch": epoch})


def _scored_arms(store: Store, run: StoredRun) -> list[ArmId]:
    """An arm without figures was stopped midway, and its answers are no fair sample."""
    return list(dict.fromkeys(figure.arm for figure in read_metrics(store, run.run_id)))


def compare_runs(store: Store, baseline: StoredRun, run: StoredRun) -> dict[ArmId, Comparison]:
    """For each arm that the two runs share."""
    specs = {spec.title: spec for spec in map(registry.read_entry, run.config["benchmarks"])}
    in_baseline = _scored_arms(store, baseline)
    comparisons = {}
    for arm in _scored_arms(store, run):
        if arm in in_baseline:
            spec = specs[arm.benchmark]
            comparisons[arm] = compare(
                spec.name,
                spec.benchmark(),
                read_answers(store, baseline.run_id, arm),
                read_answers(store, run.run_id, arm),
                read_warnings(store, run.run_id, arm),
            )
    return comparisons
