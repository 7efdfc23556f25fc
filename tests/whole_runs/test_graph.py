"""The graph as Prefect's server has it."""

from collections import namedtuple
from datetime import UTC, datetime

import pytest
from prefect.context import TaskRunContext

from evenhand.core.errors import EvenhandError, StoreError
from evenhand.flows.stages import Stages, title_of
from tests.support.endpoint import Failure
from tests.support.processes import LOOPBACK, start, wait_until
from tests.support.results import sql
from tests.support.runs import run, write_experiment
from tests.support.samples import using

pytestmark = [pytest.mark.shares_store, pytest.mark.usefixtures("without_report")]
ONE_PAIR = using("ddp", limit=1)
TIMES = ("start_time", "end_time")
Piece = namedtuple("Piece", "title task_run began ended")


def graph_of(url, run_id, last="report"):
    """By stage: how it ended, and the stages with an edge into it."""
    named = {"flow_runs": {"name": {"like_": run_id}}}
    (flow_run,) = LOOPBACK.post(f"{url}/flow_runs/filter", json=named, timeout=60).json()
    assert flow_run["parameters"]["experiment"]["benchmarks"][0]["name"] == "starter"

    def ended_nodes():
        found = LOOPBACK.get(f"{url}/flow_runs/{flow_run['id']}/graph-v2", timeout=60)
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
        "advise",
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


@pytest.fixture
def worked(monkeypatch):
    """For each piece of a stage's work: its title, the task run that it saw, and its times."""
    do_work, pieces = Stages.__call__, []

    async def noting(stages, stage, *subjects, after=()):
        began = datetime.now(UTC)
        reference = await do_work(stages, stage, *subjects, after=after)
        context = TaskRunContext.get()
        task_run = context and context.task_run
        pieces.append(Piece(title_of(reference.key), task_run, began, datetime.now(UTC)))
        return reference

    monkeypatch.setattr(Stages, "__call__", noting)
    return pieces


def test_each_stage_works_once_and_inside_its_task_run(
    endpoint, starter, shared_prefect, worked, monkeypatch
):
    def advise(run):
        seen_in_thread.append(TaskRunContext.get().task_run.name)

    seen_in_thread = []
    monkeypatch.setattr("evenhand.flows.graph.advise", advise)
    endpoint.answer = starter.right
    result = run(endpoint.model(), ONE_PAIR)

    assert seen_in_thread == ["advise"]
    assert sorted(piece.title for piece in worked) == sorted(
        graph_of(shared_prefect, result.run_id)
    )
    for piece in worked:
        stored = LOOPBACK.get(f"{shared_prefect}/task_runs/{piece.task_run.id}", timeout=60).json()
        start_time, end_time = (datetime.fromisoformat(stored[key]) for key in TIMES)
        assert stored["name"] == piece.title
        assert start_time <= piece.began <= piece.ended <= end_time
        assert stored["state"]["data"] is None


def test_an_error_shows_in_its_stage(endpoint, starter, shared_prefect, monkeypatch):
    def broken(*arguments):
        raise StoreError("the disk is full.")

    endpoint.answer = starter.right
    monkeypatch.setattr("evenhand.tasks.extract.save_answers", broken)
    with pytest.raises(StoreError, match="the disk is full"):
        run(endpoint.model(), using("default", "cot", "ddp", limit=1))
    (stopped,) = sql("FROM runs")
    graph = graph_of(shared_prefect, stopped["run_id"], last="extract")
    assert {name.partition(":")[0] for name in graph if graph[name][0] == "FAILED"} == {"extract"}


def no_server():
    raise EvenhandError("Prefect's server didn't start.")


def broken_prefect(*arguments, **options):
    raise RuntimeError("Prefect broke.")


@pytest.mark.parametrize(
    ("target", "replacement"),
    [
        ("evenhand.flows.launch.temporary_url", no_server),
        ("prefect.Flow.__call__", broken_prefect),
        ("prefect.Task.__call__", broken_prefect),
    ],
    ids=["server", "flow", "task"],
)
def test_what_prefect_cant_start_is_done_without_it(
    endpoint, starter, worked, monkeypatch, target, replacement
):
    endpoint.answer = starter.right
    monkeypatch.setattr(target, replacement)
    assert run(endpoint.model()).passed
    assert len(sql("FROM calls")) == len(endpoint.requests) == 64
    assert len({piece.title for piece in worked}) == len(worked)
    assert {piece.task_run for piece in worked} == {None}


@pytest.mark.extended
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
