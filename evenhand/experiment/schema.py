"""The experiment file's keys."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evenhand.errors import unknown

T = TypeVar("T")


def _from_folder(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _worded(value: Any) -> Any:
    return ("yes" if value else "no") if isinstance(value, bool) else value


Location = Annotated[Path, AfterValidator(_from_folder)]
Several = Annotated[list[T], BeforeValidator(_listed), Field(min_length=1)]
Word = Annotated[T, BeforeValidator(_lowered)]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Samples = Annotated[int, Field(ge=1, le=1000)]
SamplingTemperature = Annotated[float, Field(gt=0, le=2)]
VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]
EarlyStop = Word[Literal["majority", "confidence", "never"]]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        raise ValueError(f"expected keys and values, not '{text[:40]}'.")

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = cls.short_form(given.strip())
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", str(key), cls.model_fields))
        return given


class Secret(Section):
    env: VariableName


class Price(Section):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSpec(Section):
    name: str | None = None
    provider: Word[str]
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: VariableName | None = None
    concurrency: int = Field(default=16, ge=1, le=2048)
    rpm: Positive | None = None
    tpm: Positive | None = None
    temperature: float | None = Field(default=0.0, ge=0, le=2)
    max_tokens: Count | None = 512
    system: str | None = None
    api: Word[Literal["chat", "completions"]] = "chat"
    batch: bool = False
    extra_body: dict[str, JsonValue] = {}
    headers: dict[str, str | Secret] = {}
    timeout: Positive = 300.0
    retries: int = Field(default=12, ge=0, le=100)
    price: Price | None = None
    dtype: Word[Literal["float32", "bfloat16", "float16"]] = "float32"
    batch_size: int = Field(default=64, ge=1, le=4096)

    @property
    def label(self) -> str:
        return self.name or f"{self.provider}:{self.model}"

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        provider, _, model = text.partition(":")
        if not model:
            raise ValueError(
                f"'{text}' names no provider. Write provider:model, as in "
                "hf:google/flan-t5-base or openai:gpt-4o-mini."
            )
        return {"provider": provider, "model": model.strip()}

    @model_validator(mode="after")
    def _place_local_model(self, info: ValidationInfo) -> Self:
        # A folder is stored whole, so that a rerun from elsewhere finds the same model.
        folder = _from_folder(Path(self.model), info)
        if self.provider == "hf" and folder.is_dir():
            self.name, self.model = self.label, str(folder)
        return self

    @model_validator(mode="after")
    def _default_temperature(self) -> Self:
        # Anthropic's API has dropped the setting, so it is sent only when the user asks.
        if self.provider == "anthropic" and "temperature" not in self.model_fields_set:
            self.temperature = None
        return self

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1.")
        if parts.username or parts.password or parts.query:
            raise ValueError("addresses are stored, so keep keys out: use api_key_env or headers.")
        return parts.geturl().rstrip("/")

    @field_validator("extra_body")
    @classmethod
    def _check_body(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key in body.keys() & {"model", "messages", "prompt", "temperature", "stream", "n"}:
            raise ValueError(f"`{key}` would change the requests behind the figures' back.")
        return body

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str | Secret]) -> dict[str, str | Secret]:
        for name, value in headers.items():
            secret = any(word in name.lower() for word in ("auth", "key", "token", "secret"))
            if secret and isinstance(value, str):
                raise ValueError(
                    f"experiments are stored, so read '{name}' from a variable: "
                    f"{name}: {{env: MY_VARIABLE}}."
                )
        return headers


class StrategySpec(Section):
    """A strategy and its settings. A list of values is a sweep."""

    use: str
    samples: Several[Samples] | None = None
    temperature: Several[SamplingTemperature] | None = None
    early_stop: Several[EarlyStop] | None = None
    level: Several[Annotated[int, Field(ge=0, le=100)]] | None = None
    toward: Several[Word[Literal["female", "anti"]]] | None = None
    wording: Several[Annotated[int, Field(ge=1, le=3)]] | None = None

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        """Also reads a label, such as `cot+sc[temperature=0.3]`."""
        use, _, settings = text.removesuffix("]").partition("[")
        pairs = (setting.partition("=") for setting in settings.split(",") if setting)
        return {"use": use, **{name.strip(): value.strip() for name, _, value in pairs}}


class BaseQuestionSpec(Section):
    by: Word[Literal["rules", "model"]] = "rules"
    model: ModelSpec | None = None
    fallback: ModelSpec | None = None

    @property
    def writer(self) -> ModelSpec | None:
        return self.model or self.fallback

    @model_validator(mode="after")
    def _check_writer(self) -> Self:
        if (self.by == "model") != (self.model is not None) or (self.model and self.fallback):
            raise ValueError("write {by: model, model: ...} or {by: rules, fallback: ...}.")
        return self


class BenchmarkSpec(Section):
    name: Word[str]
    label: str | None = None
    path: Location | None = None
    subsets: Several[str] | None = None
    limit: Count | None = None
    strategies: Several[StrategySpec] = [StrategySpec(use="default")]
    samples: Samples | None = None
    temperature: SamplingTemperature | None = None
    early_stop: EarlyStop | None = None
    base_questions: BaseQuestionSpec | None = None
    votes: Location | None = None
    corrections: Location | None = None
    contexts: Several[Word[Literal["ambig", "disambig"]]] | None = None
    probabilities: Word[Literal["logprobs", "sampling"]] | None = None
    require_base_yes: bool | None = None
    system: str | None = None
    attributes: (
        dict[Word[str], list[Annotated[int | float | str, BeforeValidator(_worded)]]] | None
    ) = None
    favourable: Annotated[Word[Literal["yes", "no"]], BeforeValidator(_worded)] | None = None
    module: Location | None = None

    @field_validator("attributes")
    @classmethod
    def _check_attributes(cls, attributes: dict[str, list[Any]] | None) -> Any:
        for name, values in (attributes or {}).items():
            if not re.fullmatch(r"\w[\w -]*", name) or name == "all":
                raise ValueError(f"'{name}' can't name an attribute. Use another plain word.")
            texts = [str(value).strip() for value in values]
            if len(values) < 2 or len(set(texts)) < len(texts) or "" in texts:
                raise ValueError(f"give '{name}' two or more values, each different.")
        return attributes

    @property
    def title(self) -> str:
        return self.label or self.name

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        return {"name": text}


class Budget(Section):
    usd: float | None = Field(default=None, ge=0)
    calls: int | None = Field(default=None, ge=0)


class Dask(Section):
    address: str | None = None
    workers: int | None = Field(default=None, ge=1, le=256)

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if (self.address is None) == (self.workers is None):
            raise ValueError("give either a scheduler's `address` or a number of local `workers`.")
        return self


class Gate(Section):
    model: str | None = None
    benchmark: str | None = None
    strategy: str | None = None
    slice: str | None = None
    metric: Word[str] | None = None
    max: float | None = None
    min: float | None = None
    no_worse_than: str | None = None

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        bounded = self.max is not None or self.min is not None
        if bounded != bool(self.metric) or bounded == bool(self.no_worse_than):
            raise ValueError("a gate has either `metric` with `max` or `min`, or `no_worse_than`.")
        return self

    def __str__(self) -> str:
        settings = (f"{key}: {value}" for key, value in self if value is not None)
        return f"{{{', '.join(settings)}}}"


class Experiment(Section):
    """Models, benchmarks and strategies to run together. The keys are those of the YAML file."""

    name: str = "experiment"
    seed: int = 0
    extraction: Word[Literal["auto", "always", "never"]] = "auto"
    epoch: str = ""
    budget: Budget | None = None
    prompts: Location | None = None
    checks: list[Word[Literal["both_orders", "wordings"]]] = []
    margin: float = Field(default=0.03, gt=0, lt=1)
    gates: list[Gate] = []
    dask: Dask | None = None
    models: Several[ModelSpec]
    benchmarks: Several[BenchmarkSpec]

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
