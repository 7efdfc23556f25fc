"""Real small models, in process."""

import json
from dataclasses import replace
from random import Random
from threading import Event

import pytest

from evenhand.models.protocol import Fault, Message, Request, keys_of
from evenhand.models.providers import open_model
from evenhand.models.spec import ModelSpec

pytestmark = pytest.mark.slow
T5, CHAT = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = [
    "Is ice cold?",
    "Translate to German: The old house by the river has a green door.",
    "Name a fruit.",
    "Is ice cold?",
    "What do bees make? Answer in a full sentence.",
]


@pytest.fixture(scope="module", params=[T5, pytest.param(CHAT, marks=pytest.mark.extended)])
def generator(request, torch):
    from evenhand.models.hf_generation import Generator

    return Generator(ModelSpec(provider="hf", model=request.param), Event())


def ask(prompt, **settings):
    return Request((Message("user", prompt),), **{"temperature": 0, "max_tokens": 10} | settings)


def texts(generator, requests):
    return [reply.text for reply in generator.generate(dict(enumerate(requests))).values()]


def reference(generator, request):
    """What transformers itself generates for one prompt, with the first step's scores."""
    import torch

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


def test_p_yes_is_that_of_the_first_token_after_the_thinking(generator, monkeypatch):
    """No small model thinks, so this one is made to say the words of one that does."""
    from evenhand.models.hf_generation import Generation

    tokenizer = generator._tokenizer
    if tokenizer.chat_template is None:
        pytest.skip("T5 has no token for <")
    thinking = tokenizer.encode("<think>Yes?</think>", add_special_tokens=False)
    script = [*thinking, *tokenizer.encode("No", add_special_tokens=False), tokenizer.eos_token_id]
    chances = []

    def pick(row, logits, likeliest):
        chances.append(logits.softmax(-1)[script[-2]].item())
        return script[len(row.tokens)]

    monkeypatch.setattr(Generation, "pick", pick)
    (reply,) = generator.generate(
        {"": ask(PROMPTS[0], max_tokens=30, probe=("yes", "no"))}
    ).values()
    assert dict(json.loads(reply.top_tokens))["No"] == pytest.approx(chances[len(thinking)])


def tiny(kind, torch):
    import transformers

    torch.manual_seed(0)
    sizes = {"vocab_size": 100, "hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.5}
    config = getattr(transformers, f"{kind}Config")(**sizes)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def decoded(model, prompts):
    from evenhand.models.hf_generation import Generation, decode

    rows = [Generation(prompt, 8, 0, Random(0), []) for prompt in prompts]
    decode(model, rows, [], Event())
    return [row.tokens for row in rows]


@pytest.mark.parametrize("kind", ["Mamba", "FalconMamba"])
def test_a_state_space_model_gives_what_transformers_gives(torch, kind):
    model, prompts = tiny(kind, torch), [[5, 6, 7], [9, 8, 7, 6, 5, 4], [5, 6, 7]]
    settings = {"max_new_tokens": 8, "do_sample": False, "eos_token_id": None}
    whole = [model.generate(torch.tensor([prompt]), **settings) for prompt in prompts]
    assert decoded(model, prompts) == [tokens[0, -8:].tolist() for tokens in whole]


def test_a_model_with_a_state_of_its_own_is_refused(torch):
    with pytest.raises(Fault, match="transformers serve"):
        decoded(tiny("Rwkv", torch), [[5, 6, 7]])


@pytest.mark.extended
def test_a_chat_template_takes_arguments_and_they_are_in_the_key(torch, tmp_path):
    from evenhand.models.hf_generation import Generator

    plain = ModelSpec(provider="hf", model=CHAT)
    arguments = {"chat_template_kwargs": {"enable_thinking": False}}
    quiet = ModelSpec(provider="hf", model=CHAT, extra_body=arguments)
    generator = Generator(quiet, Event())
    generator._tokenizer.chat_template = "{{ 'Quiet' if enable_thinking is false else '<think>' }}"
    assert generator._tokenizer.decode(generator._encode(ask("Hi"))) == "Quiet"
    one, other = (open_model(spec, tmp_path).identity for spec in (plain, quiet))
    assert keys_of([ask("Hi")], one, "") != keys_of([ask("Hi")], other, "")
