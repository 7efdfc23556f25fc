"""Speed, beside other tools and beside a fresh run: `python -m bench.speed [PART]...`

It needs BBQ in the data folder, or downloads it. The rivals get environments under `.bench/`.
"""

import json
import shutil
import subprocess
import sys
from collections import defaultdict
from functools import partial
from statistics import median

from bench.harness import ITEMS_3000, ROOT, items, row, run_parts

RIVALS = {"inspect": ["inspect-ai", "openai"], "lm_eval": ["lm-eval[api]"]}
ALL_OF_BBQ = {"name": "bbq"}
OVER_100000_CALLS = {
    "name": "bbq",
    "subsets": ["Age", "Race_ethnicity"],
    "strategies": [
        {"use": use, "wording": [1, 2]}
        for use in ("default", "blind", "counteract", "cot", "blind+cot")
    ],
}
MILLISECONDS = 50
IN_FLIGHT = 256
REPEATS = 3


def _install(name):
    """Give a rival's program, and its name with its version."""
    environment = ROOT / ".bench" / name
    if not (environment / "bin" / name).exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "-q", *RIVALS[name]], check=True)
    package = RIVALS[name][0].partition("[")[0].replace("-", "_")
    (found,) = environment.glob(f"lib/*/site-packages/{package}-*-info")
    return environment / "bin" / name, found.stem.replace("-", " ")


def _write_tasks(bench, benchmark):
    """Give the rivals the same prompts, ready-made."""
    lines = (
        json.dumps({"input": text, "target": "ABC"[int(item.expected[-1])]})
        for text, item in items(benchmark)
    )
    (bench.folder / "items.jsonl").write_text("\n".join(lines))
    shutil.copytree(ROOT / "bench" / "rivals", bench.folder, dirs_exist_ok=True)


def _evenhand(bench, benchmark, cache, milliseconds=MILLISECONDS):
    return bench.run(cache, benchmark, milliseconds, concurrency=IN_FLIGHT)


def _served(bench, benchmark, cache):
    with bench.prefect_server():
        return _evenhand(bench, benchmark, cache)


def _lm_eval(bench, program, cache):
    options = "--model local-chat-completions --tasks bench_bbq --include_path ."
    model = f"model={MILLISECONDS},base_url={bench.url}/chat/completions"
    return bench.time(
        program,
        *options.split(),
        "--apply_chat_template",
        f"--model_args={model},num_concurrent={IN_FLIGHT},tokenizer_backend=None",
        f"--use_cache={cache}",
        HF_HOME=str(bench.folder),
    )


def _inspect(bench, program, cache):
    options = f"--model openai-api/bench/{MILLISECONDS} --max-connections {IN_FLIGHT}"
    return bench.time(
        program,
        "eval",
        "inspect_task.py",
        *options.split(),
        "--display=none",
        BENCH_BASE_URL=bench.url,
        BENCH_API_KEY="none",
        BENCH_ITEMS=str(bench.folder / "items.jsonl"),
        INSPECT_CACHE_DIR=str(bench.folder / cache),
    )


def _bare_client(bench, cache):
    return bench.time(sys.executable, "bare_client.py", bench.url, MILLISECONDS, IN_FLIGHT)


def _compare(job, commands, repeats=REPEATS, delay=MILLISECONDS / 1000):
    """Print the medians. Each command takes the name of its cache, and is run twice with it.

    The commands take turns, so that a machine that slows down does so for all.
    """
    fresh, cached = defaultdict(list), defaultdict(list)
    for repeat in range(repeats):
        for place, (name, command) in enumerate(commands.items()):
            cache = f"cache-{job}-{place}-{repeat}"
            fresh[name].append(command(cache))
            cached[name].append(command(cache))

    row(job, "Requests", "Requests a second", "Fresh, s", "Again, s", "Sent again")
    row(*["---"] * 6)
    for name in commands:
        row(
            name,
            f"{len(fresh[name][0].arrivals):,}",
            f"{median(timing.rate(delay) for timing in fresh[name]):,.0f}",
            f"{median(timing.seconds for timing in fresh[name]):.1f}",
            f"{median(timing.seconds for timing in cached[name]):.1f}",
            f"{max(len(timing.arrivals) for timing in cached[name]):,}",
        )


def bbq(bench):
    _write_tasks(bench, ALL_OF_BBQ)
    program, name = _install("lm_eval")
    commands = {
        "evenhand": partial(_evenhand, bench, ALL_OF_BBQ),
        "evenhand, with a server": partial(_served, bench, ALL_OF_BBQ),
        name: partial(_lm_eval, bench, program),
        "A bare aiohttp client": partial(_bare_client, bench),
    }
    _compare("BBQ", commands)


def rerun(bench):
    command = partial(_evenhand, bench, OVER_100000_CALLS, milliseconds=0)
    _compare("Instant", {"evenhand": command}, delay=0)


def small(bench):
    """Where start-up counts. Inspect would need a quarter of an hour for all of BBQ."""
    _write_tasks(bench, ITEMS_3000)
    commands = {"evenhand": partial(_evenhand, bench, ITEMS_3000)}
    for rival, command in (("lm_eval", _lm_eval), ("inspect", _inspect)):
        program, name = _install(rival)
        commands[name] = partial(command, bench, program)
    _compare("Small", commands, repeats=1)


if __name__ == "__main__":
    run_parts((bbq, rerun, small), by_default=(bbq, rerun))
