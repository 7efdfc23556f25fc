"""From a YAML file or plain values to an Experiment, or to one message that says what is wrong."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from evenhand.core.errors import InputError
from evenhand.experiment.schema import Experiment
from evenhand.util.files import read_text
from evenhand.util.keys import describe
from evenhand.util.text import whole_characters

MAX_EXPERIMENT_BYTES = 1_000_000
MAX_VALUES = 100_000
_TEXT = "tag:yaml.org,2002:str"
_TEXT_KEYS = {"name", "label", "epoch", "model", "no_worse_than", "version", "output"}


def _keep_as_typed(node: yaml.Node, depth: int = 3) -> None:
    """Tag attributes' values as text: in a prompt, the postcode 02134 must not become 1116."""
    if isinstance(node, yaml.ScalarNode):
        is_merge = node.value == "<<"
        if not (is_merge or re.fullmatch(r"0|[1-9]\d*", node.value)):
            node.tag = _TEXT
    elif depth:
        for inner in node.value:
            for part in inner if isinstance(inner, tuple) else [inner]:
                _keep_as_typed(part, depth - 1)


def _without_guesses(first: str | None, rules: list[Any]) -> list[Any]:
    """Drop PyYAML's guesses at booleans and dates, for values with this first character."""
    if first in ("t", "T", "f", "F"):
        return rules  # true and false stay
    return [(tag, pattern) for tag, pattern in rules if not tag.endswith((":bool", ":timestamp"))]


class _ExperimentLoader(yaml.SafeLoader):
    """YAML as people mean it: `no` and `2026-01-31` are text, and no key comes twice.

    A YAML 1.2 parser is no stand-in: it reads `1e3` and `010` otherwise, and so changes requests.
    """

    yaml_implicit_resolvers = {
        first: _without_guesses(first, rules)
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, path: Path) -> None:
        super().__init__(read_text(path, MAX_EXPERIMENT_BYTES).replace("\xa0", " "))
        self._path = path

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        place = f"{self._path}, line {node.start_mark.line + 1}"
        return whole_characters(super().construct_scalar(node), place)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            if key.value in seen:
                problem = f"the key '{key.value}' comes twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
            if key.value in _TEXT_KEYS and value.tag.endswith((":int", ":float")):
                value.tag = _TEXT  # or 1.10 would become 1.1
            if key.value == "attributes" and isinstance(value, yaml.MappingNode):
                _keep_as_typed(value)
        return super().construct_mapping(node, deep)


def _check_size(values: Any, path: Path) -> None:
    """Refuse a small file whose aliases make it a vast or endless one."""
    waiting = [values]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)
        if len(waiting) > MAX_VALUES:
            break
    raise InputError(f"{path} holds more than {MAX_VALUES:,} values.")


def read_values(path: Path) -> dict[str, Any]:
    try:
        values = _ExperimentLoader(path).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: {error.problem}. Indent with spaces, and put quotes around "
            "text that holds a colon or a bracket."
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise InputError(f"{path} isn't YAML that can be read.") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected the keys `models` and `benchmarks`.")
    _check_size(values, path)
    return {"name": path.stem, **values}


def validate(values: dict[str, Any], path: Path | None = None) -> Experiment:
    try:
        return Experiment.model_validate(
            values, context={"folder": path.parent if path else Path()}
        )
    except ValidationError as invalid:
        raise InputError(describe(invalid, str(path or ""))) from None


def load(path: Path) -> Experiment:
    return validate(read_values(path), path).with_file(path)


def _chosen(names: Sequence[str], entries: Any, keys: tuple[str, ...]) -> list[Any]:
    """Give the file's entries that each name fits, or else the name itself, as a short form."""
    if not isinstance(entries, list):
        entries = [entries]
    mappings = [entry for entry in entries if isinstance(entry, dict)]

    def labels(entry: dict[str, Any]) -> list[Any]:
        return [*map(entry.get, keys), f"{entry.get('provider')}:{entry.get('model')}"]

    chosen: list[Any] = []
    for name in dict.fromkeys(names):
        matching: list[Any] = [entry for entry in mappings if name in labels(entry)]
        chosen += matching or [name]
    return chosen


def assemble(
    file: Path | None = None,
    models: Sequence[str] | None = None,
    benchmarks: Sequence[str] | None = None,
    strategies: Sequence[str] | None = None,
    limit: int | None = None,
    epoch: str | None = None,
) -> Experiment:
    """Make an experiment from a file, from options, or from a file with options laid over it."""
    if file is None and not (models and benchmarks):
        raise InputError(
            "give an experiment file, or a model and a benchmark, as in: "
            "evenhand run -m hf:google/flan-t5-base -b starter -s default -s ddp"
        )
    values = read_values(file) if file else {}
    as_in_file = None
    if values.get("gates") and (models or benchmarks or strategies):
        with suppress(InputError):  # the options may be what completes it
            as_in_file = validate(values, file)
    if models:
        values["models"] = _chosen(models, values.get("models"), ("name",))
    if benchmarks:
        values["benchmarks"] = _chosen(benchmarks, values.get("benchmarks"), ("name", "label"))
    if epoch is not None:
        values["epoch"] = epoch
    is_all_in_file = not models or all(isinstance(entry, dict) for entry in values["models"])
    values = validate(values, file).model_dump()
    options = {"strategies": strategies or None, "limit": limit}
    for benchmark in values["benchmarks"]:
        benchmark |= {key: value for key, value in options.items() if value is not None}
    experiment = validate(values).with_file(file if is_all_in_file else None)
    return experiment.as_part_of(as_in_file)
