"""Hand takes, the PCA model and emotion transfer, in numpy."""

from ._archive import (
    MODEL_SUFFIX,
    STARTER,
    check_file,
    load_model,
    opened,
    pack_model,
    pack_take,
    read_bytes,
    save_model,
    starter,
    unpack_model,
    unpack_take,
    with_starter,
)
from ._blend import Blend
from ._charts import COLOURS, takes_chart, variance_chart
from ._labels import Labels, checked_side, labels_of, labels_of_name, motion_label, side_named
from ._model import PAPER_METHOD, HandModel, fit
from ._retarget import fitted_angles, pinches, typical_points, wrist_bends
from ._take import FINGERS, HIGH, LOW, NAMES, PINCH, POSE, WRIST, Take

__all__ = [
    "COLOURS",
    "FINGERS",
    "HIGH",
    "LOW",
    "MODEL_SUFFIX",
    "NAMES",
    "PAPER_METHOD",
    "PINCH",
    "POSE",
    "STARTER",
    "WRIST",
    "Blend",
    "HandModel",
    "Labels",
    "Take",
    "check_file",
    "checked_side",
    "fit",
    "fitted_angles",
    "labels_of",
    "labels_of_name",
    "load_model",
    "motion_label",
    "opened",
    "pack_model",
    "pack_take",
    "pinches",
    "read_bytes",
    "save_model",
    "side_named",
    "starter",
    "takes_chart",
    "typical_points",
    "unpack_model",
    "unpack_take",
    "variance_chart",
    "with_starter",
    "wrist_bends",
]
