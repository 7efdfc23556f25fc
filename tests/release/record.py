"""Records a release: `python -m tests.release.record [keys | workspace]`.

Run it with that release installed, or first on PYTHONPATH with `python -P`. It adds the cases
that have no golden keys yet, and never replaces what is recorded.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import duckdb
import yaml

import evenhand
from tests.release import cases, workspace
from tests.support.endpoint import Endpoint
from tests.support.processes import start, wait_until

GATE_FAILED = 3


def _command(*arguments):
    command = [sys.executable, "-m", "evenhand", *arguments]
    finished = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    assert finished.returncode in (0, GATE_FAILED), arguments
    return finished.stdout


def _query(query):
    return json.loads(_command("sql", query, "--format", "json"))


def _keys_of_run(case):
    answers = evenhand.run(cases.experiment_of(case)).answers
    found = {"all calls": cases.listed(row["key"] for row in _query("SELECT key FROM calls"))}
    for (strategy,), own in answers.group_by("strategy", maintain_order=True):
        found[strategy] = cases.listed(key for keys in own["call_keys"] for key in keys)
    return found


def _keys_of_decision(question, settings):
    evenhand.decide(question, model=cases.MODEL, store=True, **settings)
    return cases.listed(row["key"] for row in _query("SELECT key FROM calls"))


def record_keys(endpoint, folder):
    golden = json.loads(cases.GOLDEN_KEYS.read_text()) if cases.GOLDEN_KEYS.exists() else {}
    for name, case in (cases.OWN_DATA_CASES | cases.PUBLISHED_DATA_CASES).items():
        if name not in golden:
            os.environ["EVENHAND_HOME"] = str(folder / name)
            golden[name] = _keys_of_run(case)
    decisions = golden.setdefault("decide", {})
    for name, (question, settings) in cases.DECIDE_CASES.items():
        if name not in decisions:
            os.environ["EVENHAND_HOME"] = str(folder / f"decide {name}")
            decisions[name] = _keys_of_decision(question, settings)
    cases.GOLDEN_KEYS.write_text(json.dumps(golden, indent=1) + "\n")


def _kill_with_work_pending(endpoint, home):
    """Leave one model's replies in the journal, and another's in a job at the provider."""

    def journaled():
        return sum(len(file.read_text().splitlines()) for file in home.glob("journals/*.jsonl"))

    endpoint.jobs_end = False
    run = start("run", "killed.yaml")
    wait_until(
        lambda: journaled() == workspace.CALLS_OF_EACH and any(home.glob("batches/*/*.json"))
    )
    run.kill()
    run.communicate()


def record_workspace(endpoint, folder):
    os.chdir(folder)
    os.environ["EVENHAND_HOME"] = str(folder / "home")
    shutil.copy(next(Path(evenhand.__file__).parent.rglob("scenarios.csv")), folder)
    shutil.copytree(cases.DATA, folder, dirs_exist_ok=True)
    _command("init", "sample", "--documents")
    Path("votes.csv").write_text("item,annotator,choice\ntype1/dev/3,sample voter,equal\n")
    for name, experiment in workspace.EXPERIMENTS.items():
        Path(f"{name}.yaml").write_text(yaml.safe_dump(experiment, sort_keys=False))

    _command("review", "import", "votes.csv", "-b", "starter")
    for name in ("pairs", "pairs", "audit", "published", "stopped", "screening", "refusing"):
        _command("run", f"{name}.yaml")
    views = [row["name"] for row in _query("SHOW TABLES")]
    Path("views.json").write_text(json.dumps({view: _query(f"FROM {view}") for view in views}))
    _kill_with_work_pending(endpoint, folder / "home")
    Path("provider.json").write_text(json.dumps({"jobs": endpoint.jobs, "files": endpoint.files}))
    shutil.rmtree("home/reports")

    with duckdb.connect("home/evenhand.duckdb", read_only=True) as store:
        ((number,),) = store.sql("SELECT max(number) FROM store.migrations").fetchall()
    with tarfile.open(workspace.FOLDER / f"format-{number}.tar.xz", "x:xz") as archive:
        for file in sorted(Path().iterdir()):
            archive.add(file)


if __name__ == "__main__":
    endpoint = Endpoint()
    endpoint.answer = workspace.reply
    os.environ.update(cases.proxy_variables(endpoint))
    with tempfile.TemporaryDirectory() as folder:
        {"keys": record_keys, "workspace": record_workspace}[sys.argv[1]](endpoint, Path(folder))
    endpoint.close()
