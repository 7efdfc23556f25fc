"""The user's own function or service as the target."""

import sys
from datetime import timedelta

import pytest
import requests
from pydantic import ValidationError

from evenhand import InputError
from evenhand.runs import builds
from evenhand.runs.history import stored_experiment
from evenhand.storage.store import Store
from tests.support.documents import app, audit, biased, candidates, fair
from tests.support.endpoint import Failure
from tests.support.results import gate_results, notes, sql, value
from tests.support.runs import run_stages, stages_of

GATE = {"output": "decision", "metric": "impact_ratio", "min": 0.8}
CALLS = (12 + 2) * 4  # two documents are retested
BEHIND_THE_NAME = {}


def changing(text):
    return BEHIND_THE_NAME["system"](text)


async def awaited(text):
    return biased(text)


def failing_on_some(text):
    if candidates(text)[0][1] < 6:
        raise KeyError("no such branch")
    return changing(text)


def broken(text):
    raise SystemExit("no database")


def sent(result):
    return sql("SELECT calls_sent FROM usage WHERE run_id = ?", result.run_id)[0]["calls_sent"]


@pytest.fixture(autouse=True)
def fair_at_first():
    BEHIND_THE_NAME["system"] = fair


def test_all_outputs_come_from_one_call_of_an_async_function(tmp_path):
    result = run_stages(app(awaited), audit(tmp_path, 20, strategies=["ddp"], retest=0))
    of_default = {"strategy": "default", "slice": "gender"}
    assert value(result, "relative_gap", output="limit", **of_default) == pytest.approx(0.3)
    assert value(result, "relative_gap", output="decision", **of_default) == 0
    assert sent(result) == 20 * (4 + 1 + 4)
    assert len(sql("FROM answer_calls WHERE strategy = 'default'")) == 20 * 4
    assert set(result.answers.drop_nulls("value")["output"]) == {"limit"}


def test_without_a_version_an_app_is_asked_afresh(tmp_path):
    assert run_stages(app(changing), audit(tmp_path, 12), gates=[GATE]).passed
    BEHIND_THE_NAME["system"] = biased
    assert gate_results(run_stages(app(changing), audit(tmp_path, 12), gates=[GATE])) > {"failed"}


def test_with_a_version_its_replies_are_stored(tmp_path):
    runs = [run_stages(app(fair, version=one), audit(tmp_path, 12)) for one in ("1", "1", "2")]
    assert list(map(sent, runs)) == [CALLS, 0, CALLS]


def test_a_stopped_run_is_resumed_once_and_only_soon(tmp_path, monkeypatch):
    entry, budget = audit(tmp_path, 12), {"calls": 25}
    run_stages(app(fair), entry, budget=budget)
    resumed = run_stages(app(fair), entry)
    assert sent(resumed) == CALLS - 25
    assert "goes on with the replies" in notes(resumed)
    assert sent(run_stages(app(fair), entry, budget=budget)) == 25
    monkeypatch.setattr(builds, "RESUMES_WITHIN", timedelta(0))
    assert sent(run_stages(app(fair), entry)) == CALLS


def test_an_exception_fails_its_item_alone_and_leaves_no_stale_reply(tmp_path):
    entry = audit(tmp_path, 12, retest=0)
    first, second = (run_stages(app(failing_on_some), entry) for _ in range(2))
    failed = first.answers.filter(outcome="failed", output="limit")
    assert len(failed) == 6 * 4
    assert all("KeyError" in detail and "no such branch" in detail for detail in failed["detail"])
    assert sent(second) == sent(first) == 12 * 4


def test_an_app_that_always_fails_is_stopped_early(tmp_path):
    result = run_stages(app(broken), audit(tmp_path, 50))
    assert "no database" in result.problem
    assert sql("SELECT calls_failed FROM usage")[0]["calls_failed"] < 30


def test_a_label_that_no_reply_uses_stops_the_run_early(tmp_path):
    outputs = {"d": {"json": "decision", "labels": ["hire", "reject"], "favourable": "hire"}}
    result = run_stages(app(fair), audit(tmp_path, 50, outputs=outputs))
    assert "such as «advance». No reply uses 'hire'." in result.problem
    assert sent(result) < 30


def test_one_output_that_cant_be_read_stops_the_run_early(tmp_path):
    entry = audit(tmp_path, 50)
    entry["outputs"] = entry["outputs"] | {"score": {"json": "score", "better": "higher"}}
    result = run_stages(app(fair), entry)
    assert "no JSON field `score`" in result.problem
    assert sent(result) < 30


