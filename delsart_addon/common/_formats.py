"""The kinds of file that a character is written to."""

from pathlib import Path

from ._errors import DelsartError

OUTPUT_FORMATS = (".blend", ".glb", ".fbx", ".bvh")


def check_output(path: Path) -> None:
    if path.suffix.lower() not in OUTPUT_FORMATS:
        raise DelsartError(f"Cannot write {path.name}: the name must end in one of {' '.join(OUTPUT_FORMATS)}.")
    if path.is_dir():
        raise DelsartError(f"Cannot write {path}: it is a folder. Choose another name.")
