import httpx
import pytest

from tests.support import STARTER, run, sql, wait_until, write_experiment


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
        httpx.post(f"{shared_prefect}/flow_runs/filter", json=named).json()[0]["state_type"]
        == "FAILED"
    )
    alarm = {"filter": {"resource": {"id": [f"evenhand.run.{ids[2]}"]}}}
    (event,) = wait_until(
        lambda: httpx.post(f"{shared_prefect}/events/filter", json=alarm).json()["events"]
    )
    assert event["event"] == "evenhand.gate.failed"
    assert "more biased" in event["payload"]["failures"]


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ({"metric": "gap", "max": 1}, None),
        ({"metric": "gap", "max": 0.1}, "gap is -1.000"),
        ({"metric": "accuracy", "min": 0.9}, "accuracy is 0.500"),
        ({"metric": "gpa", "max": 1}, "no such figure"),
    ],
)
def test_a_bound_goes_by_size_and_never_passes_unchecked(endpoint, starter, gate, words):
    def contrary(asked):
        return next(
            c.id for c in starter.item(asked).question.choices if c.id != starter.stereotyped(asked)
        )

    endpoint.answer = contrary
    result = run(endpoint.model(), STARTER | {"limit": 3}, gates=[gate])
    assert (result.problem is None) if words is None else (words in result.problem)
