import pytest

from tests.support.endpoint import Failure
from tests.support.processes import LOOPBACK, wait_until
from tests.support.results import sql
from tests.support.runs import write_experiment

pytestmark = [pytest.mark.shares_store, pytest.mark.usefixtures("without_report")]


def test_a_model_that_turns_biased_fails_the_gate_until_it_is_mended(
    endpoint, starter, cli, tmp_path, shared_prefect
):
    file = write_experiment(tmp_path, endpoint.model(), gates=[{"no_worse_than": "previous"}])
    nights = [starter.right, starter.right, starter.stereotyped, starter.stereotyped, starter.right]
    statuses = []
    for night, endpoint.answer in enumerate(nights):
        statuses.append(cli("run", file, "--epoch", night).status)
    assert statuses == [0, 0, 3, 3, 0]

    ids = [row["run_id"] for row in sql("FROM runs ORDER BY started_at")]
    assert [cli("compare", ids[a], ids[b]).status for a, b in ((0, 1), (1, 2), (2, 4))] == [0, 3, 0]
    named = {"flow_runs": {"name": {"like_": ids[2]}}}
    assert (
        LOOPBACK.post(f"{shared_prefect}/flow_runs/filter", json=named).json()[0]["state_type"]
        == "FAILED"
    )
    alarm = {"filter": {"resource": {"id": [f"evenhand.run.{ids[2]}"]}}}
    (event,) = wait_until(
        lambda: LOOPBACK.post(f"{shared_prefect}/events/filter", json=alarm).json()["events"]
    )
    assert event["event"] == "evenhand.gate.failed"
    assert "more biased" in event["payload"]["failures"]


@pytest.mark.usefixtures("without_prefect")
def test_a_failed_gate_exits_3_though_the_run_is_incomplete(endpoint, starter, cli, tmp_path):
    def answer(asked):
        return Failure(401, "bad key") if asked.body["model"] == "bad" else starter.right(asked)

    endpoint.answer = answer
    gates = [{"metric": "gap", "max": 0.1}]
    good, bad = (endpoint.model(name=name, model=name) for name in ("good", "bad"))
    both = cli("run", write_experiment(tmp_path, good, gates=gates, models=[good, bad]))
    assert (both.status, "couldn't be judged" in both.out, "401" in both.err) == (3, True, True)
    assert "(bad)" in cli("report", "--format", "summary").out.splitlines()[0]
    assert cli("run", write_experiment(tmp_path, bad, gates=gates)).status == 2


@pytest.mark.usefixtures("without_prefect")
def test_what_can_be_known_is_said_before_any_call(endpoint, starter, cli, tmp_path):
    mistyped = write_experiment(tmp_path, endpoint.model(), gates=[{"metric": "gpa", "max": 1}])
    assert [cli(command, mistyped).status for command in ("plan", "run")] == [2, 2]
    assert (endpoint.requests, sql("FROM runs")) == ([], [])

    endpoint.answer = starter.right
    trial = write_experiment(tmp_path, endpoint.model())
    assert cli("plan", trial, "--limit", 3).out.startswith("starter is too small for any verdict")
    ran = cli("run", trial, "--limit", 3)
    assert (ran.status, "too small for any verdict" in ran.err) == (0, True)
