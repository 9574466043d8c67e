"""A Blender process that takes orders, so that a crash costs one job and not the batch. This side needs no bpy."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO

from ..jobs import Order, Outcome, all_failed

MARK = b"delsart-worker:"
"""Starts each message, which sets it apart from whatever Blender prints."""

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")


class _Crash(Exception):
    def __init__(self, job: int | None, reason: str) -> None:
        super().__init__(f"Blender crashed ({reason}). Open the input in Blender to see whether it is damaged.")
        self.job = job


class Worker:
    """It starts with its first order, and again after a crash."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._stopped = False

    def do(self, order: Order) -> list[Outcome]:
        if self._stopped or not order.jobs:
            return all_failed(order, "The batch was stopped.")
        try:
            return self._attempt(order)
        except _Crash as crash:
            if crash.job is None:
                return all_failed(order, str(crash))
            others = self.do(replace(order, jobs=order.jobs[: crash.job] + order.jobs[crash.job + 1 :]))
            return [*others[: crash.job], Outcome(str(crash)), *others[crash.job :]]

    def stop(self) -> None:
        """Any thread may call this."""
        self._stopped = True
        if running := self._running:
            running[0].kill()
            running[0].wait()

    def _attempt(self, order: Order) -> list[Outcome]:
        if self._running is None or self._running[0].poll() is not None:
            self._running = _start()
        (process, log), job = self._running, None
        with suppress(OSError):  # If it has died, the end of its output says so.
            process.stdin.write(json.dumps(asdict(order)).encode() + b"\n")
            process.stdin.flush()
        for line in process.stdout or ():
            if MARK in line and line.endswith(b"\n"):
                message = json.loads(line.partition(MARK)[2])
                if "outcomes" in message:
                    return [Outcome(**each) for each in message["outcomes"]]
                job = message["job"]
        status = process.wait()
        log.seek(max(log.seek(0, os.SEEK_END) - 300, 0))
        last_words = log.read().decode(errors="replace").strip().splitlines()[-1:]
        raise _Crash(job, ": ".join([f"signal {-status}" if status < 0 else f"exit status {status}", *last_words]))


def _start() -> tuple[subprocess.Popen[bytes], IO[bytes]]:
    script = str(Path(__file__).with_name("_boot.py"))
    blender = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""  # The bpy module has none.
    command = [blender, "--background", "--factory-startup", "--python"] if blender else [sys.executable, "-P"]
    log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process.
    pipe, environment = subprocess.PIPE, os.environ | _ONE_THREAD
    # In a session of its own it does not get the terminal's Ctrl+C, which would look like a crash.
    return subprocess.Popen(
        [*command, script], stdin=pipe, stdout=pipe, stderr=log, env=environment, start_new_session=True
    ), log
