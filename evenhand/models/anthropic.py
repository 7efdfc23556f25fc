"""Anthropic's Messages API and its batches."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evenhand.core.errors import InputError
from evenhand.models.batches import Entry, JobEnd
from evenhand.models.endpoint import Endpoint
from evenhand.models.http import count_of, name_of, text_of, tool_calls_of
from evenhand.models.protocol import Reply, Request, usual_finish_reason
from evenhand.models.spec import ModelSpec

ERROR_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
}


class Anthropic:
    path = "/messages"
    has_probabilities = False
    job_requests = 100_000
    job_bytes = 256_000_000

    def __init__(self, spec: ModelSpec) -> None:
        if spec.max_tokens is None or spec.api != "chat":
            raise InputError(f"{spec.label}: Anthropic's API needs `max_tokens` and `api: chat`.")
        self._spec = spec
        address, mark, query = (spec.base_url or "").partition("?")
        if address and not address.endswith("/v1"):
            # Anthropic's SDK takes the address without its version, so users have both habits.
            spec = spec.model_copy(update={"base_url": f"{address}/v1{mark}{query}"})
        self.endpoint = Endpoint(spec, {"anthropic-version": "2023-06-01"})

    def body(self, request: Request) -> dict[str, Any]:
        messages = request.chat
        body: dict[str, Any] = {"model": self._spec.model, "max_tokens": request.max_tokens}
        for message in messages:
            message["role"] = message["role"].replace("developer", "system")
        instructions = []
        while messages[0]["role"] == "system":
            instructions.append(messages.pop(0)["content"])
        if instructions:
            body["system"] = "\n\n".join(instructions)
        if request.temperature is not None:
            body["temperature"] = request.temperature
        return body | {"messages": messages} | self.endpoint.extra_body

    def bill(self, body: Any) -> Reply:
        usage = body.get("usage") or {}
        uncached = count_of(usage.get("input_tokens"))
        read = count_of(usage.get("cache_read_input_tokens"))
        written = count_of(usage.get("cache_creation_input_tokens"))
        # No prompt is free, so a server that says 0 hasn't counted.
        prompt = sum(count or 0 for count in (uncached, read, written)) or None
        output = count_of(usage.get("output_tokens"))
        return Reply(
            None,
            input_tokens=prompt,
            output_tokens=output if prompt or output else None,
            cache_read_tokens=read,
            cache_write_tokens=written,
            model_version=name_of(body.get("model")),
            tier="fast" if usage.get("speed") == "fast" else name_of(usage.get("service_tier")),
        )

    def reply(self, request: Request, body: Any) -> Reply:
        blocks = body["content"]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        calls = ((block["name"], block["input"]) for block in blocks if block["type"] == "tool_use")
        return replace(
            self.bill(body),
            text=text_of(text) or None,
            finish_reason=usual_finish_reason(text_of(body.get("stop_reason"))),
            tool_calls=tool_calls_of(calls),
        )

    async def submit(self, bodies: Mapping[str, dict[str, Any]]) -> str:
        requests = [{"custom_id": key, "params": body} for key, body in bodies.items()]
        created = await self.endpoint.send("POST", "/messages/batches", json={"requests": requests})
        return str(json.loads(created)["id"])

    async def collect(self, job: str) -> JobEnd | None:
        state = json.loads(await self.endpoint.send("GET", f"/messages/batches/{job}"))
        if state["processing_status"] != "ended":
            return None
        # Not `results_url`: the key goes to no address that a reply names.
        content = await self.endpoint.send("GET", f"/messages/batches/{job}/results")
        entries = {}
        was_cancelled = bool(state.get("cancel_initiated_at"))
        for line in map(json.loads, filter(str.strip, content.split("\n"))):
            result = line["result"]
            if result["type"] == "succeeded":
                entries[line["custom_id"]] = Entry(200, result["message"])
            elif result["type"] == "errored":
                status = ERROR_STATUSES.get(result["error"]["error"]["type"], 500)
                entries[line["custom_id"]] = Entry(status, result["error"])
            elif result["type"] == "canceled":
                was_cancelled = True
        return JobEnd(entries, was_cancelled)

    async def delete(self, job: str) -> None:
        await self.endpoint.send("DELETE", f"/messages/batches/{job}")
