import csv
import io
import json

import pytest

from tests.support.runs import run
from tests.support.samples import (
    STARTER,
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
