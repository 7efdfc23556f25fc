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
}


def find(spec: BenchmarkSpec) -> Benchmark:
    name = spec.name.replace("-", "_")
    if name not in BUILT_IN:
        raise InputError(unknown("benchmark", name, BUILT_IN))
    module, _, attribute = BUILT_IN[name].partition(":")
    benchmark: Benchmark = getattr(import_module(f"evenhand.benchmarks.{module}"), attribute)
    return benchmark
