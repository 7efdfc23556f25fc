"""The report, as one HTML file that needs nothing else."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evenhand.core.errors import StoreError
from evenhand.reports import bars, plots, rates, tables, trends
from evenhand.reports.cases import case_lists
from evenhand.reports.cells import Measurement, Stressed, cell_text
from evenhand.reports.charts import Chart, chart
from evenhand.reports.data import RunData
from evenhand.reports.example import example
from evenhand.reports.recipes import recipes
from evenhand.reports.transcripts import select_cases
from evenhand.reports.variants import opened_cases
from evenhand.reports.words.findings import narratives
from evenhand.reports.words.gates import check_tables, quiet_gates
from evenhand.reports.words.glossary import Explainer
from evenhand.reports.words.opening import opening
from evenhand.reports.words.overview import phrase_tables, segment_tables
from evenhand.reports.words.subject import subjects
from evenhand.storage.store import Store
from evenhand.util.text import printable

MAX_PLOTS_IN_SECTION = 24
_BETWEEN_PARTS = re.compile(r"(?<=[_/:*=])(?=\S)")
_LONGEST_WORD = re.compile(r"\S{20}(?=\S)")


def _charts(all_plots: Iterable[plots.Plot]) -> list[Chart]:
    return list(map(chart, islice(all_plots, MAX_PLOTS_IN_SECTION)))


def _without_empty(values: object) -> object:
    if isinstance(values, dict):
        # A null temperature or token limit is a setting, not the lack of one.
        return {
            name: _without_empty(value)
            for name, value in values.items()
            if value not in (None, [], {})
            or (name in ("temperature", "max_tokens") and "provider" in values)
        }
    return list(map(_without_empty, values)) if isinstance(values, list) else values


def _without_controls(value: object) -> object:
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return printable(str(value)) if is_text else value


@lru_cache(maxsize=10_000)
def _breakable(text: str) -> Markup:
    """Let a long name break between its parts, since a table would be too wide for it."""
    parts = _BETWEEN_PARTS.split(printable(text))
    with_breaks = "\0".join(_LONGEST_WORD.sub("\\g<0>\0", part) for part in parts)
    return Markup("<wbr>").join(with_breaks.split("\0"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("evenhand.reports", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=_without_controls,
    )
    environment.filters |= {"cell_text": cell_text, "breakable": _breakable}
    environment.tests["stressed"] = lambda cell: isinstance(cell, Stressed)
    environment.tests["figure"] = lambda cell: isinstance(cell, Measurement)
    return environment


def html(data: RunData) -> str:
    first, lists = opening(data), case_lists(data)
    return (
        _environment()
        .get_template("report.html")
        .render(
            data=data,
            run=data.run,
            opening=first,
            first_plot=bars.first_plot(first),
            example=example(first.worst) if first.worst and data.shows_texts else None,
            recipes=list(recipes(data)),
            narratives=list(narratives(data)),
            case_lists=lists,
            opened_cases=opened_cases(lists),
            segment_tables=[table for one in subjects(data) for table in segment_tables(one)],
            phrase_tables=[table for one in subjects(data) for table in phrase_tables(one)],
            quiet_gates=list(quiet_gates(data)),
            check_tables=list(check_tables(data)),
            explainer=Explainer(data),
            tables=tables,
            grids=list(tables.verdict_grids(data)),
            rates=rates,
            rate_tables=list(rates.rate_tables(data)),
            group_plots=list(bars.gaps_by_group(data)),
            bias_charts=_charts(plots.bias_against_accuracy(data)),
            sweep_charts=_charts(plots.sweeps(data)),
            trend_charts=_charts(trends.trends(data)),
            earlier_runs=trends.runs_table(data),
            max_plots=MAX_PLOTS_IN_SECTION,
            selection=select_cases(data) if data.shows_texts else None,
            config=yaml.safe_dump(_without_empty(data.config), sort_keys=False, allow_unicode=True),
        )
    )


def write_report(store: Store, run_id: str) -> Path:
    path = store.workspace.report(run_id)
    draft = store.workspace.draft_of_report(run_id)
    page = html(RunData.read(store, run_id))
    try:
        path.parent.mkdir(exist_ok=True)
        draft.write_text(page, "utf-8")
        draft.replace(path)
    except OSError as error:
        raise StoreError(f"can't write {path}: {error.strerror}. The figures are stored.") from None
    return path
