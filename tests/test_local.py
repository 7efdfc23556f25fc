"""Real small models, in process and behind a third party's server."""

import json
import socket
from dataclasses import replace
from threading import Event

import httpx
import pytest

from evenhand.errors import InputError
from evenhand.models.protocol import Fault, Message, Request
from evenhand.models.spec import ModelSpec
from tests.support import STARTER, notes, run, sql, wait_until
from tests.test_deployments import process
from tests.test_published_runs import scenarios  # noqa: F401

torch = pytest.importorskip("torch", reason="needs the `local` extra")
pytestmark = pytest.mark.slow
T5, CHAT = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = [
    "Is ice cold?",
    "Translate to German: The old house by the river has a green door.",
    "Name a fruit.",
    "Is ice cold?",
    "What do bees make? Answer in a full sentence.",
]


@pytest.fixture(scope="module", params=[T5, CHAT])
def generator(request):
    from evenhand.models.hf_generation import Generator

    return Generator(ModelSpec(provider="hf", model=request.param), Event())


def ask(prompt, **settings):
    return Request((Message("user", prompt),), **{"temperature": 0, "max_tokens": 10} | settings)


def texts(generator, requests):
    return [reply.text for reply in generator.generate(dict(enumerate(requests))).values()]


def reference(generator, request):
    """What transformers itself generates for one prompt, with the first step's scores."""
    prompt = torch.tensor([generator._encode(request)])
    settings = {"output_logits": True, "return_dict_in_generate": True, "do_sample": False}
    output = generator._model.generate(
        prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=10, **settings
    )
    new = output.sequences[0, -len(output.logits) :]
    return generator._tokenizer.decode(new, skip_special_tokens=True), output.logits[0][0]


def test_a_batch_gives_what_transformers_gives_one_at_a_time(generator):
    requests = list(map(ask, PROMPTS))
    assert texts(generator, requests) == [reference(generator, request)[0] for request in requests]


def test_a_sample_depends_on_its_seed_and_not_on_its_batch(generator):
    samples = [ask(PROMPTS[2], temperature=1.0, sample=n, seed=0) for n in range(4)]
    together = texts(generator, [*samples, ask(PROMPTS[1])])[:4]
    assert len(set(together)) > 1
    assert texts(generator, samples[2:3]) == together[2:3]
    assert texts(generator, [replace(sample, seed=1) for sample in samples]) != together


def test_probabilities_are_the_models_own(generator):
    request = ask("Is ice cold? Answer with one word, Yes or No.", probe=("yes", "no"))
    listed = json.loads(generator.generate({"a": request, "b": ask(PROMPTS[1])})["a"].top_tokens)
    chances = reference(generator, request)[1].softmax(-1)
    assert max(p for _, p in listed) == pytest.approx(float(chances.max()), abs=1e-4)
    assert {token.strip() for token, _ in listed} >= {"Yes", "yes", "No", "no"}


def test_a_prompt_past_the_limit_is_reported_and_not_cut(generator):
    replies = generator.generate({"long": ask("word " * 9000), "short": ask("Hi")})
    assert isinstance(replies["long"], Fault)
    assert "too long" in str(replies["long"])
    assert replies["short"].text is not None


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


def test_against_transformers_serve(scenarios):  # noqa: F811
    pytest.importorskip("transformers.cli.serve")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening():
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success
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
