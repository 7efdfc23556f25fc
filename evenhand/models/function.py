"""The user's own app, as a Python function that takes a text, a conversation or a record."""

import asyncio
import json
import re
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from importlib import import_module, invalidate_caches
from inspect import Parameter, isawaitable, iscoroutinefunction, signature
from pathlib import Path
from threading import Thread
from types import ModuleType
from typing import Any, cast

from pydantic_core import to_jsonable_python

from evenhand.core.errors import InputError
from evenhand.models.exceptions import outage_behind
from evenhand.models.protocol import UNKNOWN_BILL, AppError, Fault, Reply, Request, TimedOut
from evenhand.models.secrets import without_echo
from evenhand.models.spec import ModelSpec
from evenhand.util.installed import failure

_APP_FOLDERS: set[Path] = set()
_A_MAPPING = re.compile(r"(<class ')?([\w.]+\.)?(dict|Dict|Mapping)\b")


def modules_beside(file: Path) -> set[str]:
    """List the names that the file could import from its own folder."""
    modules = list(file.parent.glob("*.py"))
    packages = [module.parent for module in file.parent.glob("*/*.py")]
    return {path.stem for path in modules + packages if path != file and path.stem.isidentifier()}


def _forget_imports(file: Path) -> None:
    """Drop what an earlier run imported, which may be old code, or another app's."""
    beside = modules_beside(file) - {"evenhand", "__main__"}
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] not in beside:
            continue
        origin = Path(getattr(module, "__file__", None) or "/")
        is_of_an_app = any(folder in origin.parents for folder in _APP_FOLDERS)
        if is_of_an_app and "site-packages" not in origin.parts:
            del sys.modules[name]


def _module(source: str) -> Any:
    """Import a file, which may import those beside it, or a module, from here or installed."""
    if not source.endswith(".py"):
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        return import_module(source)

    folder = Path(source).parent
    _APP_FOLDERS.add(folder)
    _forget_imports(Path(source))
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    invalidate_caches()
    # Compiled afresh: Python's cache can miss an edit within the same second.
    module = ModuleType(f"_evenhand_app_{Path(source).stem}")
    module.__file__ = source
    sys.modules[module.__name__] = module
    exec(compile(Path(source).read_bytes(), source, "exec"), module.__dict__)
    return module


def _wants_a_record(parameter: Parameter) -> bool:
    if parameter.annotation is Parameter.empty:
        return parameter.name == "record"
    return bool(_A_MAPPING.match(str(parameter.annotation)))


def _function(spec: ModelSpec) -> Callable[[Any], Any]:
    source, _, name = spec.model.rpartition(":")
    if source.endswith(".py") and not Path(source).is_file():
        raise InputError(f"{spec.label}: there is no file {source}. Check the path.")
    try:
        module = _module(source)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{spec.label}: can't import {source}: {error!r}. Mend it, or install what it needs "
            "beside evenhand."
        ) from None
    function: Any = module
    for part in name.split("."):
        function = getattr(function, part, None)
    try:
        parameters = signature(function).bind("a text").signature.parameters
    except (TypeError, ValueError):
        raise InputError(
            f"{spec.label}: {source} needs a function `{name}(text)`, with no other argument. "
            'To give it several columns in one, add `body: "{record}"`.'
        ) from None
    if spec.body is None and _wants_a_record(next(iter(parameters.values()))):
        raise InputError(
            f"{spec.label}: `{name}` seems to take a record, and would be given a text. "
            'Add `body: "{record}"`, or `body: "{text}"` if a text is right.'
        )
    return cast(Callable[[Any], Any], function)


def _in_thread(function: Callable[[Any], Any], argument: Any) -> asyncio.Future[Any]:
    """Call it on a thread of its own, so that a hang holds up neither a pool nor the process."""
    result: Future[Any] = Future()

    def work() -> None:
        if not result.set_running_or_notify_cancel():
            return
        try:
            result.set_result(function(argument))
        except (StopIteration, SystemExit) as error:  # these two can't pass through a loop
            result.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
        except BaseException as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(result)


def _as_text(given: Any) -> str:
    if isinstance(given, str):
        return given
    # numpy's numbers are no JSON values, but their `tolist` gives one.
    values = to_jsonable_python(given, fallback=lambda array: array.tolist())
    return json.dumps(values, ensure_ascii=False)


def identity_of(spec: ModelSpec) -> dict[str, Any]:
    return spec.model_dump(include={"provider", "model", "version", "body"})


class FunctionModel:
    batch_size = 1

    def __init__(self, spec: ModelSpec) -> None:
        self._function = _function(spec)
        self._body = spec.app_body
        self._timeout = spec.timeout
        self.concurrency = spec.concurrency
        self.identity: Mapping[str, Any] = identity_of(spec)

    def check(self, *, probes: bool) -> None:
        pass

    async def start(self) -> None:
        pass

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        return {key: await self._call(request) for key, request in requests.items()}

    async def _result(self, argument: Any) -> Any:
        if iscoroutinefunction(self._function):
            return await self._function(argument)
        given = await _in_thread(self._function, argument)
        return await given if isawaitable(given) else given

    async def _call(self, request: Request) -> Reply | Fault:
        argument, text = self._body.fill(request), request.plain_text
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self._timeout) as deadline:
                given = await self._result(argument)
        except (Exception, SystemExit) as error:
            if deadline.expired():
                return TimedOut("transient", "no reply came in time. Raise the model's `timeout`.")
            message = f"the app {failure(error, lambda words: without_echo(words, text))}"
            fault = outage_behind(error, message) or AppError("rejected", message)
            return fault.with_bill(UNKNOWN_BILL)  # even a 429 may be of its second step
        latency_ms = round((time.perf_counter() - started) * 1000, 1)
        try:
            return Reply(_as_text(given), latency_ms=latency_ms)
        except (ValueError, AttributeError):
            kind = type(given).__name__
            return AppError(
                "rejected", f"the app gave a {kind}. Return text, or what JSON can hold."
            )

    async def aclose(self, *, replies_kept: bool) -> None:
        pass
