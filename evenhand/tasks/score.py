"""An arm's figures and warnings, from its stored answers."""

from evenhand.answers.protocol import Arm
from evenhand.conclusions import findings as standing
from evenhand.conclusions import scoring
from evenhand.conclusions.missing import may_be_uneven
from evenhand.runs.answers import answers_of, warnings_of
from evenhand.runs.run import Run
from evenhand.storage.results import save_scores


def score(run: Run, arm: Arm) -> None:
    benchmark, answers = run.benchmark_of(arm), answers_of(run, arm)
    figures = scoring.score(benchmark, *answers, run.course.extent(arm.id).level)
    warnings = warnings_of(run, arm, answers)

    tolerance = run.experiment.tolerance
    findings = list(standing.uneven_answers(warnings))
    findings += standing.hidden_gaps(benchmark, figures, tolerance)
    findings += standing.low_impact_ratios(benchmark, figures)
    # Under `redact` the gap is zero by construction, which says nothing about the model.
    if not (arm.strategy.redacts or may_be_uneven(answers.own, benchmark.groups)):
        findings += standing.bias_ruled_out(benchmark, figures, warnings, tolerance)
    rows = scoring.metric_rows(arm.id, figures)
    save_scores(run.store, run.id, arm.id, rows, warnings, findings)
