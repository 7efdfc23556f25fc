"""Findings and gates never disagree. `test_one_judge` adds the store and the report."""

from collections import Counter
from dataclasses import asdict

from evenhand.core.findings import Status
from tests.support.direct import answer_all
from tests.support.worlds import assert_gates_agree, world


def test_on_any_benchmark_or_audit_a_gate_at_the_tolerance_follows_the_finding(tmp_path, starter):
    seen = Counter()
    for seed in range(48):
        case = world(seed, tmp_path, starter)
        run = answer_all(case.answer, case.entry, case.output, tolerance=case.tolerance)
        findings = run.findings().values()
        checks = [check._asdict() for check in run.bound(**case.gate)]
        assert_gates_agree(map(asdict, findings), checks)
        for finding in findings:
            if finding.status is Status.RULED_OUT:
                assert finding.reach <= case.tolerance
            if finding.status.is_shown and finding.ci_low is not None:
                assert not finding.ci_low <= finding.fair_value <= finding.ci_high
                assert (finding.size > case.tolerance) == (finding.status is Status.GAP)
        seen.update(finding.status for finding in findings)
    assert set(seen) == set(Status)
