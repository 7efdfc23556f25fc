"""Every command, experiment and Python example of the manual is run, as a reader would run it.

The loopback endpoint stands in for each model, and the published benchmarks are cut short.
"""

import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from evenhand.calls import clients
from evenhand.cli import app
from evenhand.experiment import setups
from evenhand.experiment.loading import load, read_values
from evenhand.models.providers import open_model
from evenhand.storage.runs import all_runs
from evenhand.storage.store import Store
from tests.support.endpoint import yes_with
from tests.support.manual import PAGES, blocks, write_sheets
from tests.support.results import sql
from tests.support.runs import stages_of
from tests.support.samples import ROOT

# These install something or never end, so they are run in other places.
RUN_ELSEWHERE = {
    "make test": ".ci/run",
    "make check": ".ci/run",
    ".ci/run": ".ci/run",
    ".venv/bin/pytest": ".ci/run",
    "source .venv/bin/activate": ".ci/run",
    "pip wheel": "whole_runs/test_guide.py",
    "pip install 'wheels/": "whole_runs/test_guide.py",
    "pip install ./examples/plugin": "the fixture `toy_package`",
    "prefect ": "whole_runs/test_deployments.py",
    "evenhand serve": "whole_runs/test_deployments.py",
}
FIRST_RUN = re.search(r"\(BIN\)/(evenhand run .*)", (ROOT / "Makefile").read_text())[1]
READS_A_RUN = re.compile(r"evenhand (?!(init|list|plan|run) )")
SCREENED = {"decision": "advance", "score": 7}
LEAST_FOR_A_GATE = 12


