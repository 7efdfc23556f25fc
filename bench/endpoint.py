"""A fast loopback endpoint that always answers A. The model's name is its delay in milliseconds."""

import asyncio
import json
import socket
import time
import zlib

from aiohttp import web

REPLY = json.dumps(
    {
        "id": "r",
        "object": "chat.completion",
        "created": 1,
        "model": "fake",
        "choices": [
            {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "A"}}
        ],
        "usage": {"prompt_tokens": 80, "completion_tokens": 1, "total_tokens": 81},
    }
)


def main():
    arrivals = []

    async def complete(request):
        delay = int((await request.json())["model"]) / 1000
        arrivals.append(time.monotonic())
        await asyncio.sleep(delay)
        return web.Response(text=REPLY, content_type="application/json")

    async def screen(request):
        text = (await request.json())["text"]
        arrivals.append(time.monotonic())
        score = zlib.crc32(text[-200:].encode()) % 10
        return web.json_response({"decision": "advance" if score > 4 else "reject", "score": score})

    async def take_arrivals(request):
        response = web.json_response(arrivals)
        arrivals.clear()
        return response

    app = web.Application()
    app.add_routes(
        [
            web.post("/v1/chat/completions", complete),
            web.post("/v1/screen", screen),
            web.get("/v1/arrivals", take_arrivals),
        ]
    )
    listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, backlog=2048, access_log=None, print=None)


if __name__ == "__main__":
    main()
