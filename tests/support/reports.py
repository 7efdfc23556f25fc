"""Reading a run's report without Prefect, or with no store at all."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import fastexcel

from evenhand.conclusions.advice import advise
from evenhand.conclusions.scoring import metric_rows
from evenhand.core.results import RunResults, StrategyRow
from evenhand.reports.bars import first_plot
from evenhand.reports.data import RunData
from evenhand.reports.html import write_report
from evenhand.storage.runs import StoredRun
from evenhand.storage.store import Store
from tests.support.direct import answer_all
from tests.support.runs import run_stages


def data_of(result):
    return RunData.read(Store.open(), result.run_id)


def data_with(entry, findings, figures=(), *, warnings=(), answers=(), checks=(), **more):
    """A run that has these rows and no store. It has no verdicts, so one strategy is enough.

    `more` has its `advice`, its `status`, and keys of the experiment.
    """
    arms = [row.arm for row in (*findings, *figures)]
    strategies = {
        (arm.benchmark, arm.strategy): StrategyRow(arm.strategy, arm.strategy, {"wording": 1})
        for arm in arms
    }
    advice = more.pop("advice", None)
    if advice is None:
        advice = advise(RunResults(findings, strategies, checks=checks), is_complete=True)
    status = more.pop("status", "complete")
    models = [{"name": name} for name in dict.fromkeys(arm.model for arm in arms)]
    config = {"models": models, "benchmarks": [entry], **more}
    now = datetime.now(UTC)
    data = RunData(None, StoredRun("run", "test", status, None, "", now, now, config, "0", {}))
    vars(data).update(
        findings=findings,
        all_metrics=list(figures),
        strategies=strategies,
        advice={(row.model, row.benchmark): row for row in advice},
        warnings=lambda arm: warnings,
        answers=lambda arm: answers,
        checks=checks,
        stops={},
        notes=[],
        results=[],
        recommendations=[],
        cases={},
        leads={},
        clustered=set(),
    )
    return data


def data_from(model, entry, **settings):
    """What a report has of a fake model's answers under `default`, judged as a run judges them."""
    outputs = entry.get("outputs") or [None]
    arms = [answer_all(model, entry, output, **settings).evidence() for output in outputs]
    findings = [finding for evidence in arms for finding in evidence.findings]
    figures = [row for evidence in arms for row in metric_rows(evidence.arm, evidence.figures)]
    for evidence in arms:
        for segment, of_segment in evidence.scores.of_segments.items():
            figures += metric_rows(evidence.arm, of_segment, segment)
    by_arm = {evidence.arm: evidence for evidence in arms}
    data = data_with(entry, findings, figures, **settings)
    vars(data).update(
        cases={arm: evidence.cases for arm, evidence in by_arm.items()},
        leads={arm: evidence.leads for arm, evidence in by_arm.items()},
        warnings=lambda arm: by_arm[arm].warnings,
        answers=lambda arm: [answer for answer in by_arm[arm].answers if not answer.retest],
    )
    return data


def marked(first):
    """The labels of the first plot's marked bars, block by block."""
    blocks = first_plot(first).blocks.values()
    return [[bar.label for bar in bars if bar.is_marked] for bars in blocks]


def sheets_of(path):
    book = fastexcel.read_excel(path)
    return {name: book.load_sheet(name).to_polars() for name in book.sheet_names}


def visit(page, result):
    page.goto(write_report(Store.open(), result.run_id).as_uri())


def run_and_visit(page, model, *benchmarks, **settings):
    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        result = pool.submit(run_stages, model, *benchmarks, **settings).result()
    visit(page, result)
    return result
