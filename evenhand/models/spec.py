"""The keys of a model's entry in the experiment, and of the budget."""

import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from evenhand.models.answer_form import shapes_the_answer, without_answer_form
from evenhand.models.body import Body
from evenhand.util.files import read_text
from evenhand.util.keys import Count, Location, Positive, Section, Word, from_folder

VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]
Adaptable = Literal["temperature", "max_tokens"]
APPS = ("python", "http")
"""Providers that are the user's own application, which gets one request for each decision."""
TEMPLATE_ARGUMENTS = "chat_template_kwargs"
"""Their name in `extra_body`, which `hf` shares with vLLM and llama.cpp."""
MAX_SYSTEM_BYTES = 1_000_000
MAX_CONCURRENCY = 2048
_NOT_FOR_APPS = ("system", "system_file", "batch", "extra_body")
_SET_BY_US = {"model", "messages", "prompt", "temperature", "stream", "n"}
_SET_BY_US_IN = {
    "responses": _SET_BY_US - {"prompt"} | {"input", "background"},
    "decisions": _SET_BY_US | {"input"},
}
_API_VERSION = re.compile(r"(api-version=[\w.-]+)?")
_SECRET_OPTION = re.compile(r"-*[\w-]*(client[_-]secret|password)(=.*)?", re.I)


def _placed(word: str, info: ValidationInfo) -> str:
    """Give a file beside the experiment its whole path, so that a run from elsewhere finds it."""
    # Links aren't followed, since a virtual environment's `python` is one.
    file = os.path.join(from_folder(Path(), info), word)  # noqa: PTH118
    return file if re.search(r"[./]", word) and os.path.isfile(file) else word  # noqa: PTH113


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
    api_key_command: Annotated[list[str], Field(min_length=1)] | None = None
    concurrency: int = Field(default=16, ge=1, le=MAX_CONCURRENCY)
    rpm: Positive | None = None
    tpm: Positive | None = None
    temperature: float | None = Field(default=0.0, ge=0, le=2)
    max_tokens: Count | None = 512
    system: str | None = None
    system_file: Location | None = None
    api: Word[Literal["chat", "completions", "responses", "decisions"]] = "chat"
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

    @property
    def app_body(self) -> Body:
        """What it is given. A model, like an app without a `body`, is given the prompt alone."""
        return Body(self.body)

    def as_helper(self, *, also_decides: bool) -> "ModelSpec":
        """Give the entry for a job of evenhand's own, such as writing, which needs free text.

        If the same entry `also_decides`, its instructions and its limit are the decision's too.
        """
        body = without_answer_form(self.extra_body, keeps_instructions=not also_decides)
        changes: dict[str, Any] = {"extra_body": body}
        usual_limit = ModelSpec.model_fields["max_tokens"].default
        if also_decides:
            changes |= {"system": None, "system_file": None}
        if also_decides and self.max_tokens:
            changes["max_tokens"] = max(self.max_tokens, usual_limit)
        if self.api == "decisions":  # which writes nothing
            changes["api"] = "responses"
        return self.model_copy(update=changes)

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

    @model_validator(mode="before")
    @classmethod
    def _point_to_the_right_key(cls, given: Any) -> Any:
        for key in map(str, given) if isinstance(given, dict) else ():
            if key in ("api_version", "api-version"):
                raise ValueError(f"put `{key}` at the end of `base_url`, as ?api-version=DATE.")
            if shapes_the_answer(key):
                raise ValueError(f"put `{key}` under `extra_body`, which is sent as it stands.")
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
        if self.api_key_env and self.api_key_command:
            raise ValueError("`api_key_env` and `api_key_command` don't go together. Remove one.")
        if self.api_key_command and self.provider == "python":
            raise ValueError("a function is sent no key. Remove `api_key_command`.")
        if self.body is not None and not self.is_app:
            raise ValueError("`body` is for an app. A model takes `extra_body`.")
        if not (self.app_body.takes_prompt or self.app_body.columns):
            raise ValueError('`body` has no "{text}", and no column. Put one where it goes.')
        for key in _NOT_FOR_APPS if self.is_app else ():
            if getattr(self, key):
                raise ValueError(f"an app gets its `body` and nothing else. Remove `{key}`.")
        return self

    @model_validator(mode="after")
    def _check_api(self) -> Self:
        if self.api in _SET_BY_US_IN and (self.is_app or self.provider == "hf"):
            raise ValueError(f"`api: {self.api}` is for a model behind OpenAI's API. Remove it.")
        if self.api == "decisions" and self.batch:
            raise ValueError("`api: decisions` has no batches. Remove `batch`.")
        if reserved := self.extra_body.keys() & _SET_BY_US_IN.get(self.api, _SET_BY_US):
            raise ValueError(
                f"`{min(reserved)}` in `extra_body` would change the requests behind the figures' "
                "back. Remove it."
            )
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
        if self.is_app or self.api == "decisions":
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
        if parts.username or parts.password or not _API_VERSION.fullmatch(parts.query):
            raise ValueError(
                "addresses are stored, so keep keys out: use api_key_env or headers. "
                "The only query that one may have is ?api-version=."
            )
        # A service's address is whole, and a slash at its end may matter.
        if info.data.get("provider") == "http":
            return parts.geturl()
        return parts._replace(path=parts.path.rstrip("/")).geturl()

    @field_validator("api_key_command", mode="before")
    @classmethod
    def _split_command(cls, command: Any) -> Any:
        return shlex.split(command) if isinstance(command, str) else command

    @field_validator("api_key_command")
    @classmethod
    def _place_command(cls, command: list[str] | None, info: ValidationInfo) -> list[str] | None:
        if any(map(_SECRET_OPTION.fullmatch, command or ())):
            raise ValueError("commands are stored, so have a script read that secret itself.")
        return command and [_placed(word, info) for word in command]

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
