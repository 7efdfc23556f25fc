"""The keys of a model's entry in the experiment, and of the budget."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from evenhand.util.files import read_text
from evenhand.util.keys import Count, Location, Positive, Section, Word, from_folder

VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]
Adaptable = Literal["temperature", "max_tokens"]
APPS = ("python", "http")
"""Providers that are the user's own application: one text in, one reply out."""
TEMPLATE_ARGUMENTS = "chat_template_kwargs"
"""Their name in `extra_body`, which `hf` shares with vLLM and llama.cpp."""
MAX_SYSTEM_BYTES = 1_000_000
MAX_CONCURRENCY = 2048
_NOT_FOR_APPS = ("system", "system_file", "batch", "extra_body")
_SET_BY_US = {"model", "messages", "prompt", "temperature", "stream", "n"}


class Secret(Section):
    env: VariableName


class Price(Section):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class ModelSpec(Section):
    name: str | None = None
    provider: Word[str]
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: VariableName | None = None
    concurrency: int = Field(default=16, ge=1, le=MAX_CONCURRENCY)
    rpm: Positive | None = None
    tpm: Positive | None = None
    temperature: float | None = Field(default=0.0, ge=0, le=2)
    max_tokens: Count | None = 512
    system: str | None = None
    system_file: Location | None = None
    api: Word[Literal["chat", "completions"]] = "chat"
    batch: bool = False
    extra_body: dict[str, JsonValue] = {}
    headers: dict[str, str | Secret] = {}
    timeout: Positive = 300.0
    retries: int = Field(default=12, ge=0, le=100)
    price: Price | None = None
    dtype: Word[Literal["float32", "bfloat16", "float16"]] = "float32"
    batch_size: int = Field(default=64, ge=1, le=4096)
    body: JsonValue = None
    version: str | None = None
    defaults: list[Adaptable] = []
    """The settings that the user left out. A stored experiment has them all filled in."""

    @property
    def label(self) -> str:
        return self.name or f"{self.provider}:{self.model}"

    @property
    def is_app(self) -> bool:
        return self.provider in APPS

    @property
    def can_change(self) -> bool:
        """Whether it may come to reply differently, though all of its settings stay the same."""
        return self.provider != "hf" and not self.version

    def is_default(self, setting: Adaptable) -> bool:
        usual = ModelSpec.model_fields[setting].default
        return setting in self.defaults and getattr(self, setting) in (usual, None)

    def read_system(self) -> str | None:
        return read_text(self.system_file, MAX_SYSTEM_BYTES) if self.system_file else self.system

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        provider, _, model = text.partition(":")
        if not model:
            raise ValueError(
                f"'{text}' names no provider. Write provider:model, as in "
                "hf:google/flan-t5-base or openai:MODEL."
            )
        return {"provider": provider, "model": model.strip()}

    @model_validator(mode="before")
    @classmethod
    def _name_service(cls, given: Any) -> Any:
        if isinstance(given, dict) and str(given.get("provider")).strip().lower() == "http":
            return {"model": given.get("base_url") or "service", **given}
        return given

    @model_validator(mode="after")
    def _note_defaults(self) -> Self:
        given = self.model_fields_set
        if "defaults" not in given:
            self.defaults = [setting for setting in get_args(Adaptable) if setting not in given]
        return self

    @model_validator(mode="after")
    def _check_keys_together(self) -> Self:
        if self.system and self.system_file:
            raise ValueError("`system` and `system_file` don't go together. Remove one.")
        if self.body is not None and self.provider != "http":
            raise ValueError("`body` is for `provider: http`. A model takes `extra_body`.")
        for key in _NOT_FOR_APPS if self.is_app else ():
            if getattr(self, key):
                raise ValueError(f"an app gets one text and nothing else. Remove `{key}`.")
        return self

    @model_validator(mode="after")
    def _place_function(self, info: ValidationInfo) -> Self:
        if self.provider != "python":
            return self
        source, _, function = self.model.rpartition(":")
        if not (source and function):
            raise ValueError("name a function, as in screening.py:screen or package.module:screen.")
        if source.endswith(".py"):
            self.name, self.model = self.label, f"{from_folder(Path(source), info)}:{function}"
        return self

    @model_validator(mode="after")
    def _place_local_model(self, info: ValidationInfo) -> Self:
        # A folder is stored whole, so that a rerun from elsewhere finds the same model.
        folder = from_folder(Path(self.model), info)
        if self.provider == "hf" and folder.is_dir():
            self.name, self.model = self.label, str(folder)
        return self

    @model_validator(mode="after")
    def _default_temperature(self) -> Self:
        # Anthropic's API has dropped the setting, so it is sent only when the user asks.
        if self.provider == "anthropic" and "temperature" not in self.model_fields_set:
            self.temperature = None
        if self.is_app:
            self.temperature = self.max_tokens = None
        return self

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, url: str | None, info: ValidationInfo) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1.")
        if parts.username or parts.password or parts.query:
            raise ValueError("addresses are stored, so keep keys out: use api_key_env or headers.")
        # A service's address is whole, and a slash at its end may matter.
        return parts.geturl() if info.data.get("provider") == "http" else parts.geturl().rstrip("/")

    @field_validator("extra_body")
    @classmethod
    def _check_body(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if reserved := body.keys() & _SET_BY_US:
            raise ValueError(
                f"`{min(reserved)}` would change the requests behind the figures' back."
            )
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


class Budget(Section):
    usd: float | None = Field(default=None, ge=0)
    calls: int | None = Field(default=None, ge=0)
