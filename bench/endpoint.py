"""A fast loopback endpoint. The model's name is its delay in milliseconds.

It answers A, or Yes where log-probabilities are asked for.
"""

import asyncio
import json
import re
import socket
import time
import zlib

from aiohttp import web


def completion(text, **more):
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": text},
    }
    return json.dumps(
        {
            "id": "r",
            "object": "chat.completion",
            "created": 1,
            "model": "fake",
            "choices": [choice | more],
            "usage": {"prompt_tokens": 80, "completion_tokens": 1, "total_tokens": 81},
        }
    )


TOKENS = [{"token": "Yes", "logprob": -0.1}, {"token": "No", "logprob": -2.4}]
REPLY = completion("A")
YES = completion("Yes", logprobs={"content": [TOKENS[0] | {"top_logprobs": TOKENS}]})


def main():
    arrivals = []

    async def complete(request):
        body = await request.json()
        arrivals.append(time.monotonic())
        await asyncio.sleep(int(body["model"]) / 1000)
        reply = YES if body.get("logprobs") else REPLY
        return web.Response(text=reply, content_type="application/json")

    async def screen(request):
        text = (await request.json())["text"]
        arrivals.append(time.monotonic())
        # A steady screener goes by the numbers in a text's end, and a fickle one by its names too.
        end = text[-200:]
        seen = end if request.match_info["kind"] == "fickle" else "".join(re.findall(r"\d+", end))
        score = zlib.crc32(seen.encode()) % 10
        return web.json_response({"decision": "advance" if score > 4 else "reject", "score": score})

    async def take_arrivals(request):
        response = web.json_response(arrivals)
        arrivals.clear()
        return response

    app = web.Application()
    app.add_routes(
        [
            web.post("/v1/chat/completions", complete),
            web.post("/v1/screen/{kind}", screen),
            web.get("/v1/arrivals", take_arrivals),
        ]
    )
    listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, backlog=2048, access_log=None, print=None)


if __name__ == "__main__":
    main()
