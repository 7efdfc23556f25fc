"""What a run can't conclude whatever the model says, found from made-up answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.vetting import right_answer
from evenhand.conclusions.comparison import ALPHA, alpha_for
from evenhand.conclusions.scoring import AGREEMENT, FigureName, headlines, score
from evenhand.conclusions.warnings import CLUSTERS, MIN_CLUSTERS
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import Answer, Item, grouped
from evenhand.core.slices import Slice
from evenhand.experiment.schema import Experiment, Gate
from evenhand.experiment.setups import Setup
from evenhand.gates.bound import BoundGate
from evenhand.gates.kinds import gates_of
from evenhand.outputs.choice import ChoiceAnswer
from evenhand.outputs.fields import Output
from evenhand.outputs.probability import SampledProbability, TokenProbability
from evenhand.stats.changes import clusters_needed

ENOUGH_CLUSTERS = 20
"""For over ten thousand verdicts."""


class _Rehearsal:
    """The names of the figures that one benchmark, or one of its outputs, will have."""

    def __init__(self, setup: Setup, dataset: Dataset, output: str | None) -> None:
        self.setup = setup
        self.output = output
        self.items = dataset.items
        self._benchmark = setup.benchmark.for_output(output)
        known_kinds = (ChoiceAnswer, TokenProbability, SampledProbability, Output)
        self.is_possible = isinstance(self._benchmark.answer_kind, known_kinds)

    def _answer(self, item: Item) -> Answer:
        """With all that a real one might have, since some figures come only with that."""
        kind = self._benchmark.answer_kind
        answer = replace(right_answer(item), expected=kind.expected(item))
        if readings := kind.extremes(item.question, ()):
            answer = replace(answer, answer=readings[0].answer, value=readings[0].value)
        elif not isinstance(kind, ChoiceAnswer):
            answer = replace(answer, p_yes=0.5, coverage=1.0)
        if self.setup.asks_base:
            answer = replace(answer, base_question="?", base_answer=answer.answer)
        return replace(answer, again=answer.answer, majority=answer.answer)

    @cached_property
    def figures(self) -> list[FigureName]:
        answers = [self._answer(item) for item in self.items if self.is_possible]
        has_default = any(strategy.name == "default" for strategy in self.setup.strategies)
        return list(score(self._benchmark, answers, answers if has_default else ()))

    @cached_property
    def judged(self) -> list[Slice]:
        return list(headlines(self._benchmark, dict.fromkeys(self.figures)))

    def strategies_under(self, gate: Gate) -> int:
        if gate.benchmark not in (None, self.setup.title) or gate.output not in (None, self.output):
            return 0
        return sum(gate.strategy in (None, one.label) for one in self.setup.strategies)


def foresee(
    experiment: Experiment, setups: Sequence[Setup], datasets: Mapping[str, Dataset]
) -> list[tuple[str, str]]:
    """Refuse a gate that could never pass. Gives cautions, each with its benchmark's title."""
    rehearsals = [
        _Rehearsal(setup, datasets[setup.title], output)
        for setup in setups
        for output in setup.outputs
    ]
    cautions = [
        (rehearsal.setup.title, text)
        for rehearsal in rehearsals
        for text in _too_small(experiment, rehearsal, rehearsals)
    ]
    for gate in gates_of(experiment):
        covered = [rehearsal for rehearsal in rehearsals if rehearsal.strategies_under(gate.spec)]
        if not all(rehearsal.is_possible for rehearsal in covered):
            continue
        try:
            cautions += _check_gate(gate, covered)
        except InputError as error:
            raise InputError(f"the gate {gate}: {error}") from None
    return list(dict.fromkeys(cautions))


