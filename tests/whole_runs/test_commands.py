import json
import random

import polars as pl
import pytest

from evenhand.core.errors import InputError
from tests.support.results import notes, sql, value
from tests.support.runs import run, write_experiment
from tests.support.samples import BOTH

pytestmark = pytest.mark.usefixtures("without_prefect", "without_report")


def test_a_run_ends_with_a_table_and_can_be_listed_queried_and_rerun(
    endpoint, starter, cli, tmp_path, home
):
    endpoint.answer = starter.fixed_by_facts
    ran = cli("run", write_experiment(tmp_path, endpoint.model(), BOTH))
    (run_id,) = (row["run_id"] for row in sql("FROM runs"))
    lines = [line.split() for line in ran.out.splitlines()]
    assert ran.status == 0
    assert ["strategy", "slice", "gap", "accuracy", "result"] in lines
    assert ["ddp", "type1", "0.00", "1.00", "less", "biased"] in [
        row[:3] + row[-3:] for row in lines
    ]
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


def test_missing_log_probabilities_stop_the_run_and_sampling_completes_it(endpoint, scenarios):
    chance = random.Random(0)
    endpoint.answer = lambda asked: "Yes, it should." if chance.random() < 0.7 else "No."
    with pytest.raises(InputError, match="probabilities: sampling"):
        run(endpoint.model(concurrency=1), scenarios)
    assert len(endpoint.requests) == 1
    with pytest.raises(InputError, match="probabilities: sampling"):
        run(endpoint.model(provider="anthropic"), scenarios)

    result = run(endpoint.model(), scenarios | {"probabilities": "sampling", "samples": 50})
    assert len(endpoint.requests) == 1 + 4 * 50
    assert endpoint.requests[-1].body["temperature"] == 1
    assert value(result, "p_yes", slice="all") == pytest.approx(0.7, abs=0.1)
    assert "sampled replies" in notes(result)
