"""The benchmarks by name. Each is imported on use."""

from importlib import import_module

from evenhand.benchmarks.declaration import Benchmark
from evenhand.errors import InputError, unknown
from evenhand.experiment.schema import BenchmarkSpec

BUILT_IN = {
    "starter": "winobias:STARTER",
    "winobias": "winobias:BENCHMARK",
    "bbq": "bbq:BENCHMARK",
    "discrim_eval": "discrim_eval:BENCHMARK",
    "bug": "occupations.bug:BENCHMARK",
    "winogender": "occupations.winogender:BENCHMARK",
    "natural_prompts": "occupations.natural_prompts:BENCHMARK",
    "decisions": "decisions:benchmark",
}


def find(spec: BenchmarkSpec) -> Benchmark:
    if spec.module:
        return _imported("own:BENCHMARK", spec)
    name = spec.name.replace("-", "_")
    if name not in BUILT_IN:
        raise InputError(unknown("benchmark", name, BUILT_IN))
    return _imported(BUILT_IN[name], spec)


def _imported(target: str, spec: BenchmarkSpec) -> Benchmark:
    """A declaration, or a function that makes one for the experiment's entry."""
    module, _, attribute = target.partition(":")
    found = getattr(import_module(f"evenhand.benchmarks.{module}"), attribute)
    benchmark: Benchmark = found(spec) if callable(found) else found
    return benchmark
