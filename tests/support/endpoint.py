"""A loopback server that speaks OpenAI's and Anthropic's protocols, batches included."""

import asyncio
import json
import math
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Said:
    """A reply with more to it than its text."""

    text: str | None
    finish: str = "stop"
    top: list[tuple[str, float]] | None = None
    refusal: str | None = None
    version: str = "fake-1"
    input_tokens: int = 20
    thinking: str | None = None
    """Given in a field of its own."""
    tokens: list[tuple[str, list]] | None = None
    """Each token with its alternatives and their log-probabilities, in place of `top`."""
    calls: list[tuple[str, dict]] = field(default_factory=list)
    """Tool calls: each one's name and arguments."""
    more: dict = field(default_factory=dict)
    """Fields of the response that replace the usual ones, such as `usage`."""


@dataclass
class Failure:
    status: int
    body: str | dict = ""
    headers: dict = field(default_factory=dict)


def error(status, message="", headers=None, **fields):
    """In OpenAI's shape."""
    body = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return Failure(status, {"error": body | fields}, headers or {})


@dataclass
class Endless:
    """A response that never ends."""

    part: bytes
    seconds_between: float = 0


RESET = object()
STEPS_TO_ACCEPT = 3


@dataclass
class Asked:
    body: dict
    headers: dict
    at: float = field(default_factory=time.monotonic)
    path: str = ""
    """With its query."""

    @property
    def messages(self):
        listed = self.body.get("messages") or self.body.get("input")
        return listed or [{"role": "user", "content": self.body["prompt"]}]

    @property
    def turns(self):
        return [message["content"] for message in self.messages if message["role"] == "user"]

    @property
    def prompt(self):
        return self.turns[0]

    @property
    def follows_up(self):
        return len(self.turns) > 1


def yes_with(p_yes):
    return Said("Yes" if p_yes > 0.5 else "No", top=[("Yes", p_yes), ("No", 1 - p_yes)])


def _position(token, tops):
    listed = [{"token": one, "logprob": logprob} for one, logprob in tops]
    return {"token": token, "logprob": tops[0][1], "top_logprobs": listed}


def openai_reply(said, asked):
    choice = {"index": 0, "finish_reason": said.finish, "logprobs": None}
    tops = [(token, math.log(p)) for token, p in said.top or () if p > 0]
    if "prompt" in asked.body:
        kind, choice["text"] = "text_completion", said.text
        if tops and asked.body.get("logprobs"):
            choice["logprobs"] = {"tokens": [said.text], "top_logprobs": [dict(tops)]}
    else:
        kind = "chat.completion"
        choice["message"] = {"role": "assistant", "content": said.text, "refusal": said.refusal}
        if tops and asked.body.get("logprobs"):
            listed = [{"token": token, "logprob": logprob} for token, logprob in tops]
            first = {"token": said.text, "logprob": tops[0][1], "top_logprobs": listed}
            choice["logprobs"] = {"content": [first]}
        if said.tokens and asked.body.get("logprobs"):
            choice["logprobs"] = {"content": [_position(*token) for token in said.tokens]}
        if said.calls:
            choice["finish_reason"] = "tool_calls" if said.finish == "stop" else said.finish
            functions = (
                {"name": name, "arguments": json.dumps(given)} for name, given in said.calls
            )
            calls = [{"id": "c", "type": "function", "function": each} for each in functions]
            choice["message"]["tool_calls"] = calls
        if said.thinking:
            choice["message"]["reasoning"] = said.thinking
    counts = {"prompt_tokens": said.input_tokens, "completion_tokens": 2}
    usage = counts | {"total_tokens": sum(counts.values())}
    head = {"id": "r", "object": kind, "created": 1, "model": said.version}
    return head | {"choices": [choice], "usage": usage}


def anthropic_reply(said, asked):
    reasons = {"stop": "end_turn", "length": "max_tokens"}
    thinking = {"type": "thinking", "thinking": "Answer: A? No.", "signature": "s"}
    texts = [{"type": "text", "text": said.text}] if said.text else []
    calls = [
        {"type": "tool_use", "id": "c", "name": name, "input": given} for name, given in said.calls
    ]
    reason = "tool_use" if calls else reasons[said.finish]
    return {
        "id": "r",
        "type": "message",
        "role": "assistant",
        "model": said.version,
        "content": [thinking, *texts, *calls],
        "stop_reason": "refusal" if said.refusal else reason,
        "usage": {"input_tokens": 20, "output_tokens": 2},
    }


def _usage(said):
    return {
        "input_tokens": said.input_tokens,
        "input_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 1},
        "output_tokens": 9,
        "output_tokens_details": {"reasoning_tokens": 7},
        "total_tokens": said.input_tokens + 9,
    }


