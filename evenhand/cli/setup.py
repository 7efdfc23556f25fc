"""Commands that set things up."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evenhand.errors import InputError

DEFAULT_EXPERIMENT = Path("experiment.yaml")


def init(folder: Annotated[Path, Argument()] = Path()) -> None:
    """Write an experiment file and sample scenarios, to start an audit of your own decisions."""
    samples = {folder / file.name: file for file in (files("evenhand.cli") / "sample").iterdir()}
    for target in samples:
        if target.exists():
            raise InputError(f"{target} exists already. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for target, sample in samples.items():
            target.write_bytes(sample.read_bytes())
    except OSError as error:
        raise InputError(f"can't write to {folder}: {error.strerror}.") from None
    print(f"Wrote {' and '.join(sorted(map(str, samples)))}.")
    print(f"Next: evenhand run {folder / DEFAULT_EXPERIMENT}")


def serve(
    file: Annotated[
        Path | None,
        Argument(metavar="[EXPERIMENT.yaml]", help="To run nightly. By default ./experiment.yaml."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535)] = 4200,
    cron: Annotated[str, Option(help="When the nightly run starts, in UTC.")] = "0 2 * * *",
) -> None:
    """Serve Prefect's UI on this machine, with nightly, ad-hoc and rerun deployments."""
    import asyncio

    from evenhand.experiment.loading import load
    from evenhand.flows.server import serving
    from evenhand.runs.run import Run
    from evenhand.storage.store import Store

    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    file = file or (DEFAULT_EXPERIMENT if DEFAULT_EXPERIMENT.exists() else None)
    Store.open(create=True)
    if file:
        Run(load(file))  # a mistake in the file is better found now than tonight
    asyncio.run(serving.serve(file, port, cron))
