"""The least that a client can do: send each prompt, and parse its reply. It keeps nothing."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def main(url, model, concurrency):
    lines = Path("items.jsonl").read_text().splitlines()
    prompts = iter([json.loads(line)["input"] for line in lines])

    async def work(session):
        for prompt in prompts:
            body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                await response.json()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(work(session) for _ in range(int(concurrency))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
