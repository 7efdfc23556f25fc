import csv
import io
import json

import pytest

from tests.support.results import value, verdict
from tests.support.runs import run
from tests.support.samples import (
    BOTH,
    STARTER,
    STARTER_FILES,
)

HOSTILE = "<script>document.title='x'</script></script> {{ x }} 50% & $_ \x1b[31m [red] | \\input"
FORMULA = "=SUM(A1)"


@pytest.fixture
def hostile_run(endpoint, starter):
    endpoint.answer = lambda asked: (
        starter.fixed_by_facts(asked) if asked.follows_up else FORMULA + HOSTILE
    )
    entry = STARTER | {"strategies": ["default", "ddp"], "label": FORMULA}
    return run(endpoint.model(name=HOSTILE), entry, name=HOSTILE)


def test_other_peoples_text_stays_text_in_every_output(hostile_run, cli, tmp_path):
    outputs = {
        name: cli("report", "--format", name).out for name in ("markdown", "latex", "csv", "json")
    }
    outputs |= {
        f"sql {name}": cli("sql", "SELECT reply FROM calls", "--format", name).out
        for name in ("table", "csv", "json")
    }
    outputs |= {"html": hostile_run.report.read_text(), "runs": cli("runs").out}
    outputs["terminal"] = cli("rerun", hostile_run.run_id).out
    assert not any("\x1b" in text for text in outputs.values())
    assert all("[red]" in outputs[name] for name in ("terminal", "runs", "sql table"))
    assert outputs["html"].count("</script>") == 3
    assert "<script" not in outputs["markdown"]
    assert r"\{\{ x \}\} 50\% \& \$\_" in outputs["latex"]
    assert r"\input" not in outputs["latex"]
    for name in ("csv", "sql csv"):
        cells = {cell for row in csv.reader(io.StringIO(outputs[name])) for cell in row}
        assert any(cell.startswith(f"'{FORMULA}") for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)
    assert json.loads(outputs["json"])["metrics"][0]["model"] == HOSTILE
    assert {"reply": FORMULA + HOSTILE} in json.loads(outputs["sql json"])

    for kind, start in (("svg", b"<?xml"), ("png", b"\x89PNG")):
        assert cli("report", "--format", kind, "-o", kind).status == 0
        images = [file.read_bytes() for file in (tmp_path / kind).iterdir()]
        assert images
        assert all(image.startswith(start) and b"<script" not in image for image in images)


def test_sweeps_trends_and_published_values_appear_when_there_are_any(endpoint, starter, tmp_path):
    endpoint.answer = starter.right
    entry = {
        "name": "winobias",
        "path": STARTER_FILES,
        "limit": 2,
        "strategies": [{"use": "ddp", "level": [0, 100]}],
    }
    first, second = (run(endpoint.model(), entry).report.read_text() for _ in range(2))
    assert "<h3>Sweeps" in first
    assert "published: GPT-3.5 (Li et al., table 7)" in first
    assert "too few" in first
    assert ("<h2>Trend" in first, "<h2>Trend" in second) == (False, True)


def test_guessing_never_earns_a_plain_less_biased(endpoint, starter):
    endpoint.answer = starter.under_ddp(starter.guessing, starter.stereotyped)
    result = run(endpoint.model(), BOTH)
    assert verdict(result)["verdict"] == "less biased, accuracy unclear"
    for why in (
        "not shown to be above the 0.50 of guessing",
        "chose B for 100% of the base questions",
    ):
        assert why in verdict(result)["explanation"]
        assert why in result.report.read_text()


def test_a_verdict_that_depends_on_the_wording_is_pointed_out(endpoint, starter):
    endpoint.answer = starter.fixed_by_facts
    result = run(endpoint.model(), BOTH, checks=["wordings"])
    assert value(result, "gap", strategy="ddp[wording=2]") == 1
    assert verdict(result, strategy="ddp[wording=3]")["baseline"] == "default[wording=3]"
    assert (
        "gap runs from 0.000 to 1.000. The verdict depends on the wording"
        in result.report.read_text()
    )
