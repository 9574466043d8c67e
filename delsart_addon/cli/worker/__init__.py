"""Inside a worker process: making each output from an input that stays open."""

from ._contact_sheet import write_sheets
from ._serve import serve

__all__ = ["serve", "write_sheets"]
