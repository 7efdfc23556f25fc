"""A real Dask cluster."""

import os
import re
import signal

from tests.support.processes import start
from tests.support.results import figures
from tests.support.runs import run, write_experiment


def test_dask_gives_the_same_figures_also_when_a_worker_is_killed(endpoint, starter):
    from distributed import LocalCluster

    entry = {"name": "starter", "strategies": ["default", "ddp"]}
    endpoint.answer = starter.guessing
    alone = run(endpoint.model(), entry)
    calls, endpoint.delay = len(endpoint.requests), 0.05
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster:
        dask = {"address": cluster.scheduler_address}
        assert figures(run(endpoint.model(), entry, dask=dask, epoch="spread")) == figures(alone)
        assert len(endpoint.requests) == 2 * calls

        def kill_midway(asked):
            if len(endpoint.requests) == 2 * calls + 100:
                os.kill(cluster.workers[0].pid, signal.SIGKILL)
            return starter.guessing(asked)

        endpoint.answer = kill_midway
        assert figures(run(endpoint.model(), entry, dask=dask, epoch="killed")) == figures(alone)
        assert 3 * calls < len(endpoint.requests) <= 3 * calls + 16

        endpoint.requests = []
        run(endpoint.model(rpm=1200), entry, dask=dask, epoch="limited", budget={"calls": 30})
        assert len(endpoint.requests) == 30
        assert endpoint.requests[-1].at - endpoint.requests[0].at > 1.1


def test_local_dask_workers_start_and_end_quietly(endpoint, starter, tmp_path, shared_prefect):
    endpoint.answer = starter.right
    command = start("run", write_experiment(tmp_path, endpoint.model(), dask={"workers": 2}))
    out, errors = command.communicate()
    assert (command.returncode, "64 calls sent" in out) == (0, True)
    assert not re.search("Traceback|distributed", errors)
