"""The user's own app, as an HTTP service that is posted its `body` as JSON."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evenhand.models.body import Body
from evenhand.models.endpoint import Endpoint, Preset
from evenhand.models.faults import Complaint, fault_of_service
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.models.secrets import without_echo
from evenhand.models.spec import ModelSpec

_OF_A_TEXT = {"text": "{text}"}
_OF_A_CONVERSATION = {"messages": "{messages}"}


def _reply_text(body: str) -> str:
    """Unquote a body that is one JSON string."""
    with suppress(ValueError):
        if body.startswith('"'):
            return str(json.loads(body))
    return body


class ServiceModel:
    batch_size = 1

    def __init__(self, spec: ModelSpec) -> None:
        self._body = spec.body
        self._endpoint = Endpoint(spec, {}, Preset("service"))
        self.concurrency = spec.concurrency
        self.identity: Mapping[str, Any] = {
            **self._endpoint.identity,
            "body": _OF_A_TEXT if spec.body is None else spec.body,
            "version": spec.version,
        }

    def check(self, *, probes: bool) -> None:
        self._endpoint.check()

    async def start(self) -> None:
        self._endpoint.connect()

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        return {key: await self._call(request) for key, request in requests.items()}

    async def _call(self, request: Request) -> Reply | Fault:
        usual = _OF_A_CONVERSATION if request.is_conversation else _OF_A_TEXT
        body = usual if self._body is None else self._endpoint.with_secrets(self._body)
        started = time.perf_counter()
        response = await self._endpoint.request("POST", "", json=Body(body).fill(request))
        latency_ms = round((time.perf_counter() - started) * 1000, 1)
        if not response.is_success:
            error = self._endpoint.without_secrets(response.body)
            complaint = Complaint.read(response.status, error, response.headers)
            words = without_echo(complaint.words, request.plain_text)
            return fault_of_service(replace(complaint, words=words))
        reply = self._endpoint.reply_without_secrets(_reply_text(response.body))
        return Reply(reply, latency_ms=latency_ms)

    async def aclose(self, *, replies_kept: bool) -> None:
        await self._endpoint.aclose()
