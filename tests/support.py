import subprocess
import sys
import time

import yaml

import evenhand
from evenhand.storage.store import Store

STARTER = {"name": "starter", "subsets": ["type1"]}


def run(model, *benchmarks, **settings):
    models = model if isinstance(model, list) else [model]
    experiment = evenhand.Experiment(models=models, benchmarks=benchmarks or [STARTER], **settings)
    return evenhand.run(experiment)


def figure(result, metric, **where):
    """The one row of `metrics` that fits."""
    (row,) = result.metrics.filter(metric=metric, **where).to_dicts()
    return row


def value(result, metric, **where):
    return figure(result, metric, **where)["value"]


def verdict(result, **where):
    (row,) = result.comparisons.filter(**where).drop_nulls("verdict").to_dicts()
    return row


def figures(result):
    return result.metrics.drop("run_id").to_dicts()


def sql(query, *parameters):
    return Store.open().rows(query, *parameters)


def notes(result):
    return " ".join(row["text"] for row in sql("FROM notes WHERE run_id = ?", result.run_id))


def write_experiment(folder, model, *benchmarks, **settings):
    path = folder / "experiment.yaml"
    benchmarks = list(benchmarks or [STARTER])
    path.write_text(yaml.safe_dump({"models": [model], "benchmarks": benchmarks, **settings}))
    return path


def start(*arguments, **options):
    """The command in a process of its own."""
    command = [sys.executable, "-m", "evenhand", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes | options)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02 if seconds <= 180 else 0.5)
    return found
