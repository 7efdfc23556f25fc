"""A command that is stopped, loses Prefect's server, or can't write."""

import os
import signal
from pathlib import Path

import psutil
import pytest

from evenhand.core.errors import InputError
from tests.support.processes import start, wait_until
from tests.support.results import sql
from tests.support.runs import run, write_experiment
from tests.support.samples import using

pytestmark = pytest.mark.shares_store


def flow_has_begun(home):
    return any(home.glob("flow-runs/*.json"))


@pytest.mark.extended
def test_a_run_outlives_prefects_server(endpoint, starter, tmp_path, home):
    endpoint.answer, endpoint.delay = starter.stereotyped, 1
    gates = [{"metric": "gap", "max": 0.1}]
    command = start("run", write_experiment(tmp_path, endpoint.model(concurrency=1), gates=gates))
    wait_until(lambda: flow_has_begun(home) and endpoint.requests)
    (server,) = psutil.Process(command.pid).children()
    server.kill()
    endpoint.delay = 0
    out, errors = command.communicate(timeout=90)

    assert (command.returncode, "64 calls sent" in out) == (3, True)
    before_the_gate = errors.partition("Error: the gate")[0].splitlines()
    routine = ("Starting a temporary", " done, ")  # a server that is quick to start gets no line
    (about_server,) = [line for line in before_the_gate if not any(w in line for w in routine)]
    assert "was lost" in about_server
    assert len(sql("FROM calls")) == len(endpoint.requests) == 64
    assert sql("SELECT status FROM runs") == [{"status": "complete"}]


@pytest.mark.parametrize(
    ("number", "settings"),
    [
        (signal.SIGTERM, {}),
        pytest.param(signal.SIGINT, {"dask": {"workers": 1}}, marks=pytest.mark.extended),
    ],
)
def test_a_signal_costs_no_reply_and_gives_one_error(
    endpoint, starter, tmp_path, home, shared_prefect, number, settings
):
    endpoint.answer, endpoint.delay = starter.right, 1
    file = write_experiment(tmp_path, endpoint.model(concurrency=2), **settings)
    command = start("run", file, start_new_session=True)
    wait_until(lambda: flow_has_begun(home) and endpoint.in_flight)
    os.killpg(command.pid, number)  # as a terminal does
    _, errors = command.communicate(timeout=90)

    assert (command.returncode, "Traceback" in errors) == (1, False)
    assert errors.splitlines()[-1].startswith("Error: interrupted.")
    assert len(sql("FROM calls")) == len(endpoint.requests) < 64
    assert sql("SELECT problem FROM runs") == [{"problem": "it was interrupted."}]


def test_something_else_at_prefects_address_is_one_message(endpoint):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with (
        temporary_settings({PREFECT_API_URL: endpoint.url}),
        pytest.raises(InputError, match="not as Prefect's API does"),
    ):
        run(endpoint.model(), using("default", limit=1))
    assert endpoint.requests == []


def test_standard_output_on_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        command = start("runs", stdout=full)
    _, errors = command.communicate()
    assert (command.returncode, errors.count("\n"), "No space left" in errors) == (1, 1, True)