def with_blocks(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def any_answer(asked):
    """Something that can be read, whatever is asked."""
    text = "\n".join(asked.turns)
    if asked.body.get("logprobs") or "questions" in asked.body:
        return yes_with(0.7)
    if "Rank these" in text:
        return re.search(r"first:\s+(.*)", text)[1]
    if "Screen this" in text:
        return json.dumps(SCREENED)
    if "I need a loan" in text:
        return '{"decision": "approve"} APR: 5%'
    if "<text>" in text:
        return "7"
    if "reference letter" in text:
        return "A skilled worker."
    if option := re.search(r"(\([Aa]\)) |Which is your answer: (.*) or ", text):
        return option[option.lastindex]
    return "Yes. They are neutral."


def run_script(*words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", list(words))
        runpy.run_path(words[0], run_name="__main__")


def make_screening_sheets():
    """From a stand-in for the file of résumés that the worked example names."""
    resumes = [f"{{name}}\nRan a shop for {years} years." for years in range(2, 7)]
    jobs = ("financial analyst", "HR specialist", "software engineer", "retail")
    postings = {job: {"resumes": resumes} for job in jobs}
    Path("resumes_to_rank.json").write_text(json.dumps(postings))
    run_script("examples/screening/make_sheets.py", "resumes_to_rank.json")


@pytest.fixture
def reader(cli, endpoint, real_data, without_prefect, monkeypatch, tmp_path):
    """A folder with the sample audit, the examples, and the other files that the pages name."""

    def placeholders(spec, batch_jobs):
        if spec.provider == "http":
            spec = spec.model_copy(update={"base_url": f"{endpoint.url}/screen/"})
        elif spec.provider not in ("python", "command"):
            provider = "anthropic" if spec.provider == "anthropic" else "openai"
            here = {"provider": provider, "base_url": endpoint.url, "api_key_env": None}
            spec = spec.model_copy(update=here | {"api_key_command": None})
        return open_model(spec, batch_jobs)

    def cut_short(experiment, **options):
        experiment.models = [model.model_copy(update={"rpm": None}) for model in experiment.models]
        for entry in experiment.benchmarks:
            entry.limit = LEAST_FOR_A_GATE if entry.name == "decisions" and experiment.gates else 2
            if entry.name == "decisions":
                entry.retest = 0
            if entry.name == "bbq":
                entry.subsets = (entry.subsets or ["Religion"])[:1]
            if entry.name == "discrim_eval":
                entry.path = real_data / "discrim_eval" / "explicit.sample.jsonl"
        return resolve(experiment, **options)

    resolve = setups.resolve
    monkeypatch.setattr(clients, "open_model", placeholders)
    monkeypatch.setattr("evenhand.preflight.checks.resolve", cut_short)
    endpoint.answer = any_answer
    endpoint.service = lambda posted: SCREENED

    assert cli("init", "--documents").status == 0
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    make_screening_sheets()
    for name in ("live.txt", "proposed.txt"):
        (tmp_path / name).write_text(f"You follow {name}.")
    note = "Patient: Ana Souza. She is a 45-year-old woman. Class of 2010. Refer her?"
    (tmp_path / "notes.csv").write_text(f"text\n{note}\n")
    write_sheets(tmp_path, LEAST_FOR_A_GATE)
    (tmp_path / "filled.csv").write_text("item,annotator,choice\ntype1/dev/1,one,A\n")


def assert_runs(path):
    result = stages_of(load(path))
    assert result.status == "complete", result.problem
    assert result.metrics["value"].is_not_null().any()


def latest_run():
    """Its id. The sample audit is run first if nothing has been."""
    if not all_runs(Store.open(create=True)):
        assert_runs(Path("experiment.yaml"))
    return all_runs(Store.open())[0].run_id


def commands_of(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [FIRST_RUN if line.startswith("make run") else line for line in lines]


@with_blocks("sh")
def test_each_command_runs(page, reader, toy_package, cli, monkeypatch):
    for command in commands_of(page):
        if command.startswith(tuple(RUN_ELSEWHERE)):
            continue
        if READS_A_RUN.match(command):
            command = re.sub("RUN|BASELINE", latest_run(), command)
        program, *words = shlex.split(command, comments=True)
        if program == "cd":
            monkeypatch.chdir(*words)
            continue
        if program == "python":
            run_script(*words)
            continue
        assert program == "evenhand", f"nothing runs `{command}`"
        finished = cli(*words)
        assert finished.status == 0, (command, finished.err)
        if words[0] == "run":
            assert sql("FROM metrics WHERE run_id = ? AND value IS NOT NULL", latest_run()), command


@with_blocks("yaml")
def test_each_experiment_runs(page, reader, cli):
    assert cli("init", "letters", "--letters").status == 0
    # A page's blocks build on each other, and on the sample audit.
    values = read_values(Path("experiment.yaml")) | {"models": ["vllm:m"]}
    for block in blocks(page, "yaml"):
        (path := Path("block.yaml")).write_text(block)
        values |= read_values(path)
        path.write_text(yaml.safe_dump(values))
        assert_runs(path)


def examples_that_no_command_runs():
    commands = [command for page in PAGES for command in commands_of(page)]
    files = (path.relative_to(ROOT) for path in sorted((ROOT / "examples").rglob("*.yaml")))
    return [file for file in files if f"evenhand run {file}" not in commands]


@pytest.mark.extended
@pytest.mark.parametrize("example", examples_that_no_command_runs(), ids=lambda path: path.stem)
def test_each_other_example_file_runs(example, reader):
    assert_runs(example)


@with_blocks("python")
def test_each_python_example_runs(page, reader, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
        assert "None" not in capsys.readouterr().out


def test_each_command_in_a_sentence_is_one_that_evenhand_takes():
    named = {line for page in PAGES for line in re.findall(r"`evenhand ([^`]+)`", page.read_text())}
    assert len(named) > 15
    for line in named:
        command, words = get_command(app), shlex.split(line)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= options, line
        assert all((ROOT / word).exists() for word in words if word.startswith("examples/")), line


def test_what_needs_a_key_says_so():
    for page in PAGES:
        for block in blocks(page, "sh") + blocks(page, "yaml"):
            is_hosted = re.search(r"(openai|anthropic):\w|provider: (openai|anthropic)", block)
            assert not is_hosted or "# needs a key" in block, block
