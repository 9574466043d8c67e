"""Batch jobs: reading them, sharing them out to worker processes, and keeping track of what is done.

A Dask worker imports `_process` outside Blender, so this file imports nothing.
"""
