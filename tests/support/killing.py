"""Killing a command with -9 at seeded moments, each time on its own copy of a workspace.

It runs as a program, since it forks, which a process with DuckDB's threads must not.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

WATCHED = ("maintenance.py", "forgetting.py", "repair.py", "rewriting.py", "html.py")


def killed_copies(home, count, *command):
    """Give the copies. About half are killed before the swap, and the others in it or after it."""
    program = [sys.executable, "-m", __name__, str(home), str(count), *command]
    subprocess.run(program, check=True, stdout=subprocess.DEVNULL, cwd=Path(__file__).parents[2])
    return sorted(home.parent.glob("killed-*"))


def _run(copy, command, last_step):
    """Run the command in a child, and give how it ended. It leaves the lines that it ran."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    steps = []

    def trace(frame, event, argument):
        if not frame.f_code.co_filename.endswith(WATCHED):
            return None
        if len(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)
        steps.append((frame.f_code.co_name, frame.f_lineno))
        return trace

    os.environ["EVENHAND_HOME"], sys.argv = str(copy), ["evenhand", *command]
    sys.settrace(trace)
    with suppress(SystemExit):
        import_module("evenhand.cli").main()
    sys.settrace(None)
    (copy / "steps.json").write_text(json.dumps(steps))
    os._exit(0)


def main(home, count, *command):
    for module in (
        "cli",
        "storage.forgetting",
        "storage.repair",
        "reports.html",
    ):
        import_module(f"evenhand.{module}")
    home, half = Path(home), int(count) // 2
    whole = shutil.copytree(home, home.with_name("whole"))
    assert _run(whole, command, last_step=None) == 0
    steps = list(map(tuple, json.loads((whole / "steps.json").read_text())))
    # One moment for each line, or the loops would get nearly all the kills.
    chance = random.Random(0)
    shuffled = chance.sample(range(len(steps)), len(steps))
    moments = sorted({steps[moment]: moment for moment in shuffled}.values())
    swap = next(moment for moment, (function, _) in enumerate(steps) if function == "swap_in")
    before, after = [m for m in moments if m < swap], [m for m in moments if m >= swap]
    for side in (before, after):
        for moment in chance.sample(side, min(half, len(side))):
            copy = shutil.copytree(home, home.with_name(f"killed-{moment}"))
            assert _run(copy, command, moment) == -signal.SIGKILL


if __name__ == "__main__":
    main(*sys.argv[1:])
