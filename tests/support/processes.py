import subprocess
import sys
import time
from contextlib import contextmanager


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
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found
