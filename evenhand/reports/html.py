"""The report, as one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from evenhand.errors import StoreError
from evenhand.reports import tables
from evenhand.reports.data import RunData
from evenhand.reports.findings import findings
from evenhand.reports.plots import SECTIONS
from evenhand.reports.recipes import recipes
from evenhand.reports.transcripts import select_cases
from evenhand.storage.store import Store
from evenhand.text import printable

MAX_PLOTS_IN_SECTION = 24


def _plots(data: RunData, section: str) -> list[dict[str, str]]:
    from evenhand.reports.drawing import draw

    return [
        {
            "alt": f"{plot.title}: {plot.y_label} against {plot.x_label}",
            "svg": b64encode(draw(plot, "svg")).decode(),
        }
        for plot in list(SECTIONS[section](data))[:MAX_PLOTS_IN_SECTION]
    ]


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


def html(data: RunData) -> str:
    environment = Environment(
        loader=PackageLoader("evenhand.reports", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.get_template("report.html").render(
        data=data,
        run=data.run,
        findings=list(findings(data)),
        recipes=list(recipes(data)),
        tables=tables,
        plots={section: _plots(data, section) for section in SECTIONS},
        max_plots=MAX_PLOTS_IN_SECTION,
        cases=select_cases(data) if data.shows_texts else [],
        groups=list(tables.group_tables(data.metrics)),
        about_ratios=tables.ABOUT_RATIOS,
        answers=data.rows("answers", "count(*) AS n")[0]["n"],
        config=yaml.safe_dump(_without_empty(data.config), sort_keys=False, allow_unicode=True),
        checksums=data.run.checksums,
    )


def write_report(store: Store, run_id: str) -> Path:
    path = store.workspace.report(run_id)
    page = html(RunData.read(store, run_id))
    try:
        path.parent.mkdir(exist_ok=True)
        path.write_text(page, "utf-8")
    except OSError as error:
        raise StoreError(f"can't write {path}: {error.strerror}. The figures are stored.") from None
    return path
