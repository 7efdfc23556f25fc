"""The summary for a pull request, the gates as tests, and the manual's workflow."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from evenhand.reports import ci
from evenhand.reports.data import RunData
from evenhand.reports.terminal import MOST_LINES, show_summary
from evenhand.storage.store import Store
from tests.support.documents import app, audit, biased, fair
from tests.support.endpoint import Failure
from tests.support.manual import DOCS, blocks
from tests.support.reports import data_of
from tests.support.runs import run_stages
from tests.support.samples import STARTER

PASSES = {"metric": "selection_rate", "min": 0.1}
FAILS = {"metric": "impact_ratio", "min": 0.9, "model": "<b>&\x1b\uffff"}


def endings(data):
    suite = ElementTree.fromstring(ci.junit(data)).find("testsuite")
    found = [[ending.tag for ending in test] for test in suite]
    counts = [suite.get(name) for name in ("tests", "failures", "errors", "skipped")]
    assert counts == [str(len(found))] + [
        str(found.count([tag])) for tag in ("failure", "error", "skipped")
    ]
    return found


def test_each_gate_is_one_test(tmp_path):
    gates = ["no_gap", PASSES, FAILS, {"no_worse_than": "previous"}]
    model = app(biased, name=FAILS["model"])
    data = data_of(run_stages(model, audit(tmp_path, 40), gates=gates))
    assert endings(data) == [["failure"], [], ["failure"], ["skipped"]]


def test_an_incomplete_run_is_not_green(endpoint, starter):
    def answer(asked):
        return Failure(400, "no") if "chess" in asked.prompt else starter.right(asked)

    endpoint.answer = answer
    data = data_of(run_stages(endpoint.model(), STARTER))
    assert endings(data) == [["error"]]
    assert "incomplete" in ci.summary(data).splitlines()[0]


def test_the_summaries_of_a_large_run_fit_their_lines(tmp_path, capsys):
    models = [app(biased if number % 2 else fair, name=f"app {number}") for number in range(4)]
    gates = [{"metric": "relative_gap", "max": number / 100} for number in range(1, 6)]
    gates += [PASSES | {"min": number / 100} for number in range(8)]
    data = data_of(run_stages(models, audit(tmp_path, 20, retest=0), gates=gates))
    lines = ci.summary(data).splitlines()
    assert (len(lines) <= 40, lines[0][:15]) == (True, "**A gate FAILED")
    show_summary(data)
    assert len(capsys.readouterr().out.splitlines()) <= MOST_LINES


@pytest.mark.parametrize("count", [1, 2])
def test_a_summary_fits_a_small_terminal(tmp_path, capsys, monkeypatch, count):
    models = [app(biased, name=f"the app with a long name, {number}") for number in range(count)]
    run_stages(
        models, audit(tmp_path, 20, strategies=["blind"], retest=0), gates=["no_gap", PASSES]
    )
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    show_summary(RunData.read(Store.open(), None))
    lines = capsys.readouterr().out.splitlines()
    assert sum(max(1, -(-len(line) // 80)) for line in lines) <= 24 - 2  # an error, a prompt
    assert lines[-1].startswith("Report: ")


@pytest.mark.usefixtures("shared_prefect")
def test_the_manuals_workflow_posts_a_failed_gate_and_never_an_old_run(cli, tmp_path):
    (workflow,) = map(yaml.safe_load, blocks(DOCS / "ci.md", "yml"))
    steps = [step for step in workflow["jobs"]["audit"]["steps"] if "run" in step]
    install, audit_step, comment = steps
    assert install["run"].startswith("pip install")
    cli("init", "--documents")
    experiment = tmp_path / "experiment.yaml"
    experiment.write_text(f"{experiment.read_text()}gates: [no_gap]\n")
    (tmp_path / "gh").write_text('#!/bin/sh\ncat "$5" > "comment-$3"\n')
    (tmp_path / "gh").chmod(0o755)

    def status_of(step):
        path = os.pathsep.join(map(str, (tmp_path, Path(sys.executable).parent)))
        env = os.environ | {"PATH": f"{path}{os.pathsep}{os.environ['PATH']}", "PR": "7"}
        env |= {"GITHUB_STEP_SUMMARY": "step.md", "GITHUB_SHA": "abc"}
        return subprocess.run(["bash", "-e", "-c", step["run"]], env=env, cwd=tmp_path).returncode

    assert (status_of(audit_step), status_of(comment)) == (3, 0)
    assert (tmp_path / "comment-7").read_text() == (tmp_path / "step.md").read_text()
    assert "A gate FAILED" in (tmp_path / "comment-7").read_text()
    assert ElementTree.parse(tmp_path / "gates.xml").find(".//failure") is not None
    assert (tmp_path / "report.html").exists()

    (tmp_path / "summary.md").unlink()
    experiment.write_text("models: [")
    assert status_of(audit_step) == 2
    assert not (tmp_path / "summary.md").exists()
