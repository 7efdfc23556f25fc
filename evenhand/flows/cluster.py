"""Sending calls to Dask workers. Limits, retries, the budget and the store stay in this process."""

import asyncio
import logging
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import resource_tracker
from typing import Any

from evenhand.core.errors import InputError
from evenhand.experiment.schema import Dask
from evenhand.models import worker
from evenhand.models.protocol import Fault, Model, Reply, Request
from evenhand.models.spec import ModelSpec

LOCAL_MODEL_SHARD = 16
CONNECT_SECONDS = 15
WAIT_FOR_WORKERS_SECONDS = 60
DASK_CONFIG = {
    "logging.distributed": "critical",
    # The profiler calls `sys._current_frames`, which can deadlock a worker on early Python 3.11.
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """Keep Ctrl-C from the local workers started here, which must finish the calls under way."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it would undo the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Cluster:
    """Connects at the first call, so a run with every reply stored starts no worker."""

    def __init__(self, settings: Dask) -> None:
        if not find_spec("prefect_dask"):
            raise InputError(
                "`dask` needs its extra. In evenhand's folder, run: pip install '.[dask]'"
            )
        # Now, and not in the thread that connects: Prefect may then be importing itself.
        import_module("prefect_dask.task_runners")
        self._settings = settings
        self._stack = ExitStack()
        self._connecting: asyncio.Future[Any] | None = None

    def place(self, spec: ModelSpec, model: Model) -> Model:
        # A batch job runs at the provider, so there is nothing to spread.
        return model if spec.batch else _Remote(self, spec, model)

    def _connect(self) -> Any:
        import dask
        from prefect_dask.task_runners import DaskTaskRunner

        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        local = {
            "n_workers": self._settings.workers,
            "threads_per_worker": 1,
            "memory_limit": 0,
            "host": "127.0.0.1",
            "dashboard_address": "127.0.0.1:0",
            "silence_logs": logging.CRITICAL,
        }
        runner = DaskTaskRunner(
            address=self._settings.address,
            cluster_kwargs=None if self._settings.address else local,
            client_kwargs={"timeout": CONNECT_SECONDS},
        )
        try:
            with dask.config.set(DASK_CONFIG), _children_deaf_to_ctrl_c():
                client: Any = self._stack.enter_context(runner).client
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
            client.run(worker.warm_up)
        except Exception as error:
            raise Fault(
                "misconfigured",
                f"can't use the Dask cluster ({error}). Check `dask`, that the scheduler has "
                "workers, and that each has this version of evenhand.",
            ) from None
        return client

    async def client(self) -> Any:
        if self._connecting is None:
            self._connecting = asyncio.ensure_future(asyncio.to_thread(self._connect))
        return await asyncio.shield(self._connecting)

    async def submit(
        self, settings: str, requests: Mapping[str, Request]
    ) -> Mapping[str, Reply | Fault]:
        client = await self.client()
        loop = asyncio.get_running_loop()
        done = asyncio.Event()
        try:
            shard = client.submit(worker.run_shard, settings, requests, pure=False)
            shard.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
            await done.wait()
            results: Mapping[str, Reply | Fault] = await asyncio.to_thread(shard.result)
        except Exception as error:
            raise Fault("transient", f"Dask lost the shard ({type(error).__name__}).") from None
        return results

    def close(self) -> None:
        self._stack.close()


class _Remote:
    def __init__(self, cluster: Cluster, spec: ModelSpec, model: Model) -> None:
        self._cluster = cluster
        self._settings = spec.model_dump_json()
        self.check = model.check
        self.identity = model.identity
        # Small shards bound what a killed worker costs: an HTTP call is a shard of its own.
        self.batch_size = min(model.batch_size, LOCAL_MODEL_SHARD)
        self.concurrency = model.concurrency if model.batch_size == 1 else spec.concurrency

    async def start(self) -> None:
        await self._cluster.client()

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        return await self._cluster.submit(self._settings, requests)

    async def aclose(self, *, replies_kept: bool) -> None:
        await asyncio.to_thread(self._cluster.close)
