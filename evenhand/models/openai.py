"""OpenAI's protocol, which most servers speak: chat, plain completions and batches."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import exp, isnan
from typing import Any, NamedTuple

from evenhand.models.batches import Entry, JobEnd
from evenhand.models.endpoint import Endpoint
from evenhand.models.faults import Complaint, NotFound, QueueFull, fault_of
from evenhand.models.http import count_of, name_of, text_of, tool_calls_of
from evenhand.models.protocol import Fault, NoResponse, Reply, Request, usual_finish_reason
from evenhand.models.spec import ModelSpec
from evenhand.models.thinking import first_answer_token

TOP_LOGPROBS = 20
_RESULT_FILES = ("output_file_id", "error_file_id")


class _Position(NamedTuple):
    token: str
    logprobs: list[tuple[str, Any]]
    """Of the likeliest tokens at this place."""


def _positions(logprobs: Any) -> Iterator[_Position]:
    """Yield each token of the reply with its alternatives, from either API's layout."""
    for place in logprobs.get("content") or ():
        tops = [(top["token"], top.get("logprob")) for top in place["top_logprobs"] or ()]
        of_chosen = [logprob for token, logprob in tops if token == place["token"]]
        if not all(map(_is_known, of_chosen)):
            tops.append((place["token"], place.get("logprob")))
        yield _Position(place["token"], tops)
    for token, listed in zip(
        logprobs.get("tokens") or (), logprobs.get("top_logprobs") or (), strict=False
    ):
        yield _Position(token, list((listed or {}).items()))


def _is_known(logprob: Any) -> bool:
    return logprob is not None and not isnan(logprob)


def top_tokens_of(logprobs: Any, text: str, thought_apart: bool) -> str | None:
    """List the likeliest first tokens of the answer, as in `Reply.top_tokens`.

    Gives None if the server has no log-probabilities, and no pairs if no answer has begun.
    """
    if not logprobs:
        return None
    positions = list(_positions(logprobs))
    if not any(position.logprobs for position in positions):
        return None
    place = first_answer_token([position.token for position in positions], text, thought_apart)
    tops = [] if place is None else positions[place].logprobs
    known = [(text_of(token), logprob) for token, logprob in tops if _is_known(logprob)]
    return json.dumps([(token, exp(min(logprob, 0))) for token, logprob in known])


def _details(usage: Any, side: str) -> dict[str, Any]:
    """Get the details of a count. A host's own shape for them must not cost the reply."""
    details = usage.get(f"{side}_tokens_details")
    return details if isinstance(details, dict) else {}


def bill_of(body: Any, inward: str, outward: str) -> Reply:
    """Read the usage. Each API has its own words for the tokens that go in and come out."""
    usage = body.get("usage") or {}
    # No prompt is free, so a server that says 0 hasn't counted.
    prompt = count_of(usage.get(f"{inward}_tokens")) or None
    output = count_of(usage.get(f"{outward}_tokens"))
    # Some providers bill thinking, but leave it out of `completion_tokens`.
    thinking = count_of(_details(usage, outward).get("reasoning_tokens"))
    if thinking and thinking > (output or 0):
        output = (output or 0) + thinking
    if total := count_of(usage.get("total_tokens")):
        prompt = prompt or max(total - (output or total), 0)
        output = max(output or 0, total - prompt)
    if prompt is None and not output:
        output = None
    cached = _details(usage, inward)
    return Reply(
        None,
        input_tokens=prompt,
        output_tokens=output,
        cache_read_tokens=count_of(cached.get("cached_tokens")),
        cache_write_tokens=count_of(cached.get("cache_write_tokens")),
        model_version=name_of(body.get("model")),
        tier=name_of(body.get("service_tier")),
    )


def _calls_in(message: Any) -> Iterator[tuple[Any, Any]]:
    for call in message.get("tool_calls") or ():
        if custom := call.get("custom"):
            yield custom["name"], custom["input"]
        else:
            yield call["function"]["name"], call["function"].get("arguments")
    if call := message.get("function_call"):
        yield call["name"], call.get("arguments")


