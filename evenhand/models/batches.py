"""Providers' batch APIs. Job ids are kept on disk, so a restart collects and doesn't pay again."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tenacity import AsyncRetrying, retry_if_result, wait_exponential

from evenhand.errors import StoreError
from evenhand.models.faults import NotFound, fault_of_response
from evenhand.models.http import MALFORMED, Dialect, HttpModel, filtered_reply, read_reply
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.models.spec import ModelSpec
from evenhand.seeding import draw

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
        """The entries that were processed, or None while the job is under way."""


@dataclass
class _Job:
    id: str
    keys: set[str]
    file: Path

    def save(self) -> None:
        try:
            if not self.keys:
                self.file.unlink(missing_ok=True)
                return
            self.file.parent.mkdir(parents=True, exist_ok=True)
            draft = self.file.with_suffix(".draft")
            draft.write_text(json.dumps({"id": self.id, "keys": sorted(self.keys)}))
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

    @cached_property
    def _jobs(self) -> list[_Job]:
        saved = {file: json.loads(file.read_text()) for file in self._folder.glob("*.json")}
        return [_Job(job["id"], set(job["keys"]), file) for file, job in saved.items()]

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        under_way = {key for job in self._jobs for key in job.keys}
        try:
            for bodies in self._split({k: v for k, v in requests.items() if k not in under_way}):
                job_id = await self._api.submit(bodies)
                job = _Job(job_id, set(bodies), self._folder / f"{draw(job_id):x}.json")
                job.save()
                self._jobs.append(job)
        except MALFORMED:
            raise Fault("misconfigured", "the endpoint has no batch API. Remove `batch`.") from None

        results: dict[str, Reply | Fault] = {}
        for job in list(self._jobs):
            if wanted := {key: requests[key] for key in job.keys if key in requests}:
                results |= await self._finish(job, wanted)
        self._answered |= {key for key, result in results.items() if isinstance(result, Reply)}
        return results

    def _split(self, requests: Mapping[str, Request]) -> Iterator[dict[str, dict[str, Any]]]:
        bodies: dict[str, dict[str, Any]] = {}
        size = 0
        for key, request in requests.items():
            body = self._api.body(request)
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
            gone = isinstance(fault, NotFound)
            if not gone and fault.kind != "rejected":
                return dict.fromkeys(wanted, fault)  # the job may still be there: keep its id
            entries, missing = {}, missing if gone else fault

        results: dict[str, Reply | Fault] = {}
        for key, request in wanted.items():
            if (entry := entries.get(key)) is None:
                results[key] = missing
            elif entry.status == 200:
                results[key] = read_reply(self._api, request, json.dumps(entry.body))
            else:
                refusal = fault_of_response(entry.status, json.dumps(entry.body), {})
                results[key] = filtered_reply(refusal)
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

        polling = AsyncRetrying(wait=_BETWEEN_POLLS, retry=retry_if_result(lambda got: got is None))
        entries: dict[str, Entry] = await polling(poll)
        return entries

    async def aclose(self, *, replies_kept: bool) -> None:
        await super().aclose(replies_kept=replies_kept)
        for job in self._jobs:
            if replies_kept and job.keys & self._answered:
                job.keys -= self._answered
                job.save()
