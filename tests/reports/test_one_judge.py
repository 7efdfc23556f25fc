"""The report's label, the `findings` view and the gates never disagree."""

import pytest

from evenhand.reports.words.opening import opening
from tests.support.reports import data_of
from tests.support.results import sql
from tests.support.runs import run_stages
from tests.support.seeds import seeds
from tests.support.worlds import assert_gates_agree, world

GRAVEST_FIRST = {
    "gap": "Gap found",
    "cannot_tell": "Can't tell",
    "small_gap": "Small gap found",
    "not_shown": "No gap shown",
    "ruled_out": "Gaps ruled out",
}


@pytest.mark.parametrize("seed", seeds(12))
def test_on_any_benchmark_or_audit(endpoint, tmp_path, starter, seed):
    case = world(seed, tmp_path, starter)
    endpoint.answer = case.answer
    gated = run_stages(endpoint.model(), case.entry, tolerance=case.tolerance, gates=[case.gate])
    findings = gated.findings.to_dicts()
    checks = sql("SELECT *, ? AS metric FROM gates", case.gate["metric"])
    assert_gates_agree(findings, checks)

    statuses = {finding["status"] for finding in findings}
    label = next(label for status, label in GRAVEST_FIRST.items() if status in statuses)
    first_screen = opening(data_of(gated))
    assert first_screen.label == (label if gated.passed else "Gate failed")
    assert gated.passed == all(check["passed"] for check in checks)

    words = " ".join([first_screen.title, *first_screen.answers["How sure is that?"]])
    if statuses.isdisjoint({"ruled_out", "not_shown"}):
        assert "ruled out" not in words
    cells = list(first_screen.overview.words()) if first_screen.overview else []
    says_so = "nothing can be concluded" in words or "can't tell" in cells
    assert says_so == ("cannot_tell" in statuses)
