"""Keys are sent, and are neither stored nor shown."""

import json
from urllib.parse import quote

import pytest

from evenhand.core.errors import InputError
from evenhand.flows.stages import Stages
from evenhand.models.endpoint import Endpoint
from evenhand.models.secrets import without_typed_secrets
from evenhand.models.spec import ModelSpec
from evenhand.runs.history import stored_experiment
from evenhand.storage.store import Store
from tests.support.calls import fetch
from tests.support.endpoint import Failure, Said
from tests.support.results import sql
from tests.support.runs import run_stages, stages_of
from tests.support.samples import using

KEY = "planted/0123+4567&abc="
ONE_PAIR = using("default", limit=1)
IN_JSON = KEY.replace("/", r"\/").replace("+", r"\u002B")


@pytest.mark.parametrize(
    "echo",
    [
        *(IN_JSON, json.dumps(IN_JSON)[1:-1], quote(KEY, safe=""), KEY.replace("/", "&#x2F;")),
        *(KEY.replace("a", escape) for escape in (r"\u0061", r"\\u0061", "%61", "&#97;")),
    ],
)
def test_a_key_is_hidden_however_an_error_spells_it(endpoint, monkeypatch, echo):
    monkeypatch.setenv("KEY", KEY)
    endpoint.answer = lambda asked: Failure(401, f'{{"error": {{"message": "Bad: {echo}"}}}}')
    assert "401: Bad: [key]." in str(fetch(endpoint.model(api_key_env="KEY")).stopped)


@pytest.mark.parametrize("key", ["placeholder", "anything", "not-needed", "12345678"])
def test_a_dummy_key_leaves_replies_whole(endpoint, monkeypatch, key):
    monkeypatch.setenv("KEY", key)
    endpoint.answer = lambda asked: f"It is {key}."
    assert fetch(endpoint.model(api_key_env="KEY"), 1).results[0].text == f"It is {key}."


def test_a_typed_secret_is_sent_but_not_stored(endpoint, monkeypatch):
    advice = []
    monkeypatch.setattr(
        "evenhand.preflight.checks._log.warning", lambda text, *_: advice.append(text)
    )
    endpoint.answer = lambda asked: f"Your session is planted-123, and your key {KEY}"
    body = {"auth": {"api_key": KEY}, "prompt_cache_key": "kept"}
    model = endpoint.model(headers={"Cookie": "id=planted-123; a=b"}, extra_body=body)
    result = run_stages(model, ONE_PAIR, stages=Stages)

    assert endpoint.requests[0].headers["cookie"] == "id=planted-123; a=b"
    assert endpoint.requests[0].body["auth"] == {"api_key": KEY}
    kept = f"{sql('FROM runs')} {sql('FROM calls')} {result.report.read_text()}"
    assert ("planted" in kept, "kept" in kept) == (False, True)
    assert "Cookie: {env: MY_VARIABLE}" in advice[0]
    with pytest.raises(InputError, match="Run the experiment's file"):
        stages_of(stored_experiment(Store.open(), result.run_id))


def test_a_secret_in_the_body_can_come_from_a_variable(endpoint, monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    fetch(endpoint.model(extra_body={"api_key": {"env": "KEY"}, "tags": {"env": "test"}}), 1)
    sent = endpoint.requests[0].body
    assert (sent["api_key"], sent["tags"]) == (KEY, {"env": "test"})
    assert "planted" not in str(sql("FROM calls"))


def test_azure_takes_a_bearer_token_in_place_of_a_key(monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("TOKEN", "Bearer planted")
    spec = ModelSpec(
        provider="azure",
        model="m",
        base_url="https://team.openai.azure.com/openai/v1",
        headers={"Authorization": {"env": "TOKEN"}},
    )
    assert Endpoint(spec, {}).headers() == {"authorization": "Bearer planted"}


def test_a_key_is_hidden_in_a_reply_once_that_is_decoded(endpoint, monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    reply = {"choices": [{"message": {"content": f"&quot;100%25 {KEY}"}}]}
    endpoint.answer = lambda asked: Failure(200, json.dumps(reply).replace("pla", r"pl\u0061"))
    assert fetch(endpoint.model(api_key_env="KEY"), 1).results[0].text == "&quot;100%25 [key]"


def test_a_key_that_json_must_escape_is_hidden(endpoint, monkeypatch):
    monkeypatch.setenv("KEY", key := 'planted"0123\\4567')
    endpoint.answer = lambda asked: Failure(401, {"error": {"message": f"Bad: {key}"}})
    assert "planted" not in str(fetch(endpoint.model(api_key_env="KEY")).stopped)


def test_a_key_is_hidden_in_the_names_that_a_reply_gives(endpoint, monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    endpoint.answer = lambda asked: Said("Fine.", version=KEY, more={"provider": KEY})
    (reply,) = fetch(endpoint.model(api_key_env="KEY"), 1).results
    assert (reply.model_version, reply.host) == ("[key]", "[key]")


def test_a_typed_secret_with_braces_is_hidden_and_a_column_is_not():
    body = {"password": "x{ab}9q", "key": "{id}", "token": "Bearer {text}"}
    assert without_typed_secrets({"body": body}) == {"body": body | {"password": "[hidden]"}}
