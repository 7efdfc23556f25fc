"""Running coroutines side by side, and from code that isn't async."""

import asyncio
import os
import selectors
from collections.abc import AsyncIterator, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import cache
from threading import Lock, Thread
from typing import Any, TypeVar

T = TypeVar("T")
_STARTING = Lock()


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """Open a task group whose first error stops every task, and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        first: BaseException = errors
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        raise first from None


async def side_by_side(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    async with task_group() as group:
        tasks = [group.create_task(job) for job in jobs]
    return [task.result() for task in tasks]


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, also where a loop is running already, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _wait_in_thread(work)
    return asyncio.run(work)


def _wait_in_thread(work: Coroutine[Any, Any, T]) -> T:
    # Not anyio's portal: after Ctrl-C, that also cancels the clean-up which keeps late replies.
    tasks: list[asyncio.Task[T]] = []

    async def tracked() -> T:
        tasks.append(asyncio.create_task(work))
        return await tasks[0]

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, tracked()).result()
        except KeyboardInterrupt:
            with suppress(IndexError, RuntimeError):
                tasks[0].get_loop().call_soon_threadsafe(tasks[0].cancel)
            raise


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """Start a loop for this process. A forked one has none of its parent's threads."""
    # With epoll, a forked process that drops its copy of a socket would deafen its parent's.
    selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
    loop = asyncio.SelectorEventLoop(selector())
    Thread(target=loop.run_forever, name="evenhand", daemon=True).start()
    return loop


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start a coroutine on the one loop that all threads share, even from that loop itself."""
    with _STARTING:
        loop = _loop_of(os.getpid())
    return asyncio.run_coroutine_threadsafe(work, loop)
