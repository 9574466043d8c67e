"""Following a rig's constraints back from each deforming bone to the controls that move it."""

import re
from dataclasses import dataclass, field

from ..skeleton._rotations import length
from ._links import AIMS, COPIES_LOCATION, COPIES_ROTATION, Link
from ._parts import Parts

_MECHANISM = ("ORG-", "MCH-", "DEF-", "VIS_")
_SECONDARY = re.compile(r"(?<![a-z])(tweak|spin|heel|roll|pivot|master)(?![a-z])")
_NEAR = 0.2  # Leg lengths between a bone and a parent that is its handle.


@dataclass
class Trace:
    """What was met on the way back from one joint."""

    controls: list[tuple[int, int | None]] = field(default_factory=list)
    aims: list[int] = field(default_factory=list)
    chains: list[tuple[int, Link]] = field(default_factory=list)
    obstacle: str = "has no control of its own"


class Tracer:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.tree = parts, parts.tree
        self.chains: dict[int, list[tuple[int, Link]]] = {}
        for tip, part in enumerate(parts.each):
            for link in part.links:
                for bone in self.bones_of(tip, link):
                    self.chains.setdefault(bone, []).append((tip, link))

    def is_mechanism(self, bone: int) -> bool:
        return self.parts.rigify and self.tree.names[bone].startswith(_MECHANISM)

    def _is_main(self, bone: int) -> bool:
        minor = bone not in self.parts.joints.values() and _SECONDARY.search(self.tree.names[bone].lower())
        return not (minor or self.is_mechanism(bone))

    def bones_of(self, tip: int, link: Link) -> list[int]:
        """The bones that an IK constraint turns, from the tip upward."""
        if link.chain is None:
            return []
        bones = [tip, *self.parts.hierarchy.ancestors(tip)][not link.chain.use_tail :]
        return bones[: link.chain.length or None]

    def trace(self, joint: str) -> Trace:
        trace = Trace()
        self._follow(self.parts.original(joint), trace, ())
        return trace

    def _follow(self, bone: int, trace: Trace, path: tuple[int, ...]) -> None:
        if bone < 0 or bone in path:
            return
        part, path, main = self.parts.each[bone], (*path, bone), self._is_main(bone)
        for _, link in (chains := self.chains.get(bone, [])):
            if link.outside and link.full:
                trace.obstacle = f"follows the object '{link.outside}' by {link.name}"
                return
        trace.chains += [chain for chain in chains if chain[1].targets]
        if chains and (not main or any(link.full and link.chain.pole for _, link in chains)):
            return
        for link in reversed(part.links):
            copies = link.kind in COPIES_ROTATION and link.whole and (main or not link.local)
            if not (copies or link.kind in AIMS):
                continue
            if link.outside:
                if link.full:
                    trace.obstacle = f"follows the object '{link.outside}' by {link.name}"
                    return
            elif copies:
                target = self.tree.index[link.targets[0]]
                if link.local:
                    trace.controls.append((bone, target))
                else:
                    self._follow(target, trace, path)
                if link.full:
                    return
            elif self._follow_aim(bone, self.tree.index[link.targets[0]], trace):
                return
        if any(prop.startswith("rotation") for prop in part.drivers) and main:
            trace.obstacle = "is turned by a driver"
        elif main:
            trace.controls.append((self._handle(bone) if len(path) > 1 else bone, None))
        else:
            self._follow(int(self.tree.parents[bone]), trace, path)

    def _follow_aim(self, bone: int, target: int, trace: Trace) -> bool:
        """Whether the target hangs from a control that swings it about this bone's head."""
        for other in self.parts.hierarchy.ancestors(target):
            if other != bone and self._is_main(other) and self._apart(bone, other) < 1e-3:
                trace.controls.append((other, None))
                return True
        if self._is_main(target) and not self.is_mechanism(bone):
            trace.aims.append(target)
        return False

    def _apart(self, bone: int, other: int) -> float:
        return float(length(self.parts.heads[bone] - self.parts.heads[other]))

    def _handle(self, bone: int) -> int:
        """A plain bone's parent, if that has a custom shape and nothing else to do."""
        parent, each = int(self.tree.parents[bone]), self.parts.each
        if parent < 0 or each[bone].shaped or not each[parent].shaped or self._apart(bone, parent) > _NEAR:
            return bone
        copied = (link.targets for part in each for link in part.links if link.kind in COPIES_ROTATION)
        busy = parent in self.parts.joints.values() or (each[parent].name,) in copied or parent in self.chains
        return bone if busy or bone in self.parts.hierarchy.unusual else parent

    def locator(self, bone: int) -> int | None:
        """The control that sets a bone's position."""
        for step in range(len(self.parts.each)):
            copies = [link for link in self.parts.each[bone].links if link.kind in COPIES_LOCATION and link.whole]
            if copies and copies[-1].full and not copies[-1].local:
                bone = self.tree.index[copies[-1].targets[0]] if copies[-1].targets else -1
            elif self._is_main(bone):
                return self._handle(bone) if step else bone
            else:
                bone = int(self.tree.parents[bone])
            if bone < 0:
                break
        return None
