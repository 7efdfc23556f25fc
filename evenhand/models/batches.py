"""Providers' batch APIs. Job ids are kept on disk, so a restart collects and doesn't pay again."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import TypeAdapter
from tenacity import AsyncRetrying, retry_if_result, wait_exponential

from evenhand.core.errors import StoreError
from evenhand.models.adapting import NO_ADAPTATIONS, Adaptations
from evenhand.models.faults import NotFound, QueueFull
from evenhand.models.http import MALFORMED, Dialect, HttpModel
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.models.spec import ModelSpec
from evenhand.util.seeding import draw

MAX_MISSED_POLLS = 20
_ENTRY_OVERHEAD_BYTES = 200
_BETWEEN_POLLS = wait_exponential(multiplier=0.25, exp_base=1.5, max=60)


class Entry(NamedTuple):
    status: int
    body: Any


class BatchDialect(Dialect, Protocol):
    job_requests: int
    job_bytes: int

    async def submit(self, bodies: Mapping[str, dict[str, Any]]) -> str:
        """Start a job and give its id."""

    async def collect(self, job: str) -> dict[str, Entry] | None:
        """Give the entries that were processed, or None while the job is under way."""


@dataclass
class _Job:
    id: str
    keys: set[str]
    file: Path
    adaptations: Adaptations = NO_ADAPTATIONS

    @classmethod
    def read(cls, file: Path) -> "_Job":
        return TypeAdapter(cls).validate_python(json.loads(file.read_text()) | {"file": file})

    def save(self) -> None:
        try:
            if not self.keys:
                self.file.unlink(missing_ok=True)
                return
            self.file.parent.mkdir(parents=True, exist_ok=True)
            draft = self.file.with_suffix(".draft")
            saved = TypeAdapter(_Job).dump_python(
                self, mode="json", exclude={"file"}, exclude_defaults=True
            )
            draft.write_text(json.dumps(saved))
            draft.replace(self.file)
        except OSError as error:
            raise StoreError(f"can't note batch job {self.id} in {self.file}: {error}") from None


class BatchModel(HttpModel):
    def __init__(self, spec: ModelSpec, dialect: BatchDialect, folder: Path) -> None:
        super().__init__(spec, dialect)
        self._api = dialect
        self._folder = folder / f"{draw(json.dumps(self.identity, sort_keys=True)):x}"
        self.batch_size = dialect.job_requests
        self._answered: set[str] = set()
        self._job_size: int | None = None
        """Once the account's queue has been full, jobs are this small, and go one at a time."""
        self._turn = asyncio.Lock()
        self._at_once: list[asyncio.Event] = []
        """The end of each lot of jobs that was sent without waiting for a turn."""

    @cached_property
    def _jobs(self) -> list[_Job]:
        return [_Job.read(file) for file in self._folder.glob("*.json")]

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        results: dict[str, Reply | Fault] = {}
        if self._job_size is None:
            results = await self._all_at_once(requests)
            turned_away = [key for key, result in results.items() if isinstance(result, QueueFull)]
            requests = {key: requests[key] for key in turned_away}
        if requests:
            self._job_size = self._job_size or max(len(requests) // 2, 1)
            results |= await self._in_turn(requests)
        self._answered |= {key for key, result in results.items() if isinstance(result, Reply)}
        return results

    async def _all_at_once(self, requests: Mapping[str, Request]) -> dict[str, Reply | Fault]:
        ended = asyncio.Event()
        self._at_once.append(ended)
        try:
            return await self._run_jobs(requests)
        finally:
            ended.set()

    async def _in_turn(self, requests: Mapping[str, Request]) -> dict[str, Reply | Fault]:
        for ended in self._at_once:
            await ended.wait()
        results: dict[str, Reply | Fault] = {}
        waiting = dict(requests)
        async with self._turn:
            while waiting:
                lot = dict(islice(waiting.items(), self._job_size))
                queue_full = None
                for key, result in (await self._run_jobs(lot)).items():
                    if isinstance(result, QueueFull):
                        queue_full = result
                    else:
                        results[key] = result
                        del waiting[key]
                if queue_full and len(lot) == 1:
                    # Others' jobs fill the queue, so the rest would fare no better.
                    return results | dict.fromkeys(waiting, queue_full)
                if queue_full:
                    self._job_size = len(lot) // 2
        return results

    async def _run_jobs(self, requests: Mapping[str, Request]) -> dict[str, Reply | Fault]:
        """Start a job for those that are in none, and wait for all of them."""
        under_way = {key for job in self._jobs for key in job.keys}
        new = {key: request for key, request in requests.items() if key not in under_way}
        results: dict[str, Reply | Fault] = {}
        try:
            await self._submit(new)
        except Fault as fault:
            results |= dict.fromkeys(new, fault)
        for job in list(self._jobs):
            if wanted := {key: requests[key] for key in job.keys if key in requests}:
                results |= await self._finish(job, wanted)
        return results

    async def _submit(self, requests: Mapping[str, Request]) -> None:
        adaptations = self._adaptations
        for bodies in self._split(requests, adaptations):
            try:
                job_id = await self._api.submit(bodies)
            except MALFORMED:
                problem = "the endpoint has no batch API. Remove `batch`."
                raise Fault("misconfigured", problem) from None
            job = _Job(job_id, set(bodies), self._folder / f"{draw(job_id):x}.json", adaptations)
            job.save()
            self._jobs.append(job)

    def _split(
        self, requests: Mapping[str, Request], adaptations: Adaptations
    ) -> Iterator[dict[str, dict[str, Any]]]:
        bodies: dict[str, dict[str, Any]] = {}
        size = 0
        for key, request in requests.items():
            body = self._to_send(request, adaptations).body
            added = len(json.dumps(body)) + _ENTRY_OVERHEAD_BYTES
            if bodies and size + added > self._api.job_bytes:
                yield bodies
                bodies, size = {}, 0
            bodies[key] = body
            size += added
        if bodies:
            yield bodies

    async def _finish(self, job: _Job, wanted: Mapping[str, Request]) -> dict[str, Reply | Fault]:
        missing = Fault("transient", "the batch job ended without this request.")
        try:
            entries = await self._wait(job)
        except Fault as fault:
            is_gone = isinstance(fault, NotFound)
            has_failed = fault.kind == "rejected" or isinstance(fault, QueueFull)
            if not (is_gone or has_failed):
                return dict.fromkeys(wanted, fault)  # the job may still be there: keep its id
            entries = {}
            if not is_gone:
                missing = fault

        results: dict[str, Reply | Fault] = {}
        for key, request in wanted.items():
            sent = self._to_send(request, job.adaptations)
            if (entry := entries.get(key)) is None:
                results[key] = missing
            elif entry.status == 200:
                results[key] = self._read(request, sent, json.dumps(entry.body))
            else:
                results[key] = self._read_error(request, sent, entry.status, json.dumps(entry.body))
        job.keys -= {key for key, result in results.items() if isinstance(result, Fault)}
        job.save()
        return results

    async def _wait(self, job: _Job) -> dict[str, Entry]:
        missed = 0

        async def poll() -> dict[str, Entry] | None:
            nonlocal missed
            try:
                entries = await self._api.collect(job.id)
            except (Fault, *MALFORMED) as error:
                fault = error if isinstance(error, Fault) else Fault("transient", repr(error))
                missed += 1
                if not fault.may_pass or missed > MAX_MISSED_POLLS:
                    raise fault from None
                return None
            missed = 0
            return entries

        while_under_way = retry_if_result(lambda entries: entries is None)
        polling = AsyncRetrying(wait=_BETWEEN_POLLS, retry=while_under_way)
        entries: dict[str, Entry] = await polling(poll)
        return entries

    async def aclose(self, *, replies_kept: bool) -> None:
        await super().aclose(replies_kept=replies_kept)
        for job in self._jobs:
            if replies_kept and job.keys & self._answered:
                job.keys -= self._answered
                job.save()
