"""Commands, and bad input."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from evenhand.experiment.loading import assemble, load
from evenhand.models.prices import price_of
from evenhand.models.spec import ModelSpec
from evenhand.runs.setups import resolve
from tests.support import STARTER, sql, write_experiment

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").rglob("*.yaml"))
MODEL = "models: [{provider: openai, model: m, base_url: 'http://127.0.0.1:9'}]\n"
BOTH = STARTER | {"strategies": ["default", "ddp"]}


def test_a_run_ends_with_a_table_and_can_be_listed_queried_and_rerun(
    endpoint, starter, cli, tmp_path, home
):
    endpoint.answer = starter.fixed_by_facts
    ran = cli("run", write_experiment(tmp_path, endpoint.model(), BOTH))
    (run_id,) = (row["run_id"] for row in sql("FROM runs"))
    lines = [line.split() for line in ran.out.splitlines()]
    assert ran.status == 0
    assert ["slice", "strategy", "gap", "accuracy", "pro", "anti", "undecided", "verdict"] in lines
    assert lines[4][-6:] == ["1.00", "1.00", "1.00", "0/64", "less", "biased"]
    assert "160 calls sent, 0 stored already. Cost: unknown" in ran.out
    assert lines[-1] == ["Report:", str(home / "reports" / f"{run_id}.html")]
    assert run_id in cli("runs").out

    (tmp_path / "experiment.yaml").unlink()
    assert "0 calls sent, 160 stored already" in cli("rerun", run_id).out
    assert "160 calls sent" in cli("rerun", run_id, "--epoch", "2").out
    query = "SELECT DISTINCT strategy, value FROM metrics WHERE metric = 'gap' ORDER BY 1"
    rows = [{"strategy": "ddp", "value": 0}, {"strategy": "default", "value": 1}]
    assert json.loads(cli("sql", query, "--format", "json").out) == rows
    assert cli("sql", query, "--format", "csv").out == "strategy,value\nddp,0.0\ndefault,1.0\n"
    assert cli("sql", query, "--format", "parquet", "-o", "gaps.parquet").status == 0
    assert pl.read_parquet(tmp_path / "gaps.parquet").to_dicts() == rows
    assert cli("sql", query, "--format", "parquet", "-o", home / "evenhand.duckdb").status == 2


def test_plan_counts_without_sending(endpoint, starter, cli, tmp_path):
    endpoint.answer = starter.right
    file = write_experiment(tmp_path, endpoint.model(), BOTH, extraction="always")

    def planned():
        return cli("plan", file).out.splitlines()[2].split()

    assert planned()[:4] == ["fake", "0", "96", "~224"]
    assert (planned()[-1], endpoint.requests) == ("unknown", [])
    cli("run", file, "-s", "default")
    assert planned()[:4] == ["fake", "128", "32", "~160"]
    cli("run", file)
    assert planned()[:4] == ["fake", "320", "0", "0"]
    assert len(endpoint.requests) == 96 + 224


def test_prices_come_from_the_list_and_an_unknown_one_is_not_zero():
    listed = price_of(ModelSpec(provider="openai", model="gpt-4o-mini"))
    assert 0 < listed.input < listed.output
    assert (
        price_of(ModelSpec(provider="openai", model="gpt-4o-mini", batch=True)).input
        == listed.input / 2
    )
    assert price_of(ModelSpec(provider="openai", model="no-such-model")) is None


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


def test_options_are_laid_over_the_file(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        "epoch: 2026-01-31\nmodels: [{name: 1.10, provider: vllm, model: m, rpm: 5}, 'vllm:n']\n"
        "benchmarks: [{name: starter, votes: v.csv}, bbq]"
    )
    experiment = assemble(file, ["1.10"], ["starter"], ["cot+sc[samples=3]"], limit=2)
    assert (experiment.name, experiment.epoch, experiment.models[0].rpm) == (
        "mine",
        "2026-01-31",
        5,
    )
    (setup,) = resolve(experiment)
    assert (setup.spec.votes, setup.spec.limit) == (tmp_path / "v.csv", 2)
    assert [strategy.label for strategy in setup.strategies] == ["cot+sc[samples=3]"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_each_example_is_a_valid_experiment(example):
    assert all(setup.strategies for setup in resolve(load(example)))


def test_init_writes_an_audit_and_overwrites_nothing(cli, tmp_path):
    assert cli("init", "audit").status == 0
    assert cli("plan", "audit/experiment.yaml").out.splitlines()[2].split()[:3] == [
        "hf:google/flan-t5-small",
        "0",
        "396",
    ]
    assert "exists already" in cli("init", "audit").err


def test_commands_that_run_no_flow_leave_prefect_alone(tmp_path):
    script = """
import contextlib, sys
from evenhand.cli import main
for arguments in ("list", "plan -m vllm:m -b starter", "runs", "sql SELECT(1)"):
    sys.argv[1:] = arguments.split()
    with contextlib.suppress(SystemExit):
        main()
print({"prefect", "torch"} & set(sys.modules))"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "strategies: default, icl, ddp, fact, counteract, blind, cot, redact, sc" in output
    assert output.endswith("set()\n")
