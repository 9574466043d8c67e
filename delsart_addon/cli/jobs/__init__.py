"""A batch's jobs: reading and scheduling them, and keeping track of what is done. Nothing here imports bpy."""

from ._guard import CELL
from ._job import Job
from ._orders import Order, Outcome, all_failed
from ._receipts import Digests, digests_beside, earlier_outcomes, fingerprint, picture_path, write_receipt
from ._report import Report
from ._schedule import Schedule, make_schedule

__all__ = [
    "CELL",
    "Digests",
    "Job",
    "Order",
    "Outcome",
    "Report",
    "Schedule",
    "all_failed",
    "digests_beside",
    "earlier_outcomes",
    "fingerprint",
    "make_schedule",
    "picture_path",
    "write_receipt",
]
