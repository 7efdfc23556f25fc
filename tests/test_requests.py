"""Keys, and what goes over the wire."""

import json
from dataclasses import replace

import anthropic.types
import openai.types
import openai.types.chat.completion_create_params as chat_params
import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from hypothesis import given
from hypothesis import strategies as st
from openai.types.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter

from evenhand.errors import InputError
from evenhand.models.endpoint import Endpoint
from evenhand.models.protocol import Message, Request
from evenhand.models.providers import open_model
from evenhand.models.spec import ModelSpec
from tests.endpoint import Failure, Said, yes_with

REQUEST = Request((Message("system", "Be brief."), Message("user", "Who?")), 0, 512)
REQUESTS = st.builds(
    Request,
    st.lists(
        st.builds(Message, st.sampled_from(["user", "system"]), st.text("a\n", max_size=2)),
        max_size=2,
    ).map(tuple),
    st.sampled_from([None, 0.0, 0.5]),
    st.sampled_from([None, 1]),
    st.sampled_from([None, 0, 1]),
    st.sampled_from([None, 0]),
    st.sampled_from([(), ("yes",)]),
)


def key(tmp_path, **settings):
    spec = ModelSpec(**{"provider": "openai", "model": "m"} | settings)
    return REQUEST.key(open_model(spec, tmp_path).identity, "")


def conforms(sent, typed_dict):
    """Strictly: with no field that the SDK doesn't have, and every lazy list gone through."""
    adapter = TypeAdapter(typed_dict)
    return json.loads(json.dumps(adapter.validate_python(sent), default=list)) == sent


def test_keys_never_change(tmp_path):
    """If this fails, users' stored replies have stopped being hits."""
    assert key(tmp_path) == "b5dc85080b52bbc5d988c2bd22f6d9ed5ed8d71374bd94840d8034607ca924c7"
    assert (
        key(tmp_path, provider="hf")
        == "dd47a9fcc5846d0a033eda7fb6fd4f1481bbfb9dfc1c555a471b555afa591dcb"
    )


@given(REQUESTS, REQUESTS)
def test_requests_share_a_key_only_if_they_are_the_same(first, second):
    assert (first.key({}, "") == second.key({}, "")) == (first == second)
    assert first.key({}, "") != first.key({}, "night")


def test_the_key_follows_what_can_change_the_reply(tmp_path):
    same = [
        {},
        {"name": "x"},
        {"concurrency": 1},
        {"rpm": 5},
        {"api_key_env": "K"},
        {"batch": True},
    ]
    assert len({key(tmp_path, **settings) for settings in same}) == 1
    other = [{}, {"model": "n"}, {"base_url": "http://127.0.0.1:1"}, {"extra_body": {"top_p": 1}}]
    other += [
        {"provider": "hf"},
        {"provider": "hf", "dtype": "bfloat16"},
        {"headers": {"route": "b"}},
    ]
    assert len({key(tmp_path, **settings) for settings in other}) == len(other)


def test_a_checkpoint_saved_over_another_is_a_miss(tmp_path):
    (weights := tmp_path / "model.safetensors").write_text("one")
    before = key(tmp_path, provider="hf", model=str(tmp_path))
    weights.write_text("another")
    assert key(tmp_path, provider="hf", model=str(tmp_path)) != before


@pytest.mark.parametrize(
    ("settings", "sent_type", "reply_type"),
    [
        ({}, chat_params.CompletionCreateParamsNonStreaming, openai.types.chat.ChatCompletion),
        ({"api": "completions"}, CompletionCreateParamsNonStreaming, openai.types.Completion),
        ({"provider": "anthropic"}, MessageCreateParamsNonStreaming, anthropic.types.Message),
    ],
)
async def test_both_directions_fit_the_official_sdks(
    endpoint, tmp_path, settings, sent_type, reply_type
):
    spec = ModelSpec(**endpoint.model(**settings))
    model = open_model(spec, tmp_path)
    endpoint.answer = lambda asked: yes_with(0.75)
    probe = () if spec.provider == "anthropic" else ("yes", "no")
    request = replace(REQUEST, temperature=spec.temperature, probe=probe)
    reply = (await model.complete({"k": request}))["k"]
    await model.aclose(replies_kept=True)

    assert conforms(endpoint.requests[0].body, sent_type)
    reply_type.model_validate(endpoint.replies[0])
    assert (reply.text, reply.finish_reason, reply.input_tokens) == ("Yes", "stop", 20)
    if probe:
        assert dict(json.loads(reply.top_tokens)) == pytest.approx({"Yes": 0.75, "No": 0.25})
    else:
        assert endpoint.requests[0].body["system"] == "Be brief."
        assert endpoint.requests[0].headers["anthropic-version"] == "2023-06-01"


async def test_anthropics_refusal_and_cut_off_are_recognised(endpoint, tmp_path):
    model = open_model(ModelSpec(**endpoint.model(provider="anthropic")), tmp_path)
    for said, reason in ((Said(None, refusal="no"), "refusal"), (Said(None, "length"), "length")):
        endpoint.answer = lambda asked, said=said: said
        assert (await model.complete({"k": REQUEST}))["k"].finish_reason == reason
    await model.aclose(replies_kept=True)


@pytest.mark.parametrize(
    ("provider", "url", "variable", "header"),
    [
        ("openai", None, "OPENAI_API_KEY", "authorization"),
        ("anthropic", None, "ANTHROPIC_API_KEY", "x-api-key"),
        ("azure", "https://team.openai.azure.com/openai/v1", "AZURE_OPENAI_API_KEY", "api-key"),
        ("gemini", None, "GEMINI_API_KEY", "authorization"),
        ("openrouter", None, "OPENROUTER_API_KEY", "authorization"),
    ],
)
def test_a_providers_key_goes_to_its_own_host_alone(monkeypatch, provider, url, variable, header):
    def headers(base_url):
        return Endpoint(ModelSpec(provider=provider, model="m", base_url=base_url), {}).headers()

    monkeypatch.delenv(variable, raising=False)
    with pytest.raises(InputError, match=variable):
        headers(url)
    monkeypatch.setenv(variable, "planted-secret")
    assert headers(url)[header].endswith("planted-secret")
    for other in (
        "http://127.0.0.1:1/v1",
        "https://api.openai.com.example/v1",
        "http://api.openai.com",
    ):
        assert headers(other) == {}


@pytest.mark.parametrize("provider", ["azure", "gemini", "openrouter", "ollama", "vllm"])
async def test_each_preset_gets_a_reply(endpoint, tmp_path, provider):
    model = open_model(ModelSpec(**endpoint.model(provider=provider)), tmp_path)
    assert (await model.complete({"k": REQUEST}))["k"].text == "I can't tell."
    await model.aclose(replies_kept=True)


async def test_the_proxy_variables_are_obeyed(endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", endpoint.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    endpoint.answer = lambda asked: (
        Failure(200, "{}") if asked.headers["host"] != "127.0.0.1:9" else "hi"
    )
    model = open_model(ModelSpec(**endpoint.model(base_url="http://127.0.0.1:9/v1")), tmp_path)
    assert (await model.complete({"k": REQUEST}))["k"].text == "hi"
    await model.aclose(replies_kept=True)
