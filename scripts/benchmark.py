"""Measure DelsArt's speed: `python scripts/benchmark.py [NAME ...]`.

Each module in scripts/benchmarks/ has a `run()` that starts from an empty scene and prints its figures.
"""

import argparse
import importlib
import importlib.util
import os
import platform
import sys
import traceback
from pathlib import Path

from _environment import python_with_bpy, run

SCRIPTS = Path(__file__).resolve().parent


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, platform.processor() or platform.machine())


def measure(names: list[str]) -> None:
    import bpy
    import numpy

    import delsart_addon

    delsart_addon.register()
    print(f"Blender {bpy.app.version_string}, Python {platform.python_version()}, numpy {numpy.__version__}")
    print(f"{processor()}, {os.cpu_count()} cores, {platform.system()}")
    for name in names:
        print(f"\n{name}", flush=True)
        bpy.ops.wm.read_homefile(use_empty=True)
        importlib.import_module(f"benchmarks.{name}").run()


def main() -> None:
    known = sorted(path.stem for path in (SCRIPTS / "benchmarks").glob("[!_]*.py"))
    parser = argparse.ArgumentParser(description="Measure DelsArt's speed.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)} (default: all)")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    if importlib.util.find_spec("bpy") is None:
        sys.exit(run(python_with_bpy(), __file__, *names))
    sys.path.insert(0, str(SCRIPTS.parent))
    status = 0
    try:
        measure(names)
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)  # The bpy module can hang while Python shuts down.


if __name__ == "__main__":
    main()
