"""The summary for a pull request, and the gates as tests."""

import sys
from xml.etree import ElementTree

import pytest

from evenhand.reports import ci
from evenhand.reports.data import RunData
from evenhand.reports.terminal import MOST_LINES, show_summary
from evenhand.storage.store import Store
from tests.support.documents import app, audit, biased, fair
from tests.support.endpoint import Failure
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
    data = data_of(run_stages(model, audit(tmp_path, 40, retest=0), gates=gates))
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


@pytest.mark.extended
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
