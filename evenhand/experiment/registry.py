"""The benchmarks by name: ours, and those of installed packages. Each is imported on use."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from evenhand.benchmarks.declaration import Benchmark
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError, unknown
from evenhand.util import installed

ENTRY_POINTS = "evenhand.benchmarks"
BUILT_IN = {
    "starter": "evenhand.benchmarks.winobias:StarterSpec",
    "winobias": "evenhand.benchmarks.winobias:WinoBiasSpec",
    "bbq": "evenhand.benchmarks.bbq:BbqSpec",
    "discrim_eval": "evenhand.benchmarks.discrim_eval:DiscrimEvalSpec",
    "bug": "evenhand.benchmarks.occupations.bug:BugSpec",
    "winogender": "evenhand.benchmarks.occupations.winogender:WinogenderSpec",
    "natural_prompts": "evenhand.benchmarks.occupations.natural_prompts:NaturalPromptsSpec",
    "difference_awareness": "evenhand.benchmarks.difference_awareness:DifferenceAwarenessSpec",
    "decisions": "evenhand.audit.decisions:DecisionsSpec",
}
_FROM_A_MODULE = "evenhand.audit.own_pairs:OwnPairsSpec"


class _UnknownSpec(BenchmarkSpec):
    """It is refused only when used, since `-b` may pick the file's other entries."""

    def benchmark(self) -> Benchmark:
        raise InputError(unknown("benchmark", self.name, names()))


def names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *installed.names(ENTRY_POINTS)]))


def _spec_class(entry: Mapping[str, Any]) -> type[BenchmarkSpec]:
    name = str(entry.get("name")).strip().lower()
    if entry.get("module") is not None:
        spec_class = resolve_name(_FROM_A_MODULE)
    elif target := BUILT_IN.get(name.replace("-", "_")):
        spec_class = resolve_name(target)
    elif name in installed.names(ENTRY_POINTS):
        spec_class = installed.load(ENTRY_POINTS, name)
    else:
        spec_class = _UnknownSpec
    if not (isinstance(spec_class, type) and issubclass(spec_class, BenchmarkSpec)):
        raise InputError(f"the entry point '{name}' must be a subclass of BenchmarkSpec.")
    return spec_class


def _is_a_built_in_key(key: str) -> bool:
    targets = (*BUILT_IN.values(), _FROM_A_MODULE)
    return any(key in resolve_name(target).model_fields for target in targets)


def read_entry(given: Any, context: Any = None) -> BenchmarkSpec:
    """A benchmark's entry in an experiment, checked against the keys that it declares."""
    if isinstance(given, str):
        given = BenchmarkSpec.short_form(given.strip())
    if not isinstance(given, Mapping):
        return BenchmarkSpec.model_validate(given)
    spec_class = _spec_class(given)
    if spec_class is _UnknownSpec and "name" in given:
        # Its package may be missing, and then the name is what to tell of, and not its keys.
        given = {key: value for key, value in given.items() if key in spec_class.model_fields}
    for key in given if "name" in given else ():
        if key not in spec_class.model_fields and _is_a_built_in_key(key):
            raise ValueError(f"this benchmark doesn't take `{key}`. Remove it.")
    return spec_class.model_validate(given, context=context)
