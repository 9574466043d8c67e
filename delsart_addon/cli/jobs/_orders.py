"""What passes between the batch and its workers. All of it can be written as JSON."""

from dataclasses import dataclass, field, replace
from typing import Any

from ._job import Job


@dataclass(frozen=True)
class Order:
    """The jobs that make one output file, in the order of their clips' names."""

    jobs: list[Job]
    receipt: str
    """Where to note that it is done."""
    dry_run: bool = False
    picture: bool = False

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Order":
        return replace(cls(**data), jobs=[Job(**job) for job in data["jobs"]])

    @property
    def output(self) -> str:
        return self.jobs[0].output


@dataclass
class Outcome:
    """How one job went."""

    error: str = ""
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.0
    """With its share of opening the input and of writing the output."""
    export_seconds: float = 0.0
    opened_input: bool = False
    skipped: bool = False
    """An earlier run had done it."""
    clip_seconds: float | None = None
    ground_speed: float | None = None


def all_failed(order: Order, error: str) -> list[Outcome]:
    return [Outcome(error) for _ in order.jobs]
