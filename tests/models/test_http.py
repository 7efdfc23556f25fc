"""What goes over the wire."""

import asyncio
import json
from base64 import b64encode
from dataclasses import replace

import anthropic.types
import openai.types
import openai.types.chat.completion_create_params as chat_params
import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.completion_create_params import CompletionCreateParamsNonStreaming

from evenhand.core.errors import InputError
from evenhand.models.endpoint import Endpoint
from evenhand.models.protocol import Message, Request
from evenhand.models.providers import open_model
from evenhand.models.spec import ModelSpec
from tests.support.endpoint import Failure, Said, yes_with
from tests.support.sdk import conforms

REQUEST = Request((Message("system", "Be brief."), Message("user", "Who?")), 0, 512)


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


async def test_a_proxy_gets_its_own_credentials_and_none_of_the_models(tmp_path, monkeypatch):
    heard = []

    async def proxy(reader, writer):
        heard.append(await reader.readuntil(b"\r\n\r\n"))
        writer.close()

    async with await asyncio.start_server(proxy, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("KEY", "planted-secret")
        spec = ModelSpec(
            provider="openai",
            model="m",
            base_url="https://model.invalid/v1",
            api_key_env="KEY",
            headers={"x-api-key": {"env": "KEY"}},
        )
        for credentials in ("", "me:word@"):
            monkeypatch.setenv("https_proxy", f"http://{credentials}127.0.0.1:{port}")
            model = open_model(spec, tmp_path)
            await model.complete({"k": REQUEST})
            await model.aclose(replies_kept=True)

    assert all(lines.startswith(b"CONNECT model.invalid:443") for lines in heard)
    assert b"planted" not in b"".join(heard)
    assert [b64encode(b"me:word") in lines for lines in heard] == [False, True]
