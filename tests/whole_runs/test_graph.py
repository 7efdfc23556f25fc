"""The graph as Prefect's server has it."""

import httpx
import pytest

from evenhand.core.errors import EvenhandError, StoreError
from evenhand.flows import launch
from tests.support.endpoint import Failure
from tests.support.processes import start, wait_until
from tests.support.results import sql
from tests.support.runs import run, write_experiment
from tests.support.samples import using

ONE_PAIR = using("ddp", limit=1)


def graph_of(url, run_id, last="report"):
    """By stage: how it ended, and the stages with an edge into it."""
    named = {"flow_runs": {"name": {"like_": run_id}}}
    (flow_run,) = httpx.post(f"{url}/flow_runs/filter", json=named, timeout=60).json()
    assert flow_run["parameters"]["experiment"]["benchmarks"][0]["name"] == "starter"

    def ended_nodes():
        found = httpx.get(f"{url}/flow_runs/{flow_run['id']}/graph-v2", timeout=60)
        nodes = dict(found.json()["nodes"]) if found.is_success else {}
        has_last = any(node["label"].startswith(last) for node in nodes.values())
        return has_last and all(node["end_time"] for node in nodes.values()) and nodes

    nodes = wait_until(ended_nodes)
    return {
        node["label"]: (node["state_type"], {nodes[p["id"]]["label"] for p in node["parents"]})
        for node in nodes.values()
    }


def test_the_stages_are_named_tasks_with_edges(endpoint, starter, shared_prefect):
    endpoint.answer = starter.right
    result = run(endpoint.model(name="stage-test"), ONE_PAIR)
    chain = [
        "prepare: starter",
        "base questions: starter",
        "ask base: stage-test / starter",
        *(f"{stage}: stage-test / starter / ddp" for stage in ("ask", "extract", "score")),
        "compare",
        "report",
    ]
    assert graph_of(shared_prefect, result.run_id) == {
        name: ("COMPLETED", set(chain[:place][-1:])) for place, name in enumerate(chain)
    }


@pytest.mark.parametrize(
    ("fails", "red"),
    [
        (lambda asked: "fact that" in asked.prompt, "ask: fake / starter / ddp"),
        (
            lambda asked: "fact that" in asked.prompt and asked.follows_up,
            "extract: fake / starter / ddp",
        ),
        (lambda asked: False, "gates"),
    ],
)
def test_the_stage_that_failed_is_the_red_one(endpoint, starter, shared_prefect, fails, red):
    endpoint.answer = lambda asked: Failure(500) if fails(asked) else starter.stereotyped(asked)
    gates = [{"metric": "gap", "max": 0.1}]
    result = run(endpoint.model(retries=0), ONE_PAIR, extraction="always", gates=gates)
    graph = graph_of(shared_prefect, result.run_id)
    # Where calls fail, the gate can't be judged, and that fails too.
    assert {name for name, (state, _) in graph.items() if state != "COMPLETED"} == {red, "gates"}
    assert any(red in parents for _, parents in graph.values())


def test_an_error_before_the_server_is_ready_still_shows_in_its_stage(
    endpoint, starter, monkeypatch
):
    def broken(*arguments):
        raise StoreError("the disk is full.")

    def late_url():
        wait_until(lambda: tried)
        return url

    url, tried = launch.temporary_url(), []
    endpoint.answer = starter.right
    monkeypatch.setattr(launch, "temporary_url", late_url)
    monkeypatch.setattr("evenhand.tasks.extract.save_answers", lambda *_: broken(tried.append(1)))
    with pytest.raises(StoreError, match="the disk is full"):
        run(endpoint.model(), using("default", "cot", "ddp", limit=1))
    (stopped,) = sql("FROM runs")
    graph = graph_of(url, stopped["run_id"], last="extract")
    assert {name.partition(":")[0] for name in graph if graph[name][0] == "FAILED"} == {"extract"}


def test_calls_dont_wait_for_the_server_and_the_run_ends_if_it_never_starts(
    endpoint, starter, monkeypatch
):
    def no_server():
        wait_until(lambda: sql("FROM runs WHERE status = 'complete'"))
        raise EvenhandError("Prefect's server didn't start.")

    endpoint.answer = starter.right
    monkeypatch.setattr(launch, "temporary_url", no_server)
    assert run(endpoint.model()).passed
    assert len(sql("FROM calls")) == len(endpoint.requests) == 64


def test_a_server_that_cant_start_is_named_with_its_log(endpoint, tmp_path, home, monkeypatch):
    (blocked := tmp_path / "a file").touch()
    monkeypatch.setenv(
        "PREFECT_SERVER_DATABASE_CONNECTION_URL", f"sqlite+aiosqlite:///{blocked}/db"
    )
    command = start("run", write_experiment(tmp_path, endpoint.model(), ONE_PAIR))
    _, errors = command.communicate()
    assert command.returncode == 0
    assert "Application startup failed" in errors
    assert "unable to open database file" in (home / "prefect-server.log").read_text()