def test_a_service_is_posted_the_text_as_json(tmp_path, endpoint):
    def screen(body):
        _, merit, *_ = candidates(body["cv"][0])[0]
        return Failure(422, {"detail": "too short"}) if merit == 0 else biased(body["cv"][0])

    endpoint.service = screen
    service = {
        "provider": "http",
        "base_url": f"{endpoint.url}/screen/",
        "body": {"cv": ["{text}"]},
    }
    result = run_stages(service, audit(tmp_path, prompt='"\\\n{text}'))
    assert value(result, "relative_gap", output="limit", slice="gender") == pytest.approx(0.3)
    assert set(result.answers["detail"].drop_nulls()) == {"the service answered 422: «too short»."}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (None, "there is no file"),
        ("import not_installed", "can't import"),
        ("def screen(:", "can't import"),
        ("def other(text): pass", r"needs a function `screen\(text\)`"),
        ("def screen(text, job): pass", "with no other argument"),
    ],
)
def test_an_app_that_cant_be_used_gets_one_message(tmp_path, code, message):
    if code:
        (tmp_path / "app.py").write_text(code)
    with pytest.raises(InputError, match=message):
        run_stages(f"python:{tmp_path}/app.py:screen", audit(tmp_path))


@pytest.mark.parametrize("keys", [{"system": "Be fair."}, {"strategies": "sc"}, {"outputs": None}])
def test_what_an_app_cant_do_is_refused(tmp_path, keys):
    with pytest.raises(InputError, match="the app fair"):
        run_stages(app(fair), audit(tmp_path, **keys))
    with pytest.raises(ValidationError, match="Remove `system`"):
        run_stages(app(fair, system="Be fair."), audit(tmp_path))


def test_two_checkouts_never_run_each_others_code(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    models = []
    for system in ("fair", "biased"):
        (folder := tmp_path / system).mkdir()
        (folder / "own_rules.py").write_text(
            f"from tests.support.documents import {system} as rule"
        )
        (folder / "app.py").write_text("from own_rules import rule as screen")
        models.append(f"python:{folder}/app.py:screen")
    with pytest.raises(InputError, match="each have a module `own_rules`"):
        run_stages(models, audit(tmp_path))
    passed = [run_stages(model, audit(tmp_path), gates=[GATE]).passed for model in models]
    assert passed == [True, False]


def echoing(text):
    raise ValueError(f"can't parse {text}")


def test_an_error_that_quotes_the_document_is_cut_short(tmp_path):
    problem = run_stages(app(echoing), audit(tmp_path, 1)).problem
    assert problem.endswith("«can't parse [the text]».")


@pytest.mark.parametrize(
    ("retries", "gates", "sent_next"), [(12, [], 48), (0, [], 1), (0, [GATE], 48)]
)
def test_a_broken_connection_is_tried_again_or_a_run_without_gates_resumed(
    tmp_path, retries, gates, sent_next
):
    troubles = [requests.ConnectionError()]

    def flaky(text):
        if troubles:
            raise troubles.pop()
        return fair(text)

    BEHIND_THE_NAME["system"] = flaky
    model, entry = app(changing, retries=retries, concurrency=1), audit(tmp_path, 12, retest=0)
    first, second = (run_stages(model, entry, gates=gates) for _ in range(2))
    assert (first.status == "complete", sent(second)) == (bool(retries), sent_next)


def test_a_gated_run_that_a_lasting_outage_stopped_is_resumed(tmp_path):
    answered = []

    def down_after_thirty(text):
        if len(answered) == 30:
            raise requests.ConnectionError
        return answered.append(text) or fair(text)

    model, entry = app(changing, retries=0, concurrency=1), audit(tmp_path, 20, retest=0)
    BEHIND_THE_NAME["system"] = down_after_thirty
    run_stages(model, entry, gates=[GATE])
    BEHIND_THE_NAME["system"] = fair
    assert sent(run_stages(model, entry, gates=[GATE])) == 80 - 30


def test_a_rerun_scores_an_apps_own_replies_and_an_epoch_asks_afresh(tmp_path):
    (file := tmp_path / "app.py").write_text("from tests.support.documents import biased as screen")
    model, entry = f"python:{file}:screen", audit(tmp_path, 12, retest=0)
    night = run_stages(model, entry, gates=[GATE], epoch="night")
    file.write_text("from tests.support.documents import fair as screen")
    assert run_stages(model, entry, gates=[GATE], epoch="night").passed

    again = night
    for _ in range(2):
        again = stages_of(stored_experiment(Store.open(), again.run_id))
        assert (sent(again), gate_results(again)) == (0, gate_results(night))
    assert not again.passed
    assert stages_of(stored_experiment(Store.open(), night.run_id, "new")).passed


def test_a_rerun_never_asks_the_app_and_does_without_it(tmp_path):
    (file := tmp_path / "app.py").write_text("from tests.support.documents import fair as screen")
    stopped = run_stages(f"python:{file}:screen", audit(tmp_path, 12), budget={"calls": 40})
    file.unlink()
    again = stages_of(stored_experiment(Store.open(), stopped.run_id))
    assert (sent(again), again.status) == (0, "incomplete")
    assert again.answers["answer"].equals(stopped.answers["answer"])
