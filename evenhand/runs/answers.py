"""An arm's stored answers, and the warnings about them."""

from typing import NamedTuple

from evenhand.answers.protocol import NO_LEEWAY, Arm, Leeway
from evenhand.conclusions.warnings import find_warnings
from evenhand.core.records import Answer, Question
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.preflight.prompt_checks import has_own_wording
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers


class ArmAnswers(NamedTuple):
    own: list[Answer]
    baseline: list[Answer]
    """None are listed if its baseline isn't in the run."""


def answers_of(run: Run, arm: Arm) -> ArmAnswers:
    own, other = read_answers(run.store, run.id, arm.id), run.baseline_of(arm)
    if other is None:
        return ArmAnswers(own, [])
    return ArmAnswers(own, own if other == arm else read_answers(run.store, run.id, other.id))


def warnings_of(
    run: Run, arm: Arm, answers: ArmAnswers, leeway: Leeway = NO_LEEWAY
) -> list[FigureWarning]:
    questions, bases = _questions_put(run, arm)
    benchmark = run.benchmark_of(arm)
    warnings = find_warnings(benchmark, *answers, questions, bases, _unasked(run, arm), leeway)
    if not has_own_wording(run.setups[arm.benchmark], run.datasets[arm.benchmark], arm.strategy):
        text = "It has only one wording, so these are the same prompts and no check."
        warnings.append(FigureWarning(WarningKind.SAME_WORDING, None, text))
    return warnings


def _unasked(run: Run, arm: Arm) -> list[str]:
    """The slice of each item that was left out for want of a base question."""
    if not (arm.strategy.needs_base or arm.required_base_answer):
        return []
    bases = run.base_questions[arm.benchmark]
    return [
        item.slice
        for item in run.course.items_asked(arm.id)
        if not (bases[item.id].usable or bases[item.id].failed)
    ]


def _questions_put(run: Run, arm: Arm) -> tuple[dict[str, Question], dict[str, Question]]:
    """By item: the question that was answered, and the base question that led up to it."""
    questions = run.questions_of(arm)
    if not arm.strategy.needs_base:
        return questions, {}
    written = run.base_questions[arm.benchmark]
    bases = {item: base.usable for item, base in written.items() if base.usable}
    if arm.strategy.redacts:
        return questions | bases, {}
    return questions, bases
