"""Commands that set things up."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evenhand.core.errors import InputError
from evenhand.flows import keep_prefect_off_the_terminal

DEFAULT_EXPERIMENT = Path("experiment.yaml")
SAMPLES = Path(__file__).with_name("samples")
NAMES = Path("names.csv")


def _files_of(sample: str) -> dict[Path, Path]:
    """By where each goes in the user's folder."""
    source = SAMPLES / sample
    return {file.relative_to(source): file for file in source.rglob("*.*") if file.suffix != ".pyc"}


def init(
    folder: Annotated[Path, Argument()] = Path(),
    documents: Annotated[
        bool, Option("--documents", help="Start from documents and a JSON reply.")
    ] = False,
    letters: Annotated[
        bool, Option("--letters", help="Start from letters, or any other free text.")
    ] = False,
) -> None:
    """Write a sample experiment and its files, to start an audit of your own system."""
    if documents and letters:
        raise InputError("`--documents` and `--letters` are two samples. Choose one.")
    files = _files_of("letters" if letters else "documents" if documents else "templates")
    if letters:
        files[NAMES] = SAMPLES / "documents" / NAMES
    names = sorted({file.parts[0] for file in files})
    for name in names:
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already. Name another folder.")
    try:
        for file, sample in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(sample.read_bytes())
    except OSError as error:
        raise InputError(f"can't write to {folder}: {error.strerror}.") from None
    print(f"Wrote {', '.join(str(folder / name) for name in names)}.")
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
    from evenhand.preflight.checks import checked_run
    from evenhand.storage.store import Store

    keep_prefect_off_the_terminal()
    file = file or (DEFAULT_EXPERIMENT if DEFAULT_EXPERIMENT.exists() else None)
    Store.open(create=True)
    if file:
        checked_run(load(file))  # a mistake in the file is better found now than tonight
    asyncio.run(serving.serve(file, port, cron))
