"""What fitting loses of real captures, by the paper's method and by ours.

The captures are those in the folder that DELSART_CAPTURES names, by default ../shared/data/captures.
"""

import os
from dataclasses import replace
from pathlib import Path

from delsart_addon import api
from delsart_addon.hands import PAPER_METHOD

DEFAULT = Path(__file__).resolve().parents[3] / "shared" / "data" / "captures"


def row(name: str, takes: list[api.Take]) -> None:
    models = api.fit_hands(takes, **PAPER_METHOD), api.fit_hands(takes)
    errors = " | ".join(f"{model.error:.1f}° / {model.worst_error:.0f}°" for model in models)
    print(f"| {name} | {sum(take.seconds for take in takes):.1f} | {errors} | {models[1].components} |")


def run() -> None:
    folder = Path(os.environ.get("DELSART_CAPTURES", DEFAULT))
    if not folder.is_dir():
        print("Skipped: set DELSART_CAPTURES to a folder of real captures.")
        return
    with api.collect_warnings():
        found = api.load_takes(sorted(path for path in folder.iterdir() if path.is_file()), unlabelled=True)
    takes = [replace(take, motion=f"motion_{i}", emotion="neutral") for i, take in enumerate(found)]
    print("| Capture | Seconds | Paper's, RMS / worst | Ours, RMS / worst | Our components |\n|---|---|---|---|---|")
    for take in takes:
        row(f"{take.name} ({take.side})", [take])
    row("All in one model", takes)
