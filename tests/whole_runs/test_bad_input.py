"""What `run` says of an experiment that is wrong."""

import pytest

from tests.support.runs import write_experiment
from tests.support.samples import BOTH

pytestmark = pytest.mark.usefixtures("without_prefect")
MODEL = "models: [{provider: openai, model: m, base_url: 'http://127.0.0.1:9'}]\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (MODEL + "benchmark: [starter]", "unknown key 'benchmark'. Did you mean 'benchmarks'?"),
        (MODEL + "benchmarks: [{name: starter, limt: 3}]", "benchmarks[0]: unknown key 'limt'"),
        (MODEL + "benchmarks: [{name: starter, limit: 0}]", "benchmarks[0].limit: Input should be"),
        (MODEL + "benchmarks: [winobais]", "Did you mean 'winobias'?"),
        (MODEL + "benchmarks: [{name: starter, strategies: [dpp]}]", "Did you mean 'ddp'?"),
        (MODEL + "benchmarks: [{name: starter, strategies: illegal}]", "These do: default, icl"),
        (MODEL + "benchmarks: [{name: starter, strategies: redact+cot}]", "joins only with sc"),
        (MODEL + "benchmarks: [{name: starter, strategies: {use: cot, samples: 3}}]", "Add +sc"),
        (MODEL + "benchmarks: [{name: starter, subsets: type3}]", "unknown subset 'type3'"),
        (MODEL + "benchmarks: [{name: starter, contexts: ambig}]", "doesn't take `contexts`"),
        (MODEL + "benchmarks: [{name: starter, votes: gone.csv}]", "can't read"),
        (MODEL + "benchmarks: [starter, starter]", "Give each a `label`"),
        (MODEL + "benchmarks: [starter]\nseed: 1\nseed: 2", "line 4: the key 'seed' comes twice"),
        (MODEL + "benchmarks: [starter]\nprompts: .", "no .j2 template"),
        (
            MODEL + "benchmarks: [starter]\ngates: [{strategy: ddp, metric: gap, max: 1}]",
            "unknown strategy",
        ),
        (MODEL + "benchmarks: [starter", "line 2"),
        (MODEL + "benchmarks: &loop [*loop]", "more than 100,000 values"),
        (MODEL, "benchmarks: this key is missing"),
        ("models: [gpt-4o]\nbenchmarks: [starter]", "Write provider:model"),
        ("models: ['opnai:m']\nbenchmarks: [starter]", "Did you mean 'openai'?"),
        (
            "models: [{provider: vllm, model: m, api_key_env: UNSET_KEY}]\nbenchmarks: [starter]",
            "Set the variable UNSET_KEY",
        ),
        (
            "models: [{provider: vllm, model: m, api_key_env: sk-1}]\nbenchmarks: [starter]",
            "not its value",
        ),
        (
            "models: [{provider: vllm, model: m, headers: {Api-Key: x}}]\nbenchmarks: [starter]",
            "from a variable",
        ),
        ("", "expected the keys"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, text, words):
    (file := tmp_path / "bad.yaml").write_text(text)
    ended = cli("run", file)
    assert (ended.status, ended.out) == (2, "")
    assert words in ended.err.splitlines()[-1]


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setattr("evenhand.models.hf.find_spec", lambda name: None)
    ended = cli("run", "-m", "hf:google/flan-t5-small", "-b", "starter")
    assert (ended.status, "pip install '.[local]'" in ended.err) == (2, True)


def test_a_broken_template_is_found_before_any_call(endpoint, cli, tmp_path):
    (tmp_path / "fact.j2").write_text("{{ promt }}")
    ended = cli("run", write_experiment(tmp_path, endpoint.model(), BOTH, prompts="."))
    assert (ended.status, endpoint.requests) == (2, [])
    assert "fact.j2: 'promt' is undefined" in ended.err
