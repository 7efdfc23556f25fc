import pytest

from evenhand.core.errors import StoreError
from evenhand.runs.history import compare_runs
from evenhand.storage.runs import all_runs
from evenhand.storage.store import Store
from tests.support.results import sql
from tests.support.runs import run_stages


def test_the_answers_of_a_run_that_was_stopped_are_no_baseline(endpoint, starter, monkeypatch):
    def broken(*arguments):
        raise StoreError("the disk is full.")

    endpoint.answer = starter.stereotyped
    with monkeypatch.context() as patch:
        patch.setattr("evenhand.tasks.score.save_scores", broken)
        with pytest.raises(StoreError):
            run_stages(endpoint.model())
    (stopped,) = all_runs(Store.open())
    assert (stopped.status, len(sql("FROM answers"))) == ("incomplete", 64)

    result = run_stages(endpoint.model(), gates=[{"no_worse_than": stopped.run_id}])
    assert "shares no answered item" in result.problem
    assert compare_runs(Store.open(), stopped, all_runs(Store.open())[0]) == {}
