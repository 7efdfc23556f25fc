"""One model's strategies in one audit, put to `conclusions.recommendation`."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from evenhand.answers.protocol import Arm
from evenhand.conclusions import recipes
from evenhand.conclusions.assessment import own_gaps
from evenhand.conclusions.evidence import RunEvidence
from evenhand.conclusions.over_correction import Caution, caution_for, under_another_system
from evenhand.conclusions.recommendation import (
    Comparisons,
    Recommendation,
    halves,
    recommend,
    with_its_effects,
)
from evenhand.core.findings import Finding
from evenhand.core.results import RecommendationRow
from evenhand.experiment.contenders import is_contender
from evenhand.experiment.setups import Setup
from evenhand.models.spec import ModelSpec
from evenhand.prompts.strategies import DEFAULT_STRATEGY, Strategy
from evenhand.runs.context import RunContext
from evenhand.runs.progress import halves_of
from evenhand.storage.answers import Effort, read_effort
from evenhand.util.text import effort

_NONE_TRIED = "No strategy was tried. List some under `strategies`."
_UNFINISHED = "No strategy is recommended yet: the race was cut short. Run it again to go on."


@dataclass(frozen=True)
class Contest:
    run: RunContext
    evidence: RunEvidence
    setup: Setup
    model: ModelSpec
    unsafe: Collection[str]
    """The labels of the strategies that do harm, or may level down."""

    def row(self) -> RecommendationRow:
        strategy, explanation, caution, _ = self._recommendation
        row = RecommendationRow(self.model.label, self.setup.title, None, explanation, caution)
        if strategy is None:
            return row
        calls, usd = self._effort(strategy)
        row = row._replace(strategy=strategy.label, calls=calls, cost_usd=usd)
        arm, placeholders = self._arm(strategy), self.run.datasets[self.setup.title].placeholders
        if placeholders is None:
            return row
        return row._replace(
            prompts=recipes.prompts_to_copy(arm, placeholders),
            python=recipes.python_to_copy(self.run.plan.experiment, arm, placeholders),
        )

    def notes(self) -> list[str]:
        if not self._contenders:
            return []
        efforts = "; ".join(
            f"{strategy.label} {effort(*self._effort(strategy))}"
            for strategy in (DEFAULT_STRATEGY, *self._finalists)
        )
        return [self._recommendation.explanation, f"For each decision: {efforts}."]

    def _arm(self, strategy: Strategy, output: str | None = None) -> Arm:
        return self.setup.arm(self.model, strategy, output)

    def _effort(self, strategy: Strategy) -> Effort:
        return read_effort(self.run.store, self.run.id, self._arm(strategy).id)

    @cached_property
    def _contenders(self) -> list[Strategy]:
        has_default = DEFAULT_STRATEGY in self.setup.strategies
        return list(filter(is_contender, self.setup.strategies)) if has_default else []

    @cached_property
    def _finalists(self) -> list[Strategy]:
        is_dropped = self.run.progress.is_dropped
        return [strategy for strategy in self._contenders if not is_dropped(self._arm(strategy).id)]

    @cached_property
    def _recommendation(self) -> Recommendation:
        if not self._contenders:
            return Recommendation(None, _NONE_TRIED)
        if not self.setup.races:
            return self._choose()
        chosen = Recommendation(None, _UNFINISHED) if self._is_cut_short() else self._choose()
        entrants = f"The race had {len(self._contenders)} strategies."
        return chosen._replace(explanation=f"{chosen.explanation} {entrants}")

    def _is_cut_short(self) -> bool:
        """A race ends when all have lost, or when `default` and another have had every case."""

        def is_whole(strategy: Strategy) -> bool:
            return self.run.progress.is_whole(self._arm(strategy).id)

        if not self._finalists:
            return False
        return not (is_whole(DEFAULT_STRATEGY) and any(map(is_whole, self._finalists)))

    def _choose(self) -> Recommendation:
        experiment = self.run.plan.experiment
        baselines = [arm.id for arm in self.setup.readers(self.model, DEFAULT_STRATEGY)]
        cases = {answer.cluster for arm in baselines for answer in self.evidence.of(arm).answers}
        asked = {strategy: cases & self._cases_asked(strategy) for strategy in self._finalists}
        if self.setup.races:
            split = halves_of(self.setup, self.run.datasets[self.setup.title])
        else:
            split = halves(cases, experiment.seed)

        def compare_on(strategy: Strategy, some: Collection[str]) -> Comparisons:
            return {
                arm.output: self.evidence.compare(arm, self._arm(strategy, arm.output).id, some)
                for arm in baselines
            }

        cautions = self._cautions()
        found = own_gaps(self._findings(DEFAULT_STRATEGY))
        chosen = recommend(
            asked, split, compare_on, experiment.margin, cautions, self.unsafe, found
        )
        if chosen.strategy is None:
            return chosen
        on_all = compare_on(chosen.strategy, asked[chosen.strategy])
        return with_its_effects(chosen, on_all, self._findings(chosen.strategy))

    def _findings(self, strategy: Strategy) -> list[Finding]:
        arms = self.setup.readers(self.model, strategy)
        return [finding for arm in arms for finding in self.evidence.findings(arm.id)]

    def _cases_asked(self, strategy: Strategy) -> set[str]:
        return {item.cluster for item in self.run.progress.items_asked(self._arm(strategy).id)}

    def _cautions(self) -> dict[Strategy, Caution]:
        """Go by the benchmarks that show over-correction. Harm comes before a mere doubt."""
        plan, system = self.run.plan, self._arm(DEFAULT_STRATEGY).system
        cautions: dict[Strategy, Caution] = {}
        for other in plan.setups.values():
            if not other.benchmark.shows_over_correction:
                continue
            checks = {
                arm.strategy: self.evidence.compare(plan.baselines[arm.id], arm.id)
                for arm in other.arms(self.model)
                if arm.id in plan.baselines
            }
            has_same_system = other.arm(self.model, DEFAULT_STRATEGY).system == system
            for strategy in self._finalists:
                caution = caution_for(strategy, other.title, checks, plan.experiment.margin)
                if not (caution or has_same_system):
                    caution = under_another_system(other.title)
                if caution and (caution.is_harm or strategy not in cautions):
                    cautions[strategy] = caution
        return cautions
