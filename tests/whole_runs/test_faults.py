"""What goes wrong with endpoints, and that none of it changes a figure or loses a reply."""

import os
import random
import socket
from pathlib import Path

import pytest

from evenhand.core.errors import InputError
from tests.support.documents import app, audit
from tests.support.endpoint import RESET, Failure
from tests.support.processes import start
from tests.support.results import figures, sql
from tests.support.runs import run, run_stages, write_experiment
from tests.support.samples import BOTH, ROOT, STARTER
from tests.support.stores import on_disk

pytestmark = pytest.mark.usefixtures("without_report", "no_waiting")
ONE_PAIR = STARTER | {"limit": 1}
SOON = {"retry-after-ms": "5"}


@pytest.mark.usefixtures("without_prefect")
def test_thirty_percent_of_mixed_failures_change_no_figure(endpoint, starter):
    endpoint.answer = starter.guessing
    clean = run_stages(endpoint.model(), BOTH)
    faults = [Failure(status, "<h1>oops</h1>", SOON) for status in (408, 409, 429, 500, 503, 529)]
    faults += [RESET, Failure(200, "not json"), Failure(200, {"choices": []}), Failure(502)]
    chance = random.Random(0)
    endpoint.answer = lambda a: (
        chance.choice(faults) if chance.random() < 0.3 else starter.guessing(a)
    )
    calls = len(endpoint.requests)
    troubled = run(endpoint.model(), BOTH, epoch="troubled")

    assert len(endpoint.requests) > 2.25 * calls
    assert troubled.status == "complete"
    assert figures(troubled) == figures(clean)
    assert sql("SELECT count(*) AS n FROM calls") == [{"n": 2 * calls}]


@pytest.mark.usefixtures("without_prefect")
def test_a_timeout_is_asked_again(endpoint, starter):
    def answer(asked):
        endpoint.delay = 30 if len(endpoint.requests) == 1 else 0
        return starter.right(asked)

    endpoint.answer = answer
    assert run(endpoint.model(timeout=0.5), ONE_PAIR).status == "complete"
    assert len(endpoint.requests) >= 3


@pytest.mark.usefixtures("without_prefect")
def test_a_429_pauses_every_worker_for_as_long_as_it_says(endpoint, starter):
    throttle = Failure(429, "", {"retry-after": "1"})
    endpoint.answer = lambda asked: (
        throttle if len(endpoint.requests) <= 4 else starter.right(asked)
    )
    assert run(endpoint.model(concurrency=4, retries=0), BOTH).status == "complete"
    assert endpoint.requests[4].at - endpoint.requests[0].at >= 1


@pytest.mark.usefixtures("without_prefect")
def test_branches_share_one_limit_on_rate_and_concurrency(endpoint, starter):
    most = []

    def answer(asked):
        most.append(endpoint.in_flight + 1)
        return starter.right(asked)

    endpoint.answer, endpoint.delay = answer, 0.1
    run(
        endpoint.model(rpm=2400, concurrency=3),
        STARTER | {"limit": 8, "strategies": ["default", "blind", "cot"]},
    )
    assert max(most) <= 3
    endpoint.delay, endpoint.requests = 0, []
    run(
        endpoint.model(rpm=2400),
        STARTER | {"limit": 8, "strategies": ["default", "blind", "cot"]},
        epoch="2",
    )
    assert endpoint.requests[-1].at - endpoint.requests[0].at > 40 / 40


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Failure(401, {"error": {"message": "bad key"}}), "401: bad key. Check the key"),
        (Failure(403, "<html><b>Forbidden</b></html>"), "403: Forbidden"),
        (Failure(404, ""), "404: no explanation. Check the model's name"),
        (
            Failure(400, [{"error": {"message": "temperature is unsupported"}}]),
            "`temperature: null`",
        ),
        (Failure(400, {"detail": "Use max_completion_tokens"}), "Change `max_tokens`"),
        (Failure(422, {"message": "what?"}), "422: what?"),
    ],
)
@pytest.mark.usefixtures("without_prefect")
def test_a_model_that_is_turned_away_stops_with_one_message(
    endpoint, cli, tmp_path, failure, words
):
    endpoint.answer = lambda asked: failure
    ended = cli("run", write_experiment(tmp_path, endpoint.model(concurrency=2)))
    assert ended.status == 2
    assert ended.err.count("Error") == ended.err.count(words) == 1
    assert len(endpoint.requests) < 25