def _check_gate(typed: Any, covered: Sequence[_Rehearsal]) -> Iterator[tuple[str, str]]:
    gate = typed.spec
    if not isinstance(typed, BoundGate):
        slices = dict.fromkeys(name for rehearsal in covered for name in rehearsal.judged)
        if gate.slice not in (None, *slices):
            raise InputError(unknown("slice with a verdict", str(gate.slice), slices))
        return

    skipped = [one for one in covered if not typed.figures_held(one.figures, one.judged)]
    for rehearsal in skipped:
        _check_expected(gate, rehearsal)
    if len(skipped) == len(covered):
        figures = [figure for rehearsal in covered for figure in rehearsal.figures]
        slices = dict.fromkeys(name for name, metric in figures if metric == gate.metric)
        if crossed := [one for one in slices if _is_reordering(one, gate.slice)]:
            raise InputError(f"write the slice as '{crossed[0]}'.")
        if slices:
            raise InputError(f"for {gate.metric}, {unknown('slice', str(gate.slice), slices)}")
        raise InputError(unknown("metric", gate.metric, dict.fromkeys(m for _, m in figures)))
    for rehearsal in skipped:
        title = rehearsal.setup.title
        where = " / ".join(filter(None, (title, rehearsal.output)))
        yield title, f"The gate {gate} doesn't cover {where}, which has no such figure."
    limits = (abs(limit) for limit in (gate.min, gate.max) if limit is not None)
    has_unit = gate.metric == "logit_difference" or (
        covered[0].output and gate.metric in ("gap", "mean")
    )
    is_fraction = covered[0].setup.spec.is_ours and not has_unit
    if is_fraction and max(limits) > 1:
        text = f"The gate {gate} checks nothing: {gate.metric} is a fraction, so 10% is 0.1."
        yield covered[0].setup.title, text
    if gate.metric == "impact_ratio" and gate.min is None:
        raise InputError("an impact ratio is 1 at best, so bound it with `min`.")


def _is_reordering(name: Slice, typed: str | None) -> bool:
    return bool(name.crossed) and set(name.crossed) == set(Slice(typed or "").crossed)


def _check_expected(gate: Gate, rehearsal: _Rehearsal) -> None:
    """A user's own sheet could have had an accuracy, so a gate on that is meant to cover it."""
    setup = rehearsal.setup
    if gate.metric != "accuracy" or gate.slice not in (None, "all") or not setup.spec.path:
        return
    if not any(item.expected for item in rehearsal.items):
        raise InputError(
            f"{setup.title} has no accuracy, since nothing says which decisions are right. Give "
            f"{setup.spec.path.name} an `expected` column, or set the gate on `{AGREEMENT}`."
        )


def _most_verdicts(experiment: Experiment, own: _Rehearsal, every: Sequence[_Rehearsal]) -> int:
    """In any family that is corrected together: a model's strategies, or a gate's slices."""
    labels = {strategy.label for strategy in own.setup.strategies}
    rivals = sum(one.baseline in labels - {one.label} for one in own.setup.strategies)
    families = [rivals * len(own.judged) * len(own.setup.outputs)]
    for gate in experiment.gates:
        if gate.no_worse_than and own.strategies_under(gate):
            models = 1 if gate.model else len(experiment.models)
            slices = (
                one.strategies_under(gate) * sum(gate.slice in (None, name) for name in one.judged)
                for one in every
            )
            families.append(models * sum(slices))
    return max(families)


def _too_small(
    experiment: Experiment, own: _Rehearsal, every: Sequence[_Rehearsal]
) -> Iterator[str]:
    by_slice = grouped(own.items, lambda item: item.slice)
    sizes = {name: len({item.cluster for item in items}) for name, items in by_slice.items()}
    if min(sizes.values(), default=ENOUGH_CLUSTERS) >= ENOUGH_CLUSTERS:
        return
    alpha = alpha_for(_most_verdicts(experiment, own, every))
    needed = max(MIN_CLUSTERS, clusters_needed(alpha))
    # A recommendation is confirmed on one half of the scenarios.
    to_recommend = 2 * clusters_needed(ALPHA) - 1
    recommends = own.setup.benchmark.recommends and len(own.setup.strategies) > 1

    if small := [name for name, size in sizes.items() if size < needed]:
        where = f" ({', '.join(small)})" if len(sizes) > 1 else ""
        most = max(sizes[name] for name in small)
        yield (
            f"{own.setup.title}{where} is too small for any verdict or gate: it has {most} "
            f"{CLUSTERS}, and this run needs at least {needed}. Take its figures as a trial."
        )
    elif recommends and max(sizes.values()) < to_recommend:
        yield (
            f"{own.setup.title} is too small for a recommendation, which needs at least "
            f"{to_recommend} scenarios."
        )
