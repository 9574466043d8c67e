"""Sharing orders out to a Dask cluster whose workers have the wheel installed and see the same files.

Each Dask thread drives a Blender process of its own, as bpy cannot be shared between threads and may crash.
"""

import secrets
import sys
import threading
from collections.abc import Callable, Generator
from dataclasses import asdict
from typing import Any

from ...common import DelsartError, version
from ..jobs import Order, Outcome, all_failed
from ._process import Worker

_CONNECT_SECONDS = 10
_workers: dict[tuple[str, int], Worker] = {}


def run_on_cluster(orders: list[Order], address: str) -> Generator[tuple[Order, list[Outcome]], None, None]:
    """Each order with its outcomes, as it finishes."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise DelsartError(f"--scheduler needs Dask: {sys.executable} -m pip install distributed") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DelsartError(f"No Dask scheduler answers at {address}. Check the address, as tcp://HOST:8786.") from error
    batch = secrets.token_hex(8)
    with client:
        if not client.nthreads():
            print(f"Waiting for a Dask worker to join {address}.", flush=True)
        # Falling priorities keep the whole cluster on one input at a time, so that no worker opens one twice.
        futures = {
            client.submit(_remote("work"), batch, version(), asdict(order), pure=False, priority=-place): order
            for place, order in enumerate(orders)
        }
        try:
            for future in as_completed(futures, loop=client.loop):
                order = futures.pop(future)
                yield order, _outcomes(future, order)
        finally:
            if client.status == "running":
                client.cancel(list(futures))
                client.run(_remote("finish"), batch, on_error="ignore")


def _outcomes(future: Any, order: Order) -> list[Outcome]:
    try:
        return [Outcome(**each) for each in future.result()]
    except ImportError:
        return all_failed(order, "A Dask worker lacks DelsArt. Install its wheel on every worker.")
    except Exception as error:
        return all_failed(order, f"The Dask cluster could not run the job: {error or type(error).__name__}")


def _remote(name: str) -> Callable[..., Any]:
    """A function of this module as the wheel names it. Inside Blender the package has another name."""

    def delsart(*arguments: object) -> object:
        from importlib import import_module

        return getattr(import_module("delsart_addon.cli.dispatch._cluster"), name)(*arguments)

    return delsart


def work(batch: str, wanted_version: str, data: dict[str, Any]) -> list[dict[str, Any]]:
    if wanted_version != version():
        raise DelsartError(f"A worker has DelsArt {version()}, not {wanted_version}. Install the same on all.")
    worker = _workers.setdefault((batch, threading.get_ident()), Worker())
    return [asdict(outcome) for outcome in worker.do(Order.from_json(data))]


def finish(batch: str) -> None:
    for key in list(_workers):
        if key[0] == batch:
            _workers.pop(key).stop()
