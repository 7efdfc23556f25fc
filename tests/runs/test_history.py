import pytest

from evenhand.core.errors import StoreError
from evenhand.gates import baselines
from evenhand.runs.history import compare_runs
from evenhand.storage.runs import all_runs
from evenhand.storage.store import Store
from tests.support.documents import DECISION, app, audit, fair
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


def test_a_night_with_a_new_document_pairs_only_its_baselines(tmp_path, monkeypatch):
    def night(documents, **keys):
        entry = audit(tmp_path, documents, retest=0, outputs={"decision": DECISION}, **keys)
        return run_stages(app(fair), entry, gates=[{"no_worse_than": "previous"}]).run_id

    def note_and_pair(store, earlier, *others):
        paired.add(earlier)
        return pair_items(store, earlier, *others)

    first, _, latest = map(night, (20, 21, 22))
    night(22, limit=12)
    paired, pair_items = set(), baselines.pair_items
    monkeypatch.setattr(baselines, "pair_items", note_and_pair)
    night(23)
    assert paired == {first, latest}  # the first is the one that drift is measured from
