"""Sharing orders out to worker processes, here or on a Dask cluster. Nothing here imports bpy."""

from ._cluster import run_on_cluster
from ._local import run_locally
from ._process import MARK, Worker

__all__ = ["MARK", "Worker", "run_locally", "run_on_cluster"]
