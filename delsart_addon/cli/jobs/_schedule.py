"""From rows to orders: which jobs are sound, which share an output, and which belong to a shard."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from ...common import DelsartError, check_output
from ._job import Job, make_job
from ._job_file import Row, read_rows
from ._orders import Order


@dataclass(frozen=True)
class Schedule:
    orders: list[Order]
    """Those on one character follow each other."""
    refused: list[Row]

    def shard(self, number: int, count: int) -> "Schedule":
        """A run of neighbouring orders, so that a shard opens few inputs. The first also takes the refused rows."""
        start, end = (-(-len(self.orders) * edge // count) for edge in (number - 1, number))
        return Schedule(self.orders[start:end], self.refused if number == 1 else [])


def make_schedule(job_file: Path, output_folder: Path) -> Schedule:
    sound, refused = [], []
    for row in read_rows(job_file):
        try:
            if row.fault:
                raise DelsartError(row.fault)
            sound.append((row, make_job(row.line, row.cells, job_file.parent, output_folder)))
        except DelsartError as error:
            refused.append(Row(row.line, row.cells, str(error)))
    inputs = {_identity(path) for path in {job.input for _, job in sound}}
    outputs: dict[str, dict[str, Job]] = {}
    for row, job in sound:
        try:
            _add(job, outputs, inputs)
        except DelsartError as error:
            refused.append(Row(row.line, row.cells, str(error)))
    orders = [_order([clips[name] for name in sorted(clips)], output_folder) for clips in outputs.values()]
    return Schedule(sorted(orders, key=lambda order: (order.jobs[0].character, order.output)), refused)


def _identity(path: str) -> str:
    """Names that differ only in letter case are one file on Windows and macOS."""
    return os.path.realpath(path).casefold()


def _add(job: Job, outputs: dict[str, dict[str, Job]], inputs: set[str]) -> None:
    path, identity = Path(job.output), _identity(job.output)
    check_output(path)
    if identity in inputs:
        raise DelsartError(f"{path.name} is an input of this batch, and would be overwritten. Choose another output.")
    clips = outputs.setdefault(identity, {})
    first = next(iter(clips.values()), job)
    clash = f"{path.name} is also the output of line {clips.get(job.clip, first).line}"
    if first.output != job.output:
        raise DelsartError(f"{clash}, spelt another way. Make the two names the same, or quite different.")
    if first.character != job.character:
        raise DelsartError(
            f"{clash}, with another input, armature or rig. Give each its own output, such as {{input}}.glb."
        )
    if job.clip in clips:
        raise DelsartError(f"{clash}, with the same clip name, {job.clip!r}. Give each its own `clip` or `output`.")
    if clips and path.suffix.lower() == ".bvh":
        raise DelsartError(f"{clash}, and a BVH file holds one clip. Give each its own output, such as {{clip}}.bvh.")
    clips[job.clip] = job


def _order(jobs: list[Job], output_folder: Path) -> Order:
    name = hashlib.sha256(Path(jobs[0].output).relative_to(output_folder).as_posix().encode()).hexdigest()[:24]
    return Order(jobs, str(output_folder / ".delsart" / f"{name}.json"))
