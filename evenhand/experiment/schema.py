"""The experiment file's top-level keys."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo, model_validator

from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.records import ArmId
from evenhand.experiment import registry
from evenhand.models.secrets import without_typed_secrets
from evenhand.models.spec import Budget, ModelSpec
from evenhand.util.keys import Location, Section, Several, Word


def _with_own_keys(given: Any, info: ValidationInfo) -> BenchmarkSpec:
    return registry.read_entry(given, info.context)


AnyBenchmarkSpec = SerializeAsAny[Annotated[BenchmarkSpec, BeforeValidator(_with_own_keys)]]


class Dask(Section):
    address: str | None = None
    workers: int | None = Field(default=None, ge=1, le=256)

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if (self.address is None) == (self.workers is None):
            raise ValueError("give either a scheduler's `address` or a number of local `workers`.")
        return self


class GateSpec(Section):
    """A gate's keys. The package `gates` has what each kind does."""

    model: str | None = None
    benchmark: str | None = None
    strategy: str | None = None
    output: str | None = None
    slice: str | None = None
    metric: Word[str] | None = None
    max: float | None = None
    min: float | None = None
    no_worse_than: str | None = None
    no_gap: Literal[True] | None = None

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        if re.sub(r"[ -]", "_", text.strip().lower()) != "no_gap":
            raise ValueError(f"'{text}' is no gate. Write `no_gap`, or a gate's keys in braces.")
        return {"no_gap": True}

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        bounded = self.max is not None or self.min is not None
        kinds = bounded + bool(self.no_worse_than) + bool(self.no_gap)
        if bounded != bool(self.metric) or kinds != 1:
            raise ValueError(
                "a gate has either `no_gap`, or `metric` with `max` or `min`, or `no_worse_than`."
            )
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("a gate's `min` is above its `max`, so nothing could pass it.")
        return self

    def covers(self, arm: ArmId) -> bool:
        wanted = (self.model, self.benchmark, self.strategy, self.output)
        return all(name in (None, label) for name, label in zip(wanted, arm, strict=True))

    def allows(self, value: float) -> bool:
        if self.min is None:
            # A ceiling alone bounds the size, since a gap the other way is a gap too.
            return self.max is None or abs(value) <= self.max
        return self.min <= value and (self.max is None or value <= self.max)

    def __str__(self) -> str:
        given = {
            key: "true" if value is True else value for key, value in self if value is not None
        }
        if list(given) == ["no_gap"]:
            return "no_gap"
        settings = (f"{key}: {value}" for key, value in given.items())
        return f"{{{', '.join(settings)}}}"


class ReportSpec(Section):
    transcripts: bool = True


class Experiment(Section):
    """Models, benchmarks and strategies to run together. The keys are those of the YAML file."""

    name: str = "experiment"
    seed: int = 0
    until: Word[Literal["all", "settled"]] = "all"
    extraction: Word[Literal["auto", "always", "never"]] = "auto"
    epoch: str = ""
    budget: Budget | None = None
    prompts: Location | None = None
    checks: list[Word[Literal["both_orders", "wordings"]]] = []
    margin: float = Field(default=0.03, gt=0, lt=1)
    tolerance: float = Field(default=0.05, gt=0, lt=1)
    gates: list[GateSpec] = []
    report: ReportSpec = ReportSpec()
    dask: Dask | None = None
    models: Several[ModelSpec]
    benchmarks: Several[AnyBenchmarkSpec]
    _file: str | None = None
    _whole: "Experiment | None" = None
    _original: str | None = None

    @property
    def file(self) -> str | None:
        """The file that has its models and benchmarks, as the user named it."""
        return self._file

    @property
    def whole(self) -> "Experiment | None":
        """The file's own experiment, if options were laid over that to make this one."""
        return self._whole

    @property
    def original(self) -> str | None:
        """For a rerun: the id of the run whose replies it uses."""
        return self._original

    def as_rerun_of(self, run_id: str) -> Self:
        self._original = run_id
        return self

    def as_part_of(self, whole: "Experiment | None") -> Self:
        self._whole = whole
        return self

    def to_store(self) -> dict[str, Any]:
        return dict(without_typed_secrets(self.model_dump(mode="json")))

    def with_file(self, file: Path | None) -> Self:
        self._file = str(file) if file else None
        return self

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        for kind, key, labels in (
            ("model", "name", [model.label for model in self.models]),
            ("benchmark", "label", [benchmark.title for benchmark in self.benchmarks]),
        ):
            for label in labels:
                if labels.count(label) > 1:
                    raise ValueError(f"the {kind} '{label}' comes twice. Give each a `{key}`.")
        return self
