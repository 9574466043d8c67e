"""What an object plays: its active action, clips and preview, the scene's clock, and stepping through frames."""

from ._active_action import auditioning, cover, keep, lent_tracks, note_playing, play, playing_ends, playing_range
from ._clips import as_exported, borrowed, change, clip_named, clips_of, playing, whole_frames
from ._clock import (
    current_frame,
    frame_rate,
    frames_shown,
    go_to,
    metres_per_unit,
    playhead_at,
    scene_range,
    scene_rate,
)
from ._frame_stepper import Progress, played, stepping
from ._guards import check_editable, check_pose_position, checked_frames, posable
from ._handlers import Handlers, add_handlers, remove_handlers
from ._object_matrices import world_matrices
from ._pose_snapshot import PoseSnapshot
from ._preview import (
    covered,
    end_preview_of,
    is_rendering,
    keys_changed,
    lifted,
    posed_armatures,
    register_previews,
    set_aside,
    show_preview,
    unregister_previews,
)

__all__ = [
    "lent_tracks",
    "playing_ends",
    "Handlers",
    "PoseSnapshot",
    "Progress",
    "add_handlers",
    "as_exported",
    "auditioning",
    "borrowed",
    "change",
    "check_editable",
    "check_pose_position",
    "checked_frames",
    "clip_named",
    "clips_of",
    "cover",
    "covered",
    "end_preview_of",
    "current_frame",
    "frame_rate",
    "frames_shown",
    "go_to",
    "metres_per_unit",
    "playhead_at",
    "scene_range",
    "scene_rate",
    "stepping",
    "is_rendering",
    "keep",
    "keys_changed",
    "lifted",
    "note_playing",
    "play",
    "played",
    "playing",
    "playing_range",
    "posable",
    "posed_armatures",
    "register_previews",
    "remove_handlers",
    "set_aside",
    "show_preview",
    "unregister_previews",
    "whole_frames",
    "world_matrices",
]
