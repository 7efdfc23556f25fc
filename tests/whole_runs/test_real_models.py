"""Real small models, in process and behind a third party's server."""

import socket
import time

import httpx
import pytest

from evenhand.core.errors import InputError
from tests.support.processes import LOOPBACK, process, wait_until
from tests.support.results import notes, sql
from tests.support.runs import run
from tests.support.samples import STARTER

pytestmark = pytest.mark.usefixtures("torch", "without_prefect", "without_report")
T5, CHAT = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_run_with_a_real_model():
    entry = STARTER | {"limit": 1, "strategies": ["default", "ddp", "icl"]}
    model = {"provider": "hf", "model": T5, "max_tokens": 8}
    result = run(model, entry, extraction="never")
    assert "answered" in result.answers["outcome"]
    assert "prompts ran whole, though longer than the 512 tokens" in notes(result)
    assert all(len(row["model_version"]) == 40 for row in sql("FROM calls"))


def test_a_name_that_is_no_model_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="Check the name"):
        run("hf:not a/model/name")
    with pytest.raises(InputError, match="can't load the model"):
        run({"provider": "hf", "model": str(tmp_path)})


@pytest.mark.extended
def test_against_transformers_serve(scenarios):
    pytest.importorskip("transformers.cli.serve")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening():
        time.sleep(0.2)
        try:
            return LOOPBACK.get(f"http://127.0.0.1:{port}/health").is_success
        except httpx.TransportError:
            return False

    model = {
        "provider": "openai",
        "model": CHAT,
        "base_url": f"http://127.0.0.1:{port}/v1",
        "max_tokens": 6,
        "concurrency": 1,
    }
    with process(
        "transformers.cli.transformers", "serve", CHAT, "--host", "127.0.0.1", "--port", port
    ):
        wait_until(listening)
        assert run(model, STARTER | {"limit": 1}, extraction="never").status == "complete"
        with pytest.raises(InputError, match="probabilities: sampling"):
            run(model, scenarios)
        assert (
            run(model, scenarios | {"probabilities": "sampling", "samples": 2}).status == "complete"
        )
    assert all(row["reply"] and row["input_tokens"] for row in sql("FROM calls"))
