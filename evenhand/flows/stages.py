"""Running a stage as a named Prefect task."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

T = TypeVar("T")


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def stage(name: str, subject: str, work: Callable[[], Awaitable[T]]) -> T:
    """Batches pass around Prefect, which would otherwise walk through every item of them."""
    results: list[T] = []

    async def run() -> None:
        try:
            results.append(await work())
        except ExceptionGroup as group:
            raise _first_cause(group) from None

    title = f"{name}: {subject}" if subject else name
    # DuckDB is the cache.
    await Task(
        run, name, task_run_name=lambda: title, cache_policy=NO_CACHE, persist_result=False
    )()
    return results[0]


async def in_thread(name: str, subject: str, work: Callable[..., T], *arguments: Any) -> T:
    return await stage(name, subject, lambda: asyncio.to_thread(work, *arguments))


async def side_by_side(branches: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The first error stops them all, and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(branch) for branch in branches]
    except ExceptionGroup as errors:
        raise _first_cause(errors) from None
    return [task.result() for task in tasks]
