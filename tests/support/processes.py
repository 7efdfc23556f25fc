import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

# `httpx.get` loads all certificates for each request, which a test that polls can't afford.
LOOPBACK = httpx.Client(
    timeout=60, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0)
)


def start(*arguments, **options):
    """The command in a process of its own."""
    command = [sys.executable, "-m", "evenhand", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes | options)


@contextmanager
def process(*command, **options):
    child = subprocess.Popen([sys.executable, "-m", *map(str, command)], **options)
    try:
        yield child
    finally:
        child.terminate()
        child.communicate()


def wait_until(condition, seconds=180):
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
        pause = min(1.2 * pause, 0.3)  # a server that is asked all the time gets nothing done
    return found
