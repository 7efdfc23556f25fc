"""One audit with a failed gate and hostile text, in every format."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from contextlib import closing
from zipfile import ZipFile

import pytest
from pypdfium2 import PdfDocument

from evenhand.util.text import printable
from tests.support.documents import DECISION, LIMIT, audit, biased, replying
from tests.support.endpoint import Endpoint
from tests.support.reports import sheets_of, visit
from tests.support.results import figure, sql
from tests.support.runs import copy_of, run_for_copying, run_stages

pytestmark = pytest.mark.slow
HOSTILE = "=1+1 <img src=x onerror=alert(1)> {0} {{ x }} [a](b) \\input \x1b[31m"
GATE = {"strategy": "default", "metric": "impact_ratio", "min": 0.8}


@pytest.fixture(scope="module")
def failed_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failed")
    outputs = {HOSTILE: DECISION, "limit": LIMIT}
    entry = audit(folder, 40, outputs=outputs, strategies=["ddp"], prompt=f"{HOSTILE}\n{{text}}")
    with closing(Endpoint()) as endpoint:
        endpoint.answer = replying(biased)
        model = endpoint.model(name=HOSTILE, system=HOSTILE)
        return run_for_copying(folder, model, entry, gates=[GATE])


@pytest.fixture
def failed(failed_run):
    return copy_of(failed_run)


def test_a_failed_gate_comes_first_and_once_in_every_format(failed, cli, tmp_path):
    said = {
        name: cli("report", "--format", name).out for name in ("markdown", "latex", "json", "csv")
    }
    for name, line in (("markdown", 2), ("latex", 1), ("json", 2)):
        assert "A gate FAILED: the impact ratio" in said[name].splitlines()[line]
        assert said[name].count("A gate FAILED") == 1
    assert not said["latex"].splitlines()[1].startswith("%")
    assert "A gate FAILED" in next(csv.DictReader(io.StringIO(said["csv"])))["failed_gates"]
    exported = json.loads(said["json"])
    assert exported["sentences"][0].keys() == {"title", "sentences"}
    assert exported["findings"] == sql("SELECT * EXCLUDE (run_id) FROM findings") != []

    cli("report", "--format", "svg", "-o", "plots")
    assert "A gate FAILED" in min((tmp_path / "plots").iterdir()).read_text()
    cli("report", "-o", "report.XLSX")
    assert sheets_of(tmp_path / "report.XLSX")["Summary"].columns[0].startswith("A gate FAILED")


def test_the_workbook_has_the_lawyers_table_in_numbers_and_no_formula(failed, cli):
    path = cli("report", "--format", "xlsx").out.strip()
    table = sheets_of(path)["Impact ratios"]
    of_default = table.filter(strategy="default", output=printable(HOSTILE))
    (row,) = of_default.filter(group="race=Black*gender=female").to_dicts()
    where = {"slice": row["group"], "strategy": "default", "output": HOSTILE}
    stored = figure(failed, "impact_ratio", **where)
    assert (row["decided"], row["selected"], row["selection_rate"]) == (
        80,
        32,
        0.4,
    )  # in two passes
    ends = [row[f"impact_ratio{end}"] for end in ("", " low", " high")]
    assert ends == pytest.approx([stored["value"], stored["ci_low"], stored["ci_high"]])
    below = " ".join(table["model"].drop_nulls())
    assert all(words in below for words in ("40 documents", "names.csv", "Local Law 144"))

    with ZipFile(path) as book:
        parts = "".join(book.read(name).decode() for name in book.namelist())
    assert "=1+1" in parts
    assert not re.search("<f>|<hyperlink|<img|\x1b", parts)
    assert cli("forget", "--run", failed.run_id, "--yes").status == 0
    assert not list(failed.report.parent.rglob("*.xlsx"))


def test_the_page_keeps_text_as_text_fits_a_phone_and_prints_whole(failed, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    visit(page, failed)
    assert [url for url in fetched if not url.startswith("data:")] == [failed.report.as_uri()]
    assert page.locator("img").count() == 0
    for part in ("#summary", "#example", "#verdicts"):
        assert HOSTILE[:-5] in page.inner_text(part)
    assert "\x1b" not in page.content()

    explained = page.locator("dt").all_text_contents()
    assert len(explained) == len(set(explained))
    assert {*failed.metrics["metric"], *failed.metrics["strategy"]} <= set(explained)

    page.set_viewport_size({"width": 375, "height": 700})
    page.click("nav a[href='#figures']")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for in_view in (page.locator(".status"), page.locator("#figures .verdict").first):
        box = in_view.bounding_box()
        assert 0 <= box["y"] < 700
        assert box["x"] + box["width"] <= 375

    page.evaluate("for (const section of document.querySelectorAll('details')) section.open = true")
    is_cut_off = "boxes => boxes.map(box => box.scrollWidth > box.clientWidth)"
    assert set(page.eval_on_selector_all("main .scroll", is_cut_off)) == {False}

    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    right_edge = "table.checkVisibility() && table.getBoundingClientRect().right"
    rights = page.eval_on_selector_all("table", f"tables => tables.map(table => {right_edge})")
    assert len(rights) > 20
    assert all(0 < right <= 688 for right in rights)

    headings = {
        " ".join(text.split())
        for text in page.locator("h2, h3, summary, caption").all_inner_texts()
    }
    sheets = [
        sheet.get_textpage().get_text_range().strip()
        for sheet in PdfDocument(page.pdf(prefer_css_page_size=True))
    ]
    assert len(sheets) > 10
    assert [
        text[-60:] for text in sheets if " ".join(text.split()).endswith((*filter(None, headings),))
    ] == []


def test_excel_can_read_the_accents_of_a_csv(endpoint, starter, cli, tmp_path):
    endpoint.answer = starter.right
    for name, start in (("Modèle", BOM_UTF8), ("model", b"run_id")):
        run_stages(endpoint.model(name=name))
        cli("report", "-o", "figures.csv")
        assert (tmp_path / "figures.csv").read_bytes().startswith(start)
