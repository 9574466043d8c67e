"""One character's result, kept up with its recipe."""

import bpy

from ...body.contacts import Contact
from ...scene.actions import EditedError, Layer, current_result, result_is_shown
from ...scene.playback import check_editable
from ...scene.watch import is_untouched, own_changes
from .. import Performance, PerformOptions
from ._kept_bake import KeptBake
from ._recipe import Recipe


def shown_result(armature: bpy.types.Object) -> bpy.types.Action | None:
    result = current_result(armature) if result_is_shown(armature) else None
    return result.action if isinstance(result, Layer) else result


class LivePerformance:
    """It uses no reference to Blender's data from one update to the next, so it lasts through an undo."""

    def __init__(self) -> None:
        self._kept: KeptBake | None = None
        self.planned = self.solved = 0
        """How many frames the last update worked on."""
        self.baked_whole = False
        self.found_contacts: list[Contact] = []

    def update(self, armature: bpy.types.Object, recipe: Recipe, *, may_replace: bool = True) -> bool:
        """Leave playing what `perform` would make. Unless it `may_replace` the action, it may have to return False."""
        check_editable(armature)
        with own_changes():
            if (result := shown_result(armature)) and not is_untouched(armature, result):
                raise EditedError(result)
            kept, self._kept = self._kept, None  # After a failure it may be out of step.
            self.baked_whole = not (kept and result and kept.serves(armature, result, recipe))
            if kept and result and not self.baked_whole:
                self.planned, self.solved, result = kept.update(armature, result, recipe, may_replace)
            elif may_replace:
                result, kept = self._bake(armature, recipe)
            else:
                result = None
            if result:
                recipe = Recipe(armature, recipe.beats, recipe.options) if self.baked_whole else recipe
                recipe.note_on(result)
                is_untouched(armature, result, just_made=True)
            self._kept = kept
        return result is not None

    def _bake(self, armature: bpy.types.Object, recipe: Recipe) -> tuple[bpy.types.Action, KeptBake | None]:
        performance = Performance(armature, recipe.beats, recipe.options, keep=_allows_stretches(recipe.options))
        result = performance.bake()
        self.planned = self.solved = len(performance.frames)
        self.found_contacts = performance.found_contacts
        if (working := performance.working) is None:
            return result, None
        return result, KeptBake(armature, result, Recipe(armature, recipe.beats, recipe.options), working)


def _allows_stretches(options: PerformOptions) -> bool:
    """Pace and stride move all later frames, and sparse keys are chosen over the whole range."""
    return not (options.pace or options.stride or options.tolerance or options.keys == "poses")
