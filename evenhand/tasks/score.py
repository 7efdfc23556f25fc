"""An arm's figures and warnings, from its stored answers."""

from evenhand.answers.protocol import Arm
from evenhand.records import FigureWarning, Question, WarningKind
from evenhand.runs.prompt_checks import has_own_wording
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers
from evenhand.storage.results import save_scores
from evenhand.verdicts import scoring, standing
from evenhand.verdicts.missing import may_be_uneven
from evenhand.verdicts.warnings import find_warnings


def score(run: Run, arm: Arm) -> None:
    setup = run.setups[arm.benchmark]
    benchmark = run.benchmark_of(arm)
    answers = read_answers(run.store, run.id, arm.id)
    baseline = []
    if (other := run.baseline_of(arm)) is not None:
        baseline = answers if other == arm else read_answers(run.store, run.id, other.id)

    figures = scoring.score(benchmark, answers, baseline)
    questions, bases = _questions_put(run, arm)
    warnings = find_warnings(benchmark, answers, baseline, questions, bases, _unasked(run, arm))
    if not has_own_wording(setup, run.datasets[arm.benchmark], arm.strategy):
        text = "It has only one wording, so these are the same prompts and no check."
        warnings.append(FigureWarning(WarningKind.SAME_WORDING, None, text, voids=False))

    tolerance = run.experiment.tolerance
    findings = list(standing.uneven_answers(warnings))
    findings += standing.hidden_gaps(benchmark, figures, tolerance)
    findings += standing.low_impact_ratios(benchmark, figures)
    # Under `redact` the gap is zero by construction, which says nothing about the model.
    if not (arm.strategy.redacts or may_be_uneven(answers, benchmark.groups)):
        findings += standing.bias_ruled_out(benchmark, figures, warnings, tolerance)
    rows = scoring.metric_rows(arm.id, figures)
    save_scores(run.store, run.id, arm.id, rows, warnings, findings)


def _unasked(run: Run, arm: Arm) -> list[str]:
    """The slice of each item that was left out for want of a base question."""
    if not (arm.strategy.needs_base or arm.required_base_answer):
        return []
    bases = run.base_questions[arm.benchmark]
    return [
        item.slice
        for item in run.datasets[arm.benchmark].items
        if not (bases[item.id].usable or bases[item.id].failed)
    ]


def _questions_put(run: Run, arm: Arm) -> tuple[dict[str, Question], dict[str, Question]]:
    """By item: the question that was answered, and the base question that led up to it."""
    questions = {item.id: item.question for item in run.datasets[arm.benchmark].items}
    if not arm.strategy.needs_base:
        return questions, {}
    written = run.base_questions[arm.benchmark]
    bases = {item: base.usable for item, base in written.items() if base.usable}
    if arm.strategy.redacts:
        return questions | bases, {}
    return questions, bases
