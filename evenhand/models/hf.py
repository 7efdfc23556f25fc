"""A Hugging Face model in this process. Nothing heavy loads until a reply is missing."""

import asyncio
import logging
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from evenhand.core.errors import InputError
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.models.spec import TEMPLATE_ARGUMENTS, ModelSpec
from evenhand.util.text import printable

if TYPE_CHECKING:
    from evenhand.models.hf_generation import Generator

# One batch already uses every core, so all local models take turns on one thread.
_THREAD = ThreadPoolExecutor(1, "local-model")
_log = logging.getLogger("evenhand")
_HTTP_ONLY = ("base_url", "api_key_env", "api_key_command", "headers", "batch", "rpm", "tpm")


def _fingerprint(folder: Path) -> dict[str, tuple[int, int]]:
    """Tell a checkpoint from the one that was saved in the same folder before."""
    stats = {file.name: file.stat() for file in folder.iterdir() if file.is_file()}
    return {name: (stat.st_size, int(stat.st_mtime)) for name, stat in stats.items()}


class LocalModel:
    concurrency = 1

    def __init__(self, spec: ModelSpec) -> None:
        for setting in _HTTP_ONLY:
            if getattr(spec, setting):
                raise InputError(f"{spec.label}: `{setting}` is for HTTP models. Remove it.")
        arguments = spec.extra_body.get(TEMPLATE_ARGUMENTS, {})
        if spec.extra_body.keys() - {TEMPLATE_ARGUMENTS} or not isinstance(arguments, dict):
            raise InputError(
                f"{spec.label}: for `hf`, `extra_body` takes only the chat template's arguments, "
                f"as in {{{TEMPLATE_ARGUMENTS}: {{enable_thinking: false}}}}."
            )
        self._spec = spec
        self._folder = Path(spec.model) if Path(spec.model).is_dir() else None
        self._generator: Generator | None = None
        self._closed = Event()
        self.batch_size = spec.batch_size
        self.identity: Mapping[str, Any] = {
            "provider": "hf",
            "model": spec.model,
            "api": spec.api,
            "dtype": spec.dtype,
            "extra_body": spec.extra_body,
            "files": self._folder and _fingerprint(self._folder),
        }

    def check(self, *, probes: bool) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(
                f"{self._spec.label} runs in process, which needs the `local` extra. "
                "In evenhand's folder, run: pip install '.[local]'"
            )
        if self._folder is None:
            self._check_on_hub()

    def _check_on_hub(self) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        name = self._spec.model
        try:
            if not isinstance(try_to_load_from_cache(name, "config.json"), str):
                hf_hub_download(name, "config.json")
        except Exception as error:  # the hub's errors share no base class
            raise InputError(
                f"can't get the model '{name}' from Hugging Face ({type(error).__name__}), and "
                "no folder has that name. Check the name, your connection and, for a gated "
                "model, HF_TOKEN."
            ) from None

    async def start(self) -> None:
        pass

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        return await asyncio.get_running_loop().run_in_executor(_THREAD, self._generate, requests)

    def _generate(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        # Threads that spin while they wait are many times slower on a machine with other work.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from evenhand.models.hf_generation import Generator

        if self._generator is None:
            _log.info("Loading %s. Its first use downloads it.", printable(self._spec.model))
            self._generator = Generator(self._spec, self._closed)
        return self._generator.generate(requests)

    async def aclose(self, *, replies_kept: bool) -> None:
        self._closed.set()
        self._generator = None
