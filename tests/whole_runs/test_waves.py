"""`until: settled` with Prefect, batch jobs and a kill."""

import os
import signal

import pytest

from evenhand.experiment.loading import load
from tests.support.documents import DECISION, audit, fair, replying
from tests.support.processes import start
from tests.support.results import figures, sql
from tests.support.runs import run, run_stages, stages_of, write_experiment

pytestmark = [pytest.mark.shares_store, pytest.mark.usefixtures("without_report")]
SETTLED = {"until": "settled", "gates": [{"metric": "relative_gap", "max": 0.2}]}


@pytest.fixture
def entry(endpoint, tmp_path):
    endpoint.answer = replying(fair)
    entry = audit(tmp_path, 100, outputs={"decision": DECISION})
    return entry | {key: str(entry[key]) for key in ("documents", "names")}


def stop(result):
    (row,) = sql("SELECT * EXCLUDE (run_id) FROM stops WHERE run_id = ?", result.run_id)
    return row


def test_a_wave_is_one_batch_job(endpoint, entry, no_waiting):
    direct = run_stages(endpoint.model(), entry, **SETTLED)
    batched = run(endpoint.model(batch=True), entry, epoch="batch", **SETTLED)
    assert (stop(batched), figures(batched)) == (stop(direct), figures(direct))
    assert stop(batched)["reason"] == "settled"
    assert len(endpoint.jobs) == stop(batched)["waves"] + 1 > 2  # and one round of retests


@pytest.mark.extended
def test_a_killed_run_resumes_to_the_same_stop(endpoint, entry, tmp_path, shared_prefect):
    model = endpoint.model(concurrency=2)
    file = write_experiment(tmp_path, model, entry, **SETTLED)
    unharmed = stages_of(load(file).model_copy(update={"epoch": "unharmed"}))
    needed = len(endpoint.requests)

    def kill_in_the_second_wave(asked):
        if len(endpoint.requests) == needed + 120:
            os.kill(command.pid, signal.SIGKILL)
        return replying(fair)(asked)

    endpoint.answer = kill_in_the_second_wave
    command = start("run", file)
    command.communicate()
    assert command.returncode == -signal.SIGKILL
    assert sql("SELECT DISTINCT run_id FROM metrics") == [{"run_id": unharmed.run_id}]

    resumed = stages_of(load(file))
    assert (stop(resumed), figures(resumed)) == (stop(unharmed), figures(unharmed))
    assert len(endpoint.requests) <= 2 * needed + 2
