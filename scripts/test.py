"""Run the tests, with no set-up: `python scripts/test.py [--bpy VERSION] [pytest's arguments]`."""

import argparse
import sys

from _environment import BPY, ROOT, python_with_bpy, run

# The tests build the wheel, and run batches on a Dask cluster of their own.
PACKAGES = ["pytest>=8", "hatchling>=1.27", "distributed>=2024.1"]


def main() -> int:
    parser = argparse.ArgumentParser(description="Run the tests. Other arguments go to pytest.", allow_abbrev=False)
    parser.add_argument("--bpy", choices=sorted(BPY), help="the Blender to test on (default: 4.5, or 5 on Python 3.13)")
    arguments, for_pytest = parser.parse_known_args()
    return run(python_with_bpy(arguments.bpy, PACKAGES), "-m", "pytest", *for_pytest, folder=ROOT)


if __name__ == "__main__":
    sys.exit(main())
