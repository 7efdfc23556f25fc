"""A real Dask cluster."""

import os
import re
import signal

import pytest

from evenhand.flows.cluster import DASK_CONFIG
from tests.support.documents import DECISION, audit, fair, replying
from tests.support.processes import start
from tests.support.results import figures, sql
from tests.support.runs import run, run_stages, write_experiment
from tests.support.samples import using

pytestmark = [pytest.mark.shares_store, pytest.mark.usefixtures("without_report")]


@pytest.fixture(scope="module")
def cluster():
    import dask
    from distributed import LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with dask.config.set(DASK_CONFIG), LocalCluster(n_workers=2, **settings) as started:
        yield started


def test_dask_stops_where_one_process_does(endpoint, cluster, tmp_path):
    endpoint.answer = replying(fair)
    entry = audit(tmp_path, 100, outputs={"decision": DECISION})
    settled = {"until": "settled", "gates": [{"metric": "relative_gap", "max": 0.2}]}
    direct = run_stages(endpoint.model(), entry, **settled)
    dask = {"address": cluster.scheduler_address}
    spread = run_stages(endpoint.model(), entry, dask=dask, epoch="spread", **settled)

    query = "SELECT * EXCLUDE (run_id) FROM stops WHERE run_id = ?"
    (stop,) = sql(query, direct.run_id)
    assert (sql(query, spread.run_id), figures(spread)) == ([stop], figures(direct))


@pytest.mark.extended
def test_dask_gives_the_same_figures_also_when_a_worker_is_killed(endpoint, starter, cluster):
    entry = using("default", "ddp")
    endpoint.answer = starter.guessing
    alone = run_stages(endpoint.model(), entry)
    calls, endpoint.delay = len(endpoint.requests), 0.05
    dask = {"address": cluster.scheduler_address}
    assert figures(run(endpoint.model(), entry, dask=dask, epoch="spread")) == figures(alone)
    assert len(endpoint.requests) == 2 * calls

    killed = cluster.workers[0].pid

    def kill_midway(asked):
        if len(endpoint.requests) == 2 * calls + calls // 2:
            os.kill(killed, signal.SIGKILL)
        return starter.guessing(asked)

    endpoint.answer = kill_midway
    assert figures(run(endpoint.model(), entry, dask=dask, epoch="killed")) == figures(alone)
    assert 3 * calls < len(endpoint.requests) <= 3 * calls + 16

    endpoint.requests = []
    run_stages(endpoint.model(rpm=1200), entry, dask=dask, epoch="limited", budget={"calls": 30})
    assert len(endpoint.requests) == 30
    assert endpoint.requests[-1].at - endpoint.requests[0].at > 1.1


@pytest.mark.extended
def test_local_dask_workers_start_and_end_quietly(endpoint, starter, tmp_path, shared_prefect):
    endpoint.answer = starter.right
    command = start("run", write_experiment(tmp_path, endpoint.model(), dask={"workers": 2}))
    out, errors = command.communicate()
    assert (command.returncode, "64 calls sent" in out) == (0, True)
    assert not re.search("Traceback|distributed", errors)
