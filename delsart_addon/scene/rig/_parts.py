"""Which parts of a bust, a pair of arms or a lone hand can be posed."""

from collections.abc import Collection

from ...common import DelsartError, warn
from ...skeleton import missing_in_words, parts_of
from ._armature import Rig


def parts_there(rig: Rig, chosen: Collection[str]) -> frozenset[str]:
    """Those of the chosen parts that the character has, with a warning for the others."""
    there, name = parts_of(rig.skeleton).intersection(chosen), rig.armature.name
    if not there:
        raise DelsartError(f"'{name}' has no {missing_in_words(rig.skeleton, chosen)}. Choose a part that it has.")
    if missing := missing_in_words(rig.skeleton, chosen):
        only = "only fingers are posed" if all(part.endswith("hand") for part in there) else "only the rest is posed"
        warn(f"'{name}' has no {missing}, so {only}.")
    return there