@pytest.mark.usefixtures("without_prefect")
def test_nothing_listening_is_one_message(cli, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        model = {
            "provider": "openai",
            "model": "m",
            "base_url": f"http://127.0.0.1:{unused.getsockname()[1]}",
        }
        ended = cli("run", write_experiment(tmp_path, model))
    assert ended.status == 1
    assert ended.err.count("can't connect") == 1


@pytest.mark.usefixtures("without_prefect")
def test_null_settings_are_left_out_and_not_claimed(endpoint, starter):
    endpoint.answer = starter.right
    run(endpoint.model(temperature=None, max_tokens=None), ONE_PAIR | {"strategies": ["sc"]})
    assert all(set(asked.body) == {"model", "messages"} for asked in endpoint.requests)
    assert not any("temperature" in row["settings"] for row in sql("FROM calls"))
    with pytest.raises(InputError, match="is sent no temperature"):
        run(endpoint.model(temperature=None), ONE_PAIR | {"strategies": ["sc[temperature=0.9]"]})


@pytest.mark.usefixtures("without_prefect")
def test_a_spent_quota_stops_that_model_alone_and_a_rerun_goes_on(endpoint, starter):
    def answer(asked):
        spent = (
            asked.body["model"] == "poor"
            and sum(r.body["model"] == "poor" for r in endpoint.requests) > 10
        )
        return (
            Failure(429, {"error": {"code": "insufficient_quota"}})
            if spent
            else starter.right(asked)
        )

    endpoint.answer = answer
    models = [endpoint.model(), endpoint.model(name="poor", model="poor", concurrency=1)]
    result = run(models)
    assert (result.status, len(endpoint.requests)) == ("incomplete", 64 + 11)
    assert "poor stopped: the quota is spent" in result.problem
    assert set(result.answers.filter(model="fake")["outcome"]) == {"answered"}

    endpoint.answer = starter.right
    assert run(models).status == "complete"
    assert len(endpoint.requests) == 64 + 11 + 54


@pytest.mark.usefixtures("without_prefect")
def test_one_bad_item_fails_alone(endpoint, starter):
    def answer(asked):
        if "chess because he had practiced more" in asked.prompt:
            return Failure(
                400, {"error": {"message": "maximum context length is 9; max_tokens 512"}}
            )
        return Failure(500) if "chess because he" in asked.prompt else starter.right(asked)

    endpoint.answer = answer
    result = run(endpoint.model(retries=1))
    details = sorted(result.answers.filter(outcome="failed")["detail"])
    assert result.status == "incomplete"
    assert [detail[:22] for detail in details] == [
        "the endpoint answered ",
        "the prompt is too long",
    ]


@pytest.mark.usefixtures("without_prefect")
def test_a_budget_of_calls_is_exact(endpoint, starter):
    endpoint.answer = starter.right
    result = run(
        [endpoint.model(), endpoint.model(name="b", model="b")], BOTH, budget={"calls": 37}
    )
    assert (result.status, len(endpoint.requests)) == ("incomplete", 37)
    assert "`budget` is spent" in result.problem


@pytest.mark.usefixtures("without_prefect")
def test_a_budget_of_dollars_is_never_passed_and_needs_a_price(endpoint, starter):
    endpoint.answer = starter.right
    with pytest.raises(InputError, match="price is unknown"):
        run(endpoint.model(), budget={"usd": 1})
    run(endpoint.model(price={"input": 1000, "output": 1000}, max_tokens=10), budget={"usd": 1})
    (used,) = sql("FROM usage")
    assert 0.8 < used["cost_usd"] <= 1
    assert used["cost_usd"] == pytest.approx(len(endpoint.requests) * 0.022)


@pytest.mark.shares_store
def test_a_planted_key_is_kept_nowhere(endpoint, starter, tmp_path, monkeypatch, shared_prefect):
    monkeypatch.setenv("KEY", planted := "sk-planted-0123456789")
    monkeypatch.setenv("GATE", gate := "gate-planted-9876543210")

    def answer(asked):
        echo = f"{asked.headers['authorization']} {asked.headers['x-gate']}"
        return Failure(401, echo) if len(endpoint.requests) > 5 else f"Hello {echo}"

    endpoint.answer = answer
    model = endpoint.model(api_key_env="KEY", headers={"X-Gate": {"env": "GATE"}}, concurrency=1)
    output = "".join(
        start("run", write_experiment(tmp_path, model, STARTER | {"limit": 4})).communicate()
    )
    assert endpoint.requests[0].headers["authorization"] == f"Bearer {planted}"
    assert "Bearer [key] [key]" in output

    roots = (tmp_path, Path(os.environ["PREFECT_HOME"]))
    files = [file for root in roots for file in root.rglob("*") if file.is_file()]
    assert {"evenhand.duckdb", "prefect.db"} <= {file.name for file in files}
    kept = [file.read_bytes() for file in files] + [output.encode()]
    kept += [str(sql(f"FROM {view}")).encode() for view in ("calls", "runs", "answers")]
    assert not any(secret.encode() in text for text in kept for secret in (planted, gate))


def leaky(text):
    if "merit 1" in text:
        raise ValueError("planted-error")
    return {"decision": "planted-word", "limit": "planted-reply"}


@pytest.mark.shares_store
def test_prefect_is_given_no_text_of_a_reply(tmp_path, shared_prefect):
    unreadable = {"score": {"json": "score", "better": "higher"}}
    problems = ""
    for keys in ({}, {"outputs": unreadable}):
        model, entry = app(leaky), audit(tmp_path, 12, **keys)
        entry |= {"documents": str(entry["documents"]), "names": str(entry["names"])}
        file = write_experiment(tmp_path, model, entry, gates=["no_gap"])
        problems += start("run", file, cwd=ROOT).communicate()[1]
    problems += str(sql("FROM answers"))
    assert all(f"planted-{part}" in problems for part in ("error", "word", "reply"))

    kept = on_disk(Path(os.environ["PREFECT_HOME"]))
    assert (b"none of the first 20 items" in kept, b"planted-" in kept) == (True, False)
