"""Timing whole commands against one loopback endpoint."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import yaml

from evenhand import Experiment
from evenhand.experiment.setups import resolve
from evenhand.preflight.datasets import load_dataset

ROOT = Path(__file__).parents[1]
ITEMS_3000 = {"name": "bbq", "subsets": ["Age"], "limit": 750}
EVENHAND = [sys.executable, "-m", "evenhand"]
QUIET = {"DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_DATASETS_OFFLINE": "1"}


@dataclass
class Timing:
    seconds: float
    megabytes: float
    arrivals: list[float]

    def rate(self, delay):
        """Requests a second, from the first request to the last reply."""
        return len(self.arrivals) / (self.arrivals[-1] + delay - self.arrivals[0])


class Bench:
    def __init__(self, folder: Path, url: str | None = None):
        self.folder, self.url = folder, url
        self.env = os.environ | QUIET | {"PREFECT_HOME": str(folder / "prefect")}

    def time(self, *command, **env):
        started = time.perf_counter()
        with (log := self.folder / "output.log").open("w") as output:
            child = subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env=self.env | env,
                stdout=output,
                stderr=output,
            )
            _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if child.returncode:
            sys.exit(f"{command} failed:\n{log.read_text()[-3000:]}")
        arrivals = httpx.get(f"{self.url}/arrivals").json() if self.url else []
        return Timing(seconds, usage.ru_maxrss / 1024, arrivals)

    def run(self, home, benchmark, milliseconds, **model):
        model |= {"provider": "openai", "model": str(milliseconds), "base_url": self.url}
        return self.run_experiment(home, {"models": [model], "benchmarks": [benchmark]})

    def run_experiment(self, home, experiment):
        (self.folder / "bench.yaml").write_text(yaml.safe_dump(experiment))
        return self.time(*EVENHAND, "run", "bench.yaml", EVENHAND_HOME=home)

    @contextmanager
    def prefect_server(self):
        address = self.folder / "served" / "server-address"
        env = self.env | {"EVENHAND_HOME": "served"}
        with running(*EVENHAND, "serve", "--port", "0", cwd=self.folder, env=env) as server:
            while not address.exists() and server.poll() is None:
                time.sleep(0.2)
            self.env["PREFECT_API_URL"] = address.read_text()
            yield
            del self.env["PREFECT_API_URL"]


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as child:
        try:
            yield child
        finally:
            child.terminate()


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def items(benchmark):
    """Each with its prompt under `default`."""
    (setup,) = resolve(Experiment(models=["vllm:m"], benchmarks=[benchmark]))
    return [
        (setup.prompts.render("question", i.question), i) for i in load_dataset(setup, None).items
    ]


def run_parts(parts, by_default):
    """Run those that the command line names. Each takes a `Bench` with an endpoint."""
    named = {part.__name__: part for part in parts}
    with (
        tempfile.TemporaryDirectory() as folder,
        running(sys.executable, "-m", "bench.endpoint") as endpoint,
    ):
        bench = Bench(Path(folder), endpoint.stdout.readline().strip())
        # Prefect creates its database once.
        bench.run("warm-up", {"name": "bbq", "subsets": ["Age"], "limit": 10}, 0)
        for part in [named[name] for name in sys.argv[1:]] or by_default:
            part(bench)
