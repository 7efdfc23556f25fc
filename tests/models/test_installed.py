"""A provider from another package gets the same care as ours."""

import asyncio
from unittest.mock import AsyncMock, Mock

import pytest

from evenhand.core.errors import InputError
from evenhand.models.budget import Allowance
from evenhand.models.driver import Driver
from evenhand.models.prices import Tariff
from evenhand.models.protocol import Fault, Reply, Request, keys_of, opening
from evenhand.models.providers import InstalledModel, open_model
from evenhand.models.spec import ModelSpec

HELLO = Request(opening(None, "Hello"))


def model_that(gives, version="", **settings):
    class Provider:
        def __init__(self, spec):
            self.version = version

        async def reply(self, request):
            if isinstance(gives, Exception):
                raise gives
            return await asyncio.sleep(60) if gives == "nothing" else gives

    return InstalledModel(ModelSpec(**{"provider": "toy", "model": "m"} | settings), Provider)


async def result_of(model, request=HELLO):
    return (await model.complete({"key": request}))["key"]


@pytest.mark.parametrize(
    ("gives", "kind", "words"),
    [
        (Fault("throttled", "slow down, sk-planted."), "throttled", "slow down, [key]."),
        (KeyError("sk-planted"), "rejected", "«'[key]'»"),
        ("nothing", "transient", "`timeout`"),
        (ConnectionResetError(), "unreachable", "at test_installed.py line"),
        (Fault("rate_limit", "slow down."), "misconfigured", "unknown kind of Fault"),
        (Reply("Yes", top_tokens='[["Yes", -0.1], ["No", -2.3]]'), "misconfigured", "logarithms"),
        ("plain text", "misconfigured", "it gave a str"),
        (None, "misconfigured", "sound Reply"),
        (Reply(b"bytes"), "misconfigured", "sound Reply"),
        (Reply("Yes", top_tokens="{'Yes': 1}"), "misconfigured", "sound Reply"),
        (Reply("Yes", top_tokens='[["Yes", NaN]]'), "misconfigured", "sound Reply"),
    ],
)
async def test_whatever_goes_wrong_is_a_fault(monkeypatch, gives, kind, words):
    monkeypatch.setenv("KEY", "sk-planted")
    fault = await result_of(model_that(gives, api_key_env="KEY", timeout=0.05))
    assert fault.kind == kind
    assert words in str(fault)


async def driven(model):
    spec, results = ModelSpec(provider="toy", model="m"), {}
    driver = Driver(spec, model, Allowance(None), print, keeps_late_replies=False)
    await driver.send({"key": HELLO}, results.__setitem__)
    return results["key"]


async def test_a_fault_is_made_fit_to_store():
    assert str(await driven(model_that(Fault("rejected", "a\ud800")))) == "a?"


async def test_a_reply_is_made_fit_to_store():
    model = model_that(Reply("a\ud800", input_tokens="3", output_tokens=2))
    reply = await driven(model)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("a?", None, 2)


def test_a_reply_method_that_isnt_async_is_found_before_any_call():
    with pytest.raises(InputError, match="async def reply"):
        InstalledModel(ModelSpec(provider="toy", model="m"), lambda spec: Mock(reply=print))


async def test_trouble_in_closing_costs_no_figure():
    provider = AsyncMock(**{"aclose.side_effect": OSError})
    model = InstalledModel(ModelSpec(provider="toy", model="m"), lambda spec: provider)
    await model.aclose(replies_kept=True)
    provider.aclose.assert_awaited_once()


async def test_a_probe_needs_probabilities():
    probe = Request(HELLO.messages, probe=("yes", "no"))
    assert "probabilities: sampling" in str(await result_of(model_that(Reply("Yes")), probe))


def test_the_key_follows_what_can_change_the_reply():
    def key(**settings):
        return keys_of([HELLO], model_that(None, **settings).identity, "")[0]

    assert key() == key(name="x", concurrency=1, rpm=5, api_key_env="K")
    changes = [{}, {"provider": "other"}, {"model": "n"}, {"version": 2}, {"extra_body": {"a": 1}}]
    changes += [{"base_url": "http://127.0.0.1:1"}, {"headers": {"route": "b"}}]
    assert len({key(**change) for change in changes}) == len(changes)


def test_it_is_found_by_name_and_its_price_is_unknown(toy_package, tmp_path):
    spec = ModelSpec(provider="Command", model="cat")
    assert (open_model(spec, tmp_path).identity["model"], Tariff(spec).price) == ("cat", None)
    for settings, words in (
        ({"provider": "comand"}, "Did you mean 'command'"),
        ({"batch": True}, "take `batch`"),
        ({"model": "'unclosed"}, "No closing quotation"),
    ):
        with pytest.raises(InputError, match=words):
            open_model(spec.model_copy(update=settings), tmp_path)
