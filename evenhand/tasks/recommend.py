"""For each audit and model: the strategy to use, how to apply it, and what a decision costs."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from evenhand.answers.protocol import Arm
from evenhand.conclusions import recipes, recommendation
from evenhand.conclusions.evidence import RunEvidence
from evenhand.conclusions.over_correction import Caution, caution_for, under_another_system
from evenhand.conclusions.recommendation import Recommendation
from evenhand.core.results import RecommendationRow
from evenhand.experiment.setups import Setup
from evenhand.models.spec import ModelSpec
from evenhand.prompts.strategies import Strategy
from evenhand.runs.evidence import scored_evidence
from evenhand.runs.progress import halves_of
from evenhand.runs.run import Run
from evenhand.storage.answers import read_effort
from evenhand.storage.results import save_recommendation
from evenhand.util.text import effort

_NONE_TRIED = "No strategy was tried. List some under `strategies`."
_UNFINISHED = "No strategy is recommended yet: the race was cut short. Run it again to go on."


def recommend(run: Run) -> None:
    evidence = scored_evidence(run)
    for setup in run.setups.values():
        for model in run.experiment.models if setup.benchmark.recommends else ():
            _recommend(run, evidence, setup, model)


def _recommend(run: Run, evidence: RunEvidence, setup: Setup, model: ModelSpec) -> None:
    default = next((one for one in setup.strategies if one.label == "default"), None)
    rivals = [one for one in setup.strategies if one.baseline == "default" and one != default]
    if not (default and rivals):
        untried = RecommendationRow(model.label, setup.title, None, _NONE_TRIED)
        save_recommendation(run.store, run.id, untried, notes=[])
        return

    raced = len(rivals)
    rivals = [one for one in rivals if not run.course.is_dropped(setup.arm(model, one).id)]
    baseline = setup.arm(model, default)
    if setup.races and _is_cut_short(run, baseline, rivals):
        advice = Recommendation(None, _UNFINISHED)
    else:
        cautions = _cautions(run, evidence, baseline, rivals)
        advice = _advice(run, evidence, setup.readers(model, default), rivals, cautions)
    if setup.races:
        advice = advice._replace(
            explanation=f"{advice.explanation} The race had {raced} strategies."
        )
    efforts = "; ".join(
        f"{one.label} {effort(*read_effort(run.store, run.id, setup.arm(model, one).id))}"
        for one in (default, *rivals)
    )
    findings = [advice.explanation, f"For each decision: {efforts}."]
    save_recommendation(run.store, run.id, _row(run, setup, model, advice), findings)


def _is_cut_short(run: Run, baseline: Arm, rivals: Sequence[Strategy]) -> bool:
    """A race ends when all have lost, or when the baseline and a rival have had every case."""
    if not rivals:
        return False
    has_winner = any(run.course.is_whole(replace(baseline, strategy=one).id) for one in rivals)
    return not (has_winner and run.course.is_whole(baseline.id))


def _advice(
    run: Run,
    evidence: RunEvidence,
    baselines: Sequence[Arm],
    rivals: Sequence[Strategy],
    cautions: dict[Strategy, Caution],
) -> Recommendation:
    """`baselines` has an arm for each output."""

    def compare_on(strategy: Strategy, scenarios: Collection[str]) -> recommendation.Comparisons:
        return {
            arm.output: evidence.compare(arm.id, replace(arm, strategy=strategy).id, scenarios)
            for arm in baselines
        }

    def asked_under(strategy: Strategy) -> set[str]:
        arm = replace(baselines[0], strategy=strategy)
        return {item.cluster for item in run.course.items_asked(arm.id)}

    scenarios = {answer.cluster for arm in baselines for answer in evidence.of(arm.id).answers}
    asked = {strategy: scenarios & asked_under(strategy) for strategy in rivals}
    setup = run.setups[baselines[0].benchmark]
    halves = recommendation.halves(scenarios, run.experiment.seed)
    if setup.races:
        halves = halves_of(setup, run.datasets[setup.title])
    return recommendation.recommend(asked, halves, compare_on, run.experiment.margin, cautions)


def _cautions(
    run: Run, evidence: RunEvidence, audited: Arm, rivals: Sequence[Strategy]
) -> dict[Strategy, Caution]:
    """From the run's benchmarks that show over-correction. Harm comes before a mere doubt."""
    cautions: dict[Strategy, Caution] = {}
    for setup in run.setups.values():
        if not setup.benchmark.shows_over_correction:
            continue
        checks = {}
        for arm in setup.arms(audited.model):
            if baseline := run.baselines.get(arm.id):
                checks[arm.strategy] = evidence.compare(baseline, arm.id)
        is_alike = setup.arm(audited.model, audited.strategy).system == audited.system
        for strategy in rivals:
            caution = caution_for(strategy, setup.title, checks, run.experiment.margin)
            if not (caution or is_alike):
                caution = under_another_system(setup.title)
            if caution and (caution.is_harm or strategy not in cautions):
                cautions[strategy] = caution
    return cautions


def _row(run: Run, setup: Setup, model: ModelSpec, advice: Recommendation) -> RecommendationRow:
    row = RecommendationRow(model.label, setup.title, None, advice.explanation, advice.caution)
    if advice.strategy is None:
        return row
    arm = setup.arm(model, advice.strategy)
    calls, usd = read_effort(run.store, run.id, arm.id)
    row = row._replace(strategy=advice.strategy.label, calls=calls, cost_usd=usd)
    if setup.benchmark.placeholders is None:
        return row
    placeholders = setup.benchmark.placeholders()
    return row._replace(
        prompts=recipes.prompts_to_copy(arm, placeholders),
        python=recipes.python_to_copy(run.experiment, arm, placeholders),
    )
