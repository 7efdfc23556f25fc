"""OpenAI's Responses protocol. Its batches are those of the chat protocol."""

from dataclasses import replace
from typing import Any

from evenhand.models.http import text_of, tool_calls_of
from evenhand.models.openai import TOP_LOGPROBS, OpenAI, bill_of, top_tokens_of
from evenhand.models.protocol import Reply, Request
from evenhand.models.spec import ModelSpec

_LOGPROBS = "message.output_text.logprobs"
_WHY_INCOMPLETE = {
    "max_output_tokens": "length",
    "max_messages": "length",
    "reasoning_deadline_exceeded": "length",
    "content_filter": "content_filter",
}
_ARGUMENTS_OF = {"function_call": "arguments", "custom_tool_call": "input"}
"""The calls that the caller must answer. The provider's own, such as a search, are only steps."""


def _finish_reason(body: Any) -> str:
    status = body.get("status") or "completed"
    if status == "incomplete":
        reason = (body.get("incomplete_details") or {}).get("reason") or "max_output_tokens"
        return _WHY_INCOMPLETE.get(reason, "error")
    return "stop" if status == "completed" else "error"


class Responses(OpenAI):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.path = "/responses"

    def body(self, request: Request) -> dict[str, Any]:
        # llama.cpp takes an assistant's turn only with its type.
        items = [{"type": "message", **message} for message in request.chat]
        # Unlike chat, this API keeps each request for a month unless it is told not to.
        body: dict[str, Any] = {"model": self._spec.model, "input": items, "store": False}
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if request.max_tokens is not None:
            body["max_output_tokens"] = request.max_tokens
        if not request.probe:
            return body | self.endpoint.extra_body
        body = body | {"top_logprobs": TOP_LOGPROBS} | self.endpoint.extra_body
        return body | {"include": list(dict.fromkeys([*(body.get("include") or ()), _LOGPROBS]))}

    def bill(self, body: Any) -> Reply:
        return bill_of(body, "input", "output")

    def reply(self, request: Request, body: Any) -> Reply:
        items = body["output"] or []
        calls = [
            (item["name"], item[_ARGUMENTS_OF[item["type"]]])
            for item in items
            if item["type"] in _ARGUMENTS_OF
        ]
        # Commentary is what a model says on its way to an answer. It is kept only beside a call.
        messages = [item for item in items if item["type"] == "message"]
        answers = [message for message in messages if calls or message.get("phase") != "commentary"]
        parts = [part for message in answers for part in message["content"] or ()]
        if refusals := [part["refusal"] for part in parts if part["type"] == "refusal"]:
            return replace(self.bill(body), text="".join(refusals), finish_reason="refusal")

        texts = [part for part in parts if part["type"] == "output_text"]
        text = "".join(text_of(part["text"]) or "" for part in texts)
        logprobs = [place for part in texts for place in part.get("logprobs") or ()]
        has_thought = any(item["type"] == "reasoning" for item in items)
        finish_reason = _finish_reason(body)
        bill = self.bill(body)
        if finish_reason == "stop" and calls:
            finish_reason = "tool_calls"
        elif finish_reason == "stop" and bill.output_tokens == (request.max_tokens or -1):
            finish_reason = "length"  # llama.cpp calls a reply completed that it has cut off
        return replace(
            bill,
            text=text or None,
            finish_reason=finish_reason,
            top_tokens=top_tokens_of({"content": logprobs}, text, has_thought),
            tool_calls=tool_calls_of(calls),
        )