class OpenAI:
    has_probabilities = True
    job_requests = 50_000
    job_bytes = 200_000_000

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._is_chat = spec.api == "chat"
        self.endpoint = Endpoint(spec, {})
        self.path = "/chat/completions" if self._is_chat else "/completions"
        renamed = self._is_chat and self.endpoint.is_providers_own
        self._token_limit = self.endpoint.preset.token_limit if renamed else "max_tokens"

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._spec.model}
        if self._is_chat:
            body["messages"] = request.chat
        else:
            body["prompt"] = request.plain_text
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if request.max_tokens is not None:
            body[self._token_limit] = request.max_tokens
        if request.probe:
            of_chat = {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
            body |= of_chat if self._is_chat else {"logprobs": 5}
        return body | self.endpoint.extra_body

    def bill(self, body: Any) -> Reply:
        return bill_of(body, "prompt", "completion")

    def reply(self, request: Request, body: Any) -> Reply:
        choice = body["choices"][0]
        finish_reason = usual_finish_reason(text_of(choice.get("finish_reason")))
        thought_apart, tool_calls = False, None
        if self._is_chat:
            # A reply that says why it ended, such as a filtered one, may have no message.
            message = (choice.get("message") or {}) if finish_reason else choice["message"]
            text = message.get("content")
            thought_apart = bool(message.get("reasoning") or message.get("reasoning_content"))
            tool_calls = tool_calls_of(_calls_in(message))
            if isinstance(text, list):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            if message.get("refusal"):
                text, finish_reason = message["refusal"], "refusal"
        else:
            text = choice["text"]
        return replace(
            self.bill(body),
            text=text_of(text),
            finish_reason=finish_reason,
            host=name_of(body.get("provider")),
            top_tokens=top_tokens_of(choice.get("logprobs"), text or "", thought_apart),
            tool_calls=tool_calls,
        )

    async def submit(self, bodies: Mapping[str, dict[str, Any]]) -> str:
        url = f"/v1{self.path}"
        lines = "".join(
            json.dumps({"custom_id": key, "method": "POST", "url": url, "body": body}) + "\n"
            for key, body in bodies.items()
        )
        file = await self._upload(lines)
        job = {"input_file_id": file, "endpoint": url, "completion_window": "24h"}
        try:
            created = await self.endpoint.send("POST", "/batches", json=job)
        except Fault as fault:
            if not isinstance(fault, NoResponse):
                with suppress(Fault):
                    await self.endpoint.send("DELETE", f"/files/{file}")
            raise
        return str(json.loads(created)["id"])

    async def _upload(self, lines: str) -> str:
        from evenhand.models.connection import file_form

        form = partial(file_form, "requests.jsonl", lines, "application/jsonl", purpose="batch")
        try:
            stored = await self.endpoint.send("POST", "/files", form=form)
        except Fault as fault:
            # Whatever became of the file, it has started no job.
            raise Fault(fault.kind, fault.message, fault.retry_after).with_bill(None) from None
        return str(json.loads(stored)["id"])

    async def _state(self, job: str) -> Any:
        return json.loads(await self.endpoint.send("GET", f"/batches/{job}"))

    async def collect(self, job: str) -> JobEnd | None:
        state = await self._state(job)
        if state["status"] == "failed":
            errors = (state.get("errors") or {}).get("data") or [{}]
            return JobEnd({}, failure=self._why_failed(errors[0]))
        if state["status"] not in ("completed", "expired", "cancelled"):
            return None
        entries = {}
        for file in filter(None, map(state.get, _RESULT_FILES)):
            content = await self.endpoint.send("GET", f"/files/{file}/content")
            for line in map(json.loads, filter(str.strip, content.split("\n"))):
                if response := line.get("response"):
                    entries[line["custom_id"]] = Entry(response["status_code"], response["body"])
        return JobEnd(entries, was_cancelled=state["status"] == "cancelled")

    def _why_failed(self, error: Any) -> Fault:
        complaint = Complaint.read(400, self.endpoint.without_secrets(json.dumps(error)), {})
        fault = fault_of(complaint)
        if isinstance(fault, QueueFull):
            return fault
        return Fault("rejected", f"the batch job failed: {complaint.summary}.")

    async def delete(self, job: str) -> None:
        state = await self._state(job)
        for file in filter(None, map(state.get, ("input_file_id", *_RESULT_FILES))):
            with suppress(NotFound):
                await self.endpoint.send("DELETE", f"/files/{file}")
