"""The deployed flows, called as a form would."""

import asyncio

import httpx
import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from evenhand.core.errors import InputError, RunError
from evenhand.flows.run import ad_hoc, nightly, rerun
from evenhand.util.presence import Presence
from tests.support.endpoint import Failure
from tests.support.processes import wait_until
from tests.support.runs import write_experiment
from tests.support.samples import using

pytestmark = pytest.mark.shares_store
ONE_PAIR = using("default", limit=1)


@pytest.fixture
def api(shared_prefect):
    client = httpx.Client(base_url=shared_prefect, timeout=60)
    with temporary_settings({PREFECT_API_URL: shared_prefect}), client:
        yield client


def test_an_empty_form_says_what_to_fill_in(api):
    with pytest.raises(InputError, match="Fill in `experiment`"):
        asyncio.run(ad_hoc(models=[" "]))
    with pytest.raises(InputError, match="Fill in `run_id`"):
        asyncio.run(rerun("\n"))


def test_a_failed_stage_gives_its_reason_first_and_no_traceback(api, endpoint, tmp_path):
    endpoint.answer = lambda asked: Failure(401, "Wrong key")
    file = write_experiment(tmp_path, endpoint.model(), ONE_PAIR)
    state = asyncio.run(ad_hoc(f"{file}\n", return_state=True))
    with pytest.raises(RunError, match="Wrong key"):
        asyncio.run(state.aresult())

    def whole_log():
        own = {"flow_run_id": {"any_": [str(state.state_details.flow_run_id)]}}
        lines = api.post("/logs/filter", json={"logs": own, "sort": "TIMESTAMP_ASC"}).json()
        return any("Report: " in line["message"] for line in lines) and lines

    log = wait_until(whole_log)
    of_stages = [line["message"] for line in log if line["task_run_id"]]
    assert "401: Wrong key" in of_stages[0]
    assert not any("Traceback" in line["message"] for line in log)


def test_a_night_closes_the_runs_that_died_as_on_a_worker(api, endpoint, starter, tmp_path, home):
    def create(path, fields):
        # Prefect answers 503 while its SQLite database is busy.
        return wait_until(lambda: api.post(path, json=fields).json().get("id"))

    flow_id = create("/flows/", {"name": "dead"})
    running = {"flow_id": flow_id, "state": {"type": "RUNNING"}}
    ids = [create("/flow_runs/", running) for _ in range(3)]
    killed, unheard, alive = (Presence(home / "flow-runs", one) for one in ids)
    endpoint.answer = starter.right
    with alive:
        for own, note in ((killed, None), (unheard, {"type": "FAILED"}), (alive, None)):
            own.write(note)
        run_id = asyncio.run(nightly(str(write_experiment(tmp_path, endpoint.model(), ONE_PAIR))))

    assert (home / "reports" / f"{run_id}.html").exists()
    states = [api.get(f"/flow_runs/{one}").json()["state_type"] for one in ids]
    assert states == ["CRASHED", "FAILED", "RUNNING"]
