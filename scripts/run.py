"""Run the `delsart` command from a checkout, with no set-up: `python scripts/run.py demo`."""

import sys

from _environment import python_with_bpy, run

if __name__ == "__main__":
    sys.exit(run(python_with_bpy(), "-P", "-m", "delsart_addon.cli", *sys.argv[1:]))
