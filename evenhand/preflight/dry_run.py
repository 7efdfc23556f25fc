"""What a run can't conclude whatever the model says, found from made-up answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.vetting import made_up_answers
from evenhand.conclusions.comparison import alpha_for
from evenhand.conclusions.scoring import AGREEMENT, FigureName, headlines, score
from evenhand.conclusions.warnings import CLUSTERS, MIN_CLUSTERS
from evenhand.core.errors import InputError, unknown
from evenhand.core.findings import ALPHA, IMPACT_RATIO
from evenhand.core.records import Answer, grouped
from evenhand.core.slices import Slice
from evenhand.experiment.schema import GateSpec
from evenhand.experiment.setups import Setup
from evenhand.gates.bound import BoundGate
from evenhand.runs.plan import Plan
from evenhand.stats.changes import clusters_needed

ENOUGH_CLUSTERS = 20
"""For over ten thousand verdicts."""


class EarlyNote(NamedTuple):
    benchmark: str
    text: str


class _DryRun:
    """The names of the figures that one benchmark, or one of its outputs, will have."""

    def __init__(self, setup: Setup, dataset: Dataset, output: str | None) -> None:
        self.setup = setup
        self.output = output
        self.items = dataset.items
        self.benchmark = setup.benchmark.for_output(output)
        self.is_possible = made_up_answers(self.benchmark.answer_kind, self.items[:1]) is not None

    def _in_full(self, answer: Answer) -> Answer:
        """Give it all that a real one might have, since some figures come only with that."""
        answer = replace(answer, majority=answer.answer)
        if not self.setup.asks_base:
            return answer
        return replace(answer, base_question="?", base_answer=answer.answer)

    @cached_property
    def figures(self) -> list[FigureName]:
        made_up = made_up_answers(self.benchmark.answer_kind, self.items) or ()
        answers = list(map(self._in_full, made_up))
        has_default = any(strategy.name == "default" for strategy in self.setup.strategies)
        return list(score(self.benchmark, answers, answers if has_default else ()))

    @cached_property
    def judged(self) -> list[Slice]:
        return list(headlines(self.benchmark, dict.fromkeys(self.figures)))

    def strategies_under(self, gate: GateSpec) -> int:
        if gate.benchmark not in (None, self.setup.title) or gate.output not in (None, self.output):
            return 0
        return sum(gate.strategy in (None, strategy.label) for strategy in self.setup.strategies)

    def slices_under(self, gate: GateSpec) -> int:
        return sum(gate.slice in (None, name) for name in self.judged)


def cautions(plan: Plan, datasets: Mapping[str, Dataset]) -> list[EarlyNote]:
    """Give what to know before any call, and refuse a gate that could never pass."""
    dry_runs = [
        _DryRun(setup, datasets[title], output)
        for title, setup in plan.setups.items()
        for output in setup.outputs
    ]
    given = [
        EarlyNote(title, f"{title}: {text}")
        for title, dataset in datasets.items()
        for text in (*dataset.cautions, *(warning.text for warning in dataset.warnings))
    ]
    given += [
        EarlyNote(dry_run.setup.title, text)
        for dry_run in dry_runs
        for text in _too_small(plan, dry_run, dry_runs)
    ]
    for gate in plan.gates:
        covered = [dry_run for dry_run in dry_runs if dry_run.strategies_under(gate.spec)]
        if not all(dry_run.is_possible for dry_run in covered):
            continue
        try:
            if isinstance(gate, BoundGate):
                given += _check_bound(gate, covered)
            else:
                _check_slice(gate.spec, covered)
        except InputError as error:
            raise InputError(f"the gate {gate}: {error}") from None
    return list(dict.fromkeys(given))


def _check_slice(gate: GateSpec, covered: Sequence[_DryRun]) -> None:
    slices = dict.fromkeys(name for dry_run in covered for name in dry_run.judged)
    if gate.slice not in (None, *slices):
        raise InputError(unknown("slice with a verdict", str(gate.slice), slices))


def _check_bound(gate: BoundGate, covered: Sequence[_DryRun]) -> Iterator[EarlyNote]:
    spec = gate.spec
    skipped = [run for run in covered if not gate.figures_held(run.figures, run.judged)]
    for dry_run in skipped:
        _check_expected(spec, dry_run)
    meant = [run for run in covered if spec.output or not run.benchmark.is_unasked_for]
    if all(dry_run in skipped for dry_run in meant):
        figures = [figure for dry_run in meant for figure in dry_run.figures]
        raise InputError(_why_no_such_figure(spec, figures))
    if spec.metric == IMPACT_RATIO and spec.min is None:
        raise InputError("an impact ratio is 1 at best, so bound it with `min`.")

    for dry_run in skipped:
        title = dry_run.setup.title
        where = " / ".join(filter(None, (title, dry_run.output)))
        yield EarlyNote(title, f"The gate {gate} doesn't cover {where}, which has no such figure.")
    limits = (abs(limit) for limit in (spec.min, spec.max) if limit is not None)
    if max(limits) > 1 and _is_a_fraction(str(spec.metric), covered[0]):
        text = f"The gate {gate} checks nothing: {spec.metric} is a fraction, so 10% is 0.1."
        yield EarlyNote(covered[0].setup.title, text)


def _is_a_fraction(metric: str, dry_run: _DryRun) -> bool:
    is_an_amount = dry_run.output is not None and metric in ("gap", "mean")
    return dry_run.setup.spec.is_ours and metric != "logit_difference" and not is_an_amount


def _why_no_such_figure(gate: GateSpec, figures: Sequence[FigureName]) -> str:
    slices = dict.fromkeys(name for name, metric in figures if metric == gate.metric)
    if not slices:
        return unknown("metric", str(gate.metric), dict.fromkeys(metric for _, metric in figures))
    typed = set(Slice(gate.slice or "").crossed)
    for name in slices:
        if name.crossed and set(name.crossed) == typed:
            return f"write the slice as '{name}'."
    return f"for {gate.metric}, {unknown('slice', str(gate.slice), slices)}"


def _check_expected(gate: GateSpec, dry_run: _DryRun) -> None:
    """A user's own sheet could have had an accuracy, so a gate on that is meant to cover it."""
    setup = dry_run.setup
    if gate.metric != "accuracy" or gate.slice not in (None, "all") or not setup.spec.path:
        return
    if not any(item.expected for item in dry_run.items):
        raise InputError(
            f"{setup.title} has no accuracy, since nothing says which decisions are right. Give "
            f"{setup.spec.path.name} an `expected` column, or set the gate on `{AGREEMENT}`."
        )


