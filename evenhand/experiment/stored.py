"""A stored run's experiment. It was checked when it ran, and its files may have gone since."""

from collections.abc import Mapping
from typing import Any

from evenhand.benchmarks.declaration import Benchmark
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.experiment import registry
from evenhand.experiment.schema import Experiment, GateSpec, ReportSpec
from evenhand.models.spec import ModelSpec

_PROMPT_KEYS = ("system", "prompt", "body", "rubric")


def experiment_of(stored: Mapping[str, Any]) -> Experiment:
    """Give the experiment with the parts that reports read, typed. It isn't fit to be run."""
    typed: dict[str, Any] = {
        "models": [ModelSpec.model_construct(**model) for model in stored["models"]],
        "benchmarks": [_benchmark_spec(entry) for entry in stored["benchmarks"]],
        "gates": [GateSpec.model_construct(**gate) for gate in stored.get("gates", ())],
        "report": ReportSpec.model_construct(**stored.get("report", {})),
    }
    return Experiment.model_construct(**{**stored, **typed})


def _benchmark_spec(entry: Mapping[str, Any]) -> BenchmarkSpec:
    try:
        return registry.read_entry(entry)
    except Exception:  # another package's code, which may have changed since
        return BenchmarkSpec.model_construct(**entry)


def declaration_of(spec: BenchmarkSpec) -> Benchmark | None:
    """Give what a benchmark declares, or None if its package has gone or no longer works."""
    try:
        return spec.benchmark()
    except Exception:
        return None


def without_prompts(settings: Any) -> Any:
    if isinstance(settings, dict):
        return {
            name: "(left out)" if value and name in _PROMPT_KEYS else without_prompts(value)
            for name, value in settings.items()
        }
    return list(map(without_prompts, settings)) if isinstance(settings, list) else settings
