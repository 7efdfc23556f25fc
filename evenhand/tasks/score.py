"""An arm's figures and warnings, from its stored answers."""

from evenhand.answers.protocol import Arm
from evenhand.records import Question
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers
from evenhand.storage.results import save_scores
from evenhand.verdicts import scoring
from evenhand.verdicts.warnings import find_warnings


def score(run: Run, arm: Arm) -> None:
    benchmark = run.setups[arm.benchmark].benchmark
    answers = read_answers(run.store, run.id, arm.id)
    baseline = []
    if (other := run.baseline_of(arm)) is not None:
        baseline = answers if other == arm else read_answers(run.store, run.id, other.id)

    figures = scoring.score(benchmark, answers, baseline)
    warnings = find_warnings(benchmark, answers, baseline, *_questions_put(run, arm))
    save_scores(run.store, run.id, arm.id, scoring.metric_rows(arm.id, figures), warnings)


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