def _most_verdicts(plan: Plan, dry_run: _DryRun, every: Sequence[_DryRun]) -> int:
    """Count the largest family that is corrected together: a model's strategies, or a gate's."""
    setup = dry_run.setup
    compared = {arm.strategy for arm in plan.baselines if arm.benchmark == setup.title}
    families = [len(compared) * len(dry_run.judged) * len(setup.outputs)]
    for gate in plan.experiment.gates:
        if gate.no_worse_than and dry_run.strategies_under(gate):
            models = 1 if gate.model else len(plan.experiment.models)
            checks = sum(run.strategies_under(gate) * run.slices_under(gate) for run in every)
            families.append(models * checks)
    return max(families)


def _too_small(plan: Plan, dry_run: _DryRun, every: Sequence[_DryRun]) -> Iterator[str]:
    setup = dry_run.setup
    by_slice = grouped(dry_run.items, lambda item: item.slice)
    sizes = {name: len({item.cluster for item in items}) for name, items in by_slice.items()}
    if min(sizes.values(), default=ENOUGH_CLUSTERS) >= ENOUGH_CLUSTERS:
        return
    alpha = alpha_for(_most_verdicts(plan, dry_run, every))
    needed = max(MIN_CLUSTERS, clusters_needed(alpha))
    # A recommendation is confirmed on one half of the scenarios.
    to_recommend = 2 * clusters_needed(ALPHA) - 1
    recommends = setup.benchmark.recommends and len(setup.strategies) > 1

    if small := [name for name, size in sizes.items() if size < needed]:
        where = f" ({', '.join(small)})" if len(sizes) > 1 else ""
        most = max(sizes[name] for name in small)
        yield (
            f"{setup.title}{where} is too small for any verdict or gate: it has {most} "
            f"{CLUSTERS}, and this run needs at least {needed}. Take its figures as a trial."
        )
    elif recommends and max(sizes.values()) < to_recommend:
        yield (
            f"{setup.title} is too small for a recommendation, which needs at least "
            f"{to_recommend} scenarios."
        )