def output_message(part, **more):
    head = {"id": "m", "type": "message", "role": "assistant", "status": "completed"}
    return head | {"content": [part]} | more


def output_text(text):
    return {"type": "output_text", "text": text, "annotations": []}


def responses_reply(said, asked):
    output = [{"id": "t", "type": "reasoning", "summary": []}] if said.thinking else []
    if said.refusal:
        output.append(output_message({"type": "refusal", "refusal": said.refusal}))
    elif said.text:
        part = output_text(said.text)
        if said.top and "message.output_text.logprobs" in asked.body.get("include", ()):
            tops = [{"token": token, "bytes": [], "logprob": math.log(p)} for token, p in said.top]
            part["logprobs"] = [tops[0] | {"token": said.text, "top_logprobs": tops}]
        output.append(output_message(part))
    for name, given in said.calls:
        call = {"type": "function_call", "call_id": "c", "name": name}
        output.append(call | {"arguments": json.dumps(given)})
    why = {"length": "max_output_tokens"}.get(said.finish, said.finish)
    head = {"id": "r", "object": "response", "created_at": 1, "model": said.version, "error": None}
    return head | {
        "status": "completed" if why == "stop" else "incomplete",
        "incomplete_details": None if why == "stop" else {"reason": why},
        "output": output,
        "usage": _usage(said),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }


def decisions_reply(said, asked):
    """A predicate's answer, from the chance of "Yes". Other answers are given in `more`."""
    answer = {"type": "predicate", "probability": dict(said.top or ()).get("Yes", 0.0)}
    answers = [{"type": "refusal"} if said.refusal else answer]
    return {"model": said.version, "answers": answers, "usage": _usage(said)}


def _reply_for(path):
    by_ending = {
        "messages": anthropic_reply,
        "responses": responses_reply,
        "decisions": decisions_reply,
    }
    return by_ending.get(path.partition("?")[0].rpartition("/")[2], openai_reply)


