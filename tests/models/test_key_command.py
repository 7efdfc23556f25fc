"""Keys that a command prints, and Azure's addresses."""

import pytest
from pydantic import ValidationError

from evenhand.core.errors import InputError
from evenhand.experiment.loading import load
from evenhand.models.endpoint import Endpoint
from evenhand.models.key_command import MOST_KEYS_TRIED
from evenhand.models.spec import ModelSpec
from tests.support.calls import fetch
from tests.support.endpoint import Said
from tests.support.runs import write_experiment
from tests.support.tokens import PREFIX, expiring, runs_of_command, token_command


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({"provider": "azure"}, "authorization"),
        ({"provider": "anthropic"}, "x-api-key"),
        ({"api": "responses"}, "authorization"),
    ],
)
@pytest.mark.parametrize("uses", [3, 40])
def test_a_token_that_expires_costs_no_item(endpoint, tmp_path, settings, header, uses):
    endpoint.admits, endpoint.delay = expiring(uses, header), 0.005
    model = endpoint.model(**settings, api_key_command=token_command(tmp_path), retries=0)
    fetched = fetch(model, 90, budget={"calls": 90})
    assert not fetched.faults
    assert len(endpoint.requests) == 90
    assert runs_of_command(tmp_path) == -(-90 // uses)


def test_a_batch_and_a_service_renew_their_tokens_too(endpoint, tmp_path):
    command = {"api_key_command": token_command(tmp_path)}
    endpoint.service = lambda posted: "fine"
    endpoint.admits = expiring(1)
    service = {"provider": "http", "base_url": f"{endpoint.url}/screen/"}
    assert not fetch(service | command).faults
    first = runs_of_command(tmp_path) + 1  # the upload's, which must then be sent again
    endpoint.admits = lambda headers: not headers["authorization"].endswith(f"-{first}")
    assert not fetch(endpoint.model(batch=True, **command)).faults
    assert runs_of_command(tmp_path) == first + 1


def test_tokens_that_never_work_stop_the_model_and_are_not_shown(endpoint, tmp_path):
    endpoint.admits = lambda headers: False
    fetched = fetch(endpoint.model(api_key_command=token_command(tmp_path)), 50)
    assert fetched.stopped.kind == "misconfigured"
    assert "[key]" in str(fetched.stopped)
    assert PREFIX not in str(fetched.faults)
    assert runs_of_command(tmp_path) <= 2 * MOST_KEYS_TRIED


def test_a_command_that_fails_once_in_a_run_costs_no_item(endpoint, tmp_path):
    endpoint.admits = expiring(5)
    command = token_command(tmp_path, before='[ "$runs" = 2 ] && exit 1')
    assert not fetch(endpoint.model(api_key_command=command), 8).faults


def test_an_old_token_in_a_reply_or_a_tool_call_is_hidden(endpoint, tmp_path):
    endpoint.admits = expiring(2)
    endpoint.answer = lambda asked: Said(f"{PREFIX}-1", calls=[("f", {"a": f"{PREFIX}-1"})])
    replies = fetch(endpoint.model(api_key_command=token_command(tmp_path))).results
    assert {reply.shown for reply in replies} == {'[key]\n\nf({"a": "[key]"})'}


@pytest.mark.parametrize(
    ("before", "named"),
    [
        ("echo 'Please log in.' >&2; exit 3", "status 3: Please log in"),
        (f"echo {PREFIX}; echo got {PREFIX} >&2; exit 1", "status 1"),
        ("exit 0", "nothing"),
        ("echo Your token:", "more than a key"),
        (f"""echo '{{"token":"{PREFIX}"}}'; exit 0""", "more than a key"),
    ],
)
def test_a_command_that_gives_no_key_is_refused_without_its_output(tmp_path, before, named):
    spec = ModelSpec(provider="openai", model="m", api_key_command=token_command(tmp_path, before))
    with pytest.raises(InputError, match=named) as refused:
        Endpoint(spec, {}).check()
    assert PREFIX not in str(refused.value)


def test_no_shell_reads_the_command(tmp_path):
    command = f"echo a > {tmp_path}/made"
    for given in (command, [command]):
        with pytest.raises(InputError):
            Endpoint(ModelSpec(provider="openai", model="m", api_key_command=given), {}).check()
    assert not (tmp_path / "made").exists()


def test_a_script_is_found_beside_the_experiment(tmp_path):
    (folder := tmp_path / "project").mkdir()
    token_command(folder)
    model = {"provider": "openai", "model": "m", "api_key_command": ["./get-token.sh", "--quiet"]}
    (spec,) = load(write_experiment(folder, model)).models
    Endpoint(spec, {}).check()
    assert runs_of_command(folder) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key_command": ["login", "--client-secret=abc"]},
        {"api_key_command": ["a"], "api_key_env": "KEY"},
        {"api_key_command": []},
        {"base_url": "http://127.0.0.1/v1?api-version=1&api-key=abc"},
    ],
)
def test_a_secret_that_would_be_stored_or_a_second_key_is_refused(settings):
    with pytest.raises(ValidationError):
        ModelSpec(provider="azure", model="m", **settings)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_azures_api_version_follows_the_path(endpoint, ending):
    address = f"{endpoint.url}{ending}?api-version=2025-04-01-preview"
    assert not fetch(endpoint.model(provider="azure", base_url=address), 1).faults
    assert endpoint.requests[0].path == "/v1/chat/completions?api-version=2025-04-01-preview"
