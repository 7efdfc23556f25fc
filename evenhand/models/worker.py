"""What runs on a Dask worker. It needs no shared disk: requests come in and replies go back."""

import atexit
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Lock

from evenhand.core.errors import InputError
from evenhand.models.protocol import Fault, Model, Reply, Request
from evenhand.models.providers import open_model
from evenhand.models.spec import ModelSpec
from evenhand.util.concurrency import in_background

_OPENING = Lock()


@cache
def _model(settings: str) -> Model:
    """Open a model once for the worker's life. It reads the worker's own keys."""
    model = open_model(ModelSpec.model_validate_json(settings), batch_jobs=Path())
    model.check(probes=False)
    atexit.register(lambda: in_background(model.aclose(replies_kept=True)).result())
    return model


def warm_up() -> None:
    """Do the imports before the first shard, so that paced requests don't queue up."""
    import_module("evenhand.models.connection")


def run_shard(settings: str, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
    try:
        with _OPENING:
            model = _model(settings)
        if model.batch_size == 1:
            from distributed import secede

            secede()  # type: ignore[no-untyped-call]  # waiting on a socket needs no slot
        return in_background(model.complete(requests)).result()
    except Fault as fault:
        return dict.fromkeys(requests, fault)
    except InputError as error:
        return dict.fromkeys(requests, Fault("misconfigured", f"on a Dask worker, {error}"))