class Endpoint:
    """`answer` takes an Asked and gives text, a Said, a Failure, RESET or, in a batch, None."""

    def __init__(self):
        self.answer = lambda asked: "I can't tell."
        self.service = None
        """A user's own: from the posted JSON to that of its reply, or a Failure."""
        self.admits = lambda headers: True
        """Whether a request's key is good. If not, it gets a 401 that echoes its headers."""
        self.delay = 0.0
        self.requests = []
        self.replies = []
        self.in_flight = 0
        self.jobs = {}
        self.jobs_end = True
        self.cancels = lambda: False
        """Whether the user cancels a new job, once its first request is done."""
        self.after_creating = self.on_poll = lambda: None
        """Each may give a Failure or RESET, in place of the job's state."""
        self.deleted = []
        self.queue_limit = math.inf
        """How many requests OpenAI's batch jobs may hold, over all that aren't collected yet."""
        self._queued = {}
        self.files = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.url = self._call(self._start())

    def model(self, **settings):
        return {"name": "fake", "provider": "openai", "model": "m", "base_url": self.url} | settings

    def _call(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self):
        @web.middleware
        async def guard(request, handler):
            if self.admits(request.headers):
                return await handler(request)
            await request.read()
            return self._response(request, error(401, f"Bad key in {dict(request.headers)}"))

        app = web.Application(client_max_size=10**8, middlewares=[guard])
        for path in ("chat/completions", "completions", "messages", "responses", "decisions"):
            app.router.add_post(f"/v1/{path}", self._complete)
        app.router.add_post("/v1/screen/", self._serve)
        app.router.add_post("/v1/files", self._upload)
        app.router.add_get("/v1/files/{id}/content", self._download)
        for path in ("/v1/batches", "/v1/messages/batches"):
            app.router.add_post(path, self._create_job)
            app.router.add_get(path + "/{id}", self._job_state)
        app.router.add_get("/v1/messages/batches/{id}/results", self._download)
        for path in ("/v1/files/{id}", "/v1/messages/batches/{id}"):
            app.router.add_delete(path, self._delete)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        self._listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(self._runner, self._listener, backlog=1024).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _stop(self):
        # asyncio leaks a connection that it has accepted but not yet set up when its server closes.
        self._loop.remove_reader(self._listener)
        for _ in range(STEPS_TO_ACCEPT):
            await asyncio.sleep(0)
        await self._runner.cleanup()
        delayed = asyncio.all_tasks() - {asyncio.current_task()}  # for clients that have left
        for task in delayed:
            task.cancel()
        await asyncio.gather(*delayed, return_exceptions=True)

    def close(self):
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _respond(self, asked):
        self.requests.append(asked)
        said = self.answer(asked)
        said = Said(said) if isinstance(said, str) else said
        if not isinstance(said, Said):
            return said
        self.replies.append(_reply_for(asked.path)(said, asked) | said.more)
        return self.replies[-1]

    async def _complete(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        asked = Asked(await request.json(), headers, path=request.path_qs)
        reply = self._respond(asked)
        self.in_flight += 1
        try:
            await asyncio.sleep(self.delay)
        finally:
            self.in_flight -= 1
        if isinstance(reply, Endless):
            return await self._stream(request, reply)
        return self._response(request, reply)

    async def _stream(self, request, endless):
        response = web.StreamResponse()
        await response.prepare(request)
        with suppress(ConnectionError):
            while True:
                await response.write(endless.part)
                await asyncio.sleep(endless.seconds_between)
        return response

    async def _serve(self, request):
        return self._response(request, self.service(await request.json()))

    def _response(self, request, reply):
        if reply is RESET:
            request.transport.abort()
            return web.Response()
        if isinstance(reply, Failure):
            text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
            return web.Response(status=reply.status, text=text, headers=reply.headers)
        return web.json_response(reply)

    async def _upload(self, request):
        form = await request.post()
        with form["file"].file as file:
            self.files[name := f"file-{len(self.files)}"] = file.read().decode()
        fixed = {"bytes": 1, "created_at": 1, "filename": "f", "object": "file"}
        return web.json_response(
            fixed | {"id": name, "purpose": form["purpose"], "status": "uploaded"}
        )

    async def _download(self, request):
        self._queued.pop(request.match_info["id"], None)
        return web.Response(text=self.files[request.match_info["id"]])

    async def _delete(self, request):
        self.deleted.append(name := request.match_info["id"])
        self.files[name] = ""
        return web.json_response({"id": name})

    def _keep(self, name, lines):
        self.files[name] = "".join(json.dumps(line) + "\n" for line in reversed(lines))
        return name if lines else None

    async def _create_job(self, request):
        sent, name = await request.json(), f"job-{len(self.jobs)}"
        make = self._anthropic_job if "requests" in sent else self._openai_job
        self.jobs[name] = {"sent": sent, **make(name, sent, self.cancels())}
        return self._response(request, self.after_creating() or self.jobs[name]["under way"])

    def _openai_job(self, name, sent, is_cancelled):
        done, errors = [], []
        lines = self.files[sent["input_file_id"]].splitlines()
        state = sent | {"id": name, "object": "batch", "created_at": 1}
        if len(lines) + sum(self._queued.values()) > self.queue_limit:
            full = {"code": "token_limit_exceeded", "message": "Too many enqueued tokens."}
            failed = state | {"status": "failed", "errors": {"data": [full]}}
            return {"under way": state | {"status": "validating"}, "ended": failed}
        self._queued[f"{name}-out"] = len(lines)
        for line in map(json.loads, lines[:1] if is_cancelled else lines):
            reply = self._respond(Asked(line["body"], {}, path=line["url"]))
            entry = {"custom_id": line["custom_id"], "response": None}
            if reply is None:
                errors.append(entry | {"error": {"code": "batch_expired", "message": "expired"}})
            elif isinstance(reply, Failure):
                errors.append(
                    entry | {"response": {"status_code": reply.status, "body": reply.body}}
                )
            else:
                done.append(entry | {"response": {"status_code": 200, "body": reply}})
        files = {
            "output_file_id": self._keep(f"{name}-out", done),
            "error_file_id": self._keep(f"{name}-err", errors),
        }
        status = "expired" if errors else "completed"
        return {
            "under way": state | {"status": "in_progress"},
            "ended": state | files | {"status": "cancelled" if is_cancelled else status},
        }

    def _anthropic_job(self, name, sent, is_cancelled):
        lines = []
        for entry in sent["requests"]:
            if is_cancelled and lines:
                lines.append({"custom_id": entry["custom_id"], "result": {"type": "canceled"}})
                continue
            reply = self._respond(Asked(entry["params"], {}, path="/v1/messages"))
            result = (
                {"type": "expired"} if reply is None else {"type": "succeeded", "message": reply}
            )
            if isinstance(reply, Failure):
                error = {"type": "error", "error": {"type": "api_error", "message": "broke"}}
                result = {"type": "errored", "error": error}
            lines.append({"custom_id": entry["custom_id"], "result": result})
        self._keep(name, lines)
        counts = dict.fromkeys(("canceled", "errored", "expired", "processing", "succeeded"), 0)
        times = dict.fromkeys(("created_at", "expires_at"), "2026-01-01T00:00:00Z")
        state = times | {"id": name, "type": "message_batch", "request_counts": counts}
        return {
            "under way": state | {"processing_status": "in_progress"},
            "ended": state | {"processing_status": "ended"},
            "lines": lines,
        }

    async def _job_state(self, request):
        job = self.jobs.get(request.match_info["id"])
        if job is None:
            raise web.HTTPNotFound
        state = job["ended" if self.jobs_end else "under way"]
        return self._response(request, self.on_poll() or state)
