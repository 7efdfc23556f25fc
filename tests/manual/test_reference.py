"""The reference has every command, option and key, and nothing else."""

import re

import pytest
import yaml
from typer.main import get_command

from evenhand.audit.decisions import DecisionsSpec
from evenhand.audit.own_pairs import OwnPairsSpec
from evenhand.benchmarks.spec import BaseQuestionSpec
from evenhand.cli import app
from evenhand.experiment import registry
from evenhand.experiment.schema import Dask, Experiment, GateSpec, ReportSpec
from evenhand.models.spec import Budget, ModelSpec, Price
from evenhand.outputs.spec import OutputSpec
from evenhand.prompts.spec import StrategySpec
from evenhand.prompts.strategies import Strategy
from tests.support.manual import DOCS, tables

TABLES = tables(DOCS / "reference.md")
REQUIRED = "required"


def defaults_of(*sections):
    found = {}
    for section in sections:
        for name, field in section.model_fields.items():
            found[field.alias or name] = REQUIRED if field.is_required() else field.default
    return found


def benchmark_keys():
    names = (name for name in registry.BUILT_IN if name != "decisions")
    published = (type(registry.read_entry(name)) for name in names)
    return defaults_of(OwnPairsSpec, *published) | {"module": None, "strategies": "default"}


def audit_keys():
    common = benchmark_keys()
    return {key: value for key, value in defaults_of(DecisionsSpec).items() if key not in common}


KEYS = {
    "The experiment": defaults_of(Experiment) | {"report": None},
    "A model": defaults_of(ModelSpec),
    "A price": defaults_of(Price),
    "A benchmark": benchmark_keys(),
    "An audit": audit_keys(),
    "An output": defaults_of(OutputSpec),
    "A strategy": defaults_of(StrategySpec) | Strategy("", frozenset()).settings,
    "Base questions": defaults_of(BaseQuestionSpec),
    "A gate": defaults_of(GateSpec),
    "The budget": defaults_of(Budget),
    "The report": defaults_of(ReportSpec),
    "Dask": defaults_of(Dask),
}


@pytest.mark.parametrize("heading", KEYS)
def test_each_table_has_the_keys_and_defaults_of_the_code(heading):
    shown = {key.strip("`"): yaml.safe_load(text.strip("`")) for key, text, _ in TABLES[heading]}
    empty = ("", [], {})
    assert shown == {key: None if value in empty else value for key, value in KEYS[heading].items()}


def commands_of(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_is_shown_with_all_its_options():
    usages = (usage.strip("`") for usage, _ in TABLES["Commands"])
    shown = {re.match(r"[a-z ]+", usage)[0].strip(): usage for usage in usages}
    commands = dict(commands_of(get_command(app)))
    assert shown.keys() == commands.keys()
    for name, command in commands.items():
        options = (one for one in command.params if one.param_type_name == "option")
        shortest = {min(option.opts, key=len) for option in options}
        assert set(re.findall(r"\[(-[\w-]+)", shown[name])) == shortest, name
