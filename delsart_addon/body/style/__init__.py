"""What the emotions look like: postures, styles and their files."""

from ._acting import Acting
from ._joint_goals import FOLDED_SHOULDERS, FOLDS, cell_fingers, clavicle_angles, free_reach, head_rotation
from ._movement import MOVEMENT_RANGES, Movement, MovementCurves
from ._posture import FIELDS, NOMINAL_SHOULDER, TOUCHES, Posture, from_round, per_column, to_round
from ._reader import BUNDLED, load_style, style_path
from ._style import CELLS, CellBlend, Style
from ._writer import style_as_toml

__all__ = [
    "BUNDLED",
    "CELLS",
    "FIELDS",
    "FOLDED_SHOULDERS",
    "FOLDS",
    "MOVEMENT_RANGES",
    "NOMINAL_SHOULDER",
    "TOUCHES",
    "Acting",
    "CellBlend",
    "Movement",
    "MovementCurves",
    "Posture",
    "Style",
    "cell_fingers",
    "clavicle_angles",
    "free_reach",
    "from_round",
    "head_rotation",
    "load_style",
    "per_column",
    "style_as_toml",
    "style_path",
    "to_round",
]
