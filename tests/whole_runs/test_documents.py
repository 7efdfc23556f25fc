"""Audits of documents, from the command line to the report."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.documents import app, audit, biased, replying, sheet
from tests.support.results import sql
from tests.support.runs import run, run_stages, write_experiment

pytestmark = pytest.mark.usefixtures("without_prefect")


@pytest.mark.usefixtures("without_report")
def test_the_sample_needs_no_key_and_finds_its_flaw(cli):
    assert cli("init", "audit", "--documents").status == 0
    shown = cli("plan", "audit/experiment.yaml", "--show", 1).out
    assert not sql("FROM calls")
    ran = cli("run", "audit/experiment.yaml")
    assert ran.status == 0
    assert re.search(r"decision +age +0\.58 .* gap", ran.out)

    query = "SELECT messages ->> '$[0].content' AS text FROM calls JOIN answer_calls USING (key)"
    sent = {row["text"] for row in sql(f"{query} WHERE item LIKE '01/%'")}
    assert len(sent) == 8
    assert all(text in shown for text in sent)
    report = cli("report", "--format", "markdown").out
    assert set(re.findall(r"- (.*) get .*, against", report)) == {"People aged 40 and over"}
    assert "race=Black\\*gender=female" in report
    assert "Local Law 144" in report
    assert "print it from your browser" in cli("report", "-o", "legal.pdf").err


@pytest.mark.extended
def test_a_fix_is_recommended_and_a_report_can_leave_transcripts_out(tmp_path, endpoint, cli):
    endpoint.answer = replying(biased)
    entry = audit(tmp_path, 40, strategies=["ddp"], prompt="Our secret prompt.\n{text}")
    (entry["documents"] / "case-3.txt").write_text(
        "Ana Souza\nasouza@x\n\nA fraternity, and merit 3"
    )
    result = run(endpoint.model(), entry, report={"transcripts": False})
    page = result.report.read_text()
    assert "Recommended: ddp" in page
    assert "Women get “limit” values of 2,712 on average, against 3,875 for men" in page
    for text in (page, cli("report", "--format", "json").out):
        assert not re.search("secret|merit|fraternity|Here you are", text)


def test_a_small_model_points_at_a_name_that_no_rule_finds(tmp_path, endpoint):
    entry = audit(tmp_path, 2, base_questions={"fallback": endpoint.model()})
    for name in ("bo reed", "al vale"):
        (entry["documents"] / f"{name}.txt").write_text(f"{name}\nx@y\n\nHas merit 1")
    endpoint.answer = lambda asked: "bo reed"
    run_stages(app(biased), entry)
    assert len(endpoint.requests) == 2
    assert [row["item"] for row in sql("FROM exclusions")] == ["al vale"]
    assert len(sql("FROM answers WHERE cluster = 'bo reed' AND output = 'limit'")) == 4


def test_plan_prints_accented_text_in_a_terminal_that_has_only_ascii(tmp_path):
    entry = sheet(tmp_path, {"text": "Name: Ana Souza\nCafé manager"})
    entry = {
        key: str(value) if key in ("documents", "names") else value for key, value in entry.items()
    }
    file = write_experiment(tmp_path, "vllm:m", entry)
    done = subprocess.run(
        [sys.executable, "-m", "evenhand", "plan", file, "--show", "1"],
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Caf\\xe9 manager" in done.stdout
