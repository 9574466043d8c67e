"""Following a rig's constraints back from each deforming bone to the controls that move it."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from ..skeleton._roles import SPINE, role_of
from ..skeleton._rotations import length
from ._links import AIMS, COPIES_LOCATION, COPIES_ROTATION, Link
from ._parts import Parts

_MECHANISM = ("ORG-", "MCH-", "DEF-", "VIS_")
_SECONDARY = re.compile(r"(?<![a-z])(tweak|spin|heel|roll|pivot|master)(?![a-z])")
_NEAR = 0.2  # Leg lengths between a bone and a parent that is its handle.


@dataclass(frozen=True)
class Control:
    """A bone that is put wherever its joints carry it."""

    bone: int
    joints: tuple[str, ...]
    """It takes the mean of their turns, and keeps its place beside the first."""

    turns: bool = True
    moves: bool = False
    keyed: int | None = None
    """The bone that gets the keys instead, because this one copies its local rotation."""

    also_for: frozenset[str] = frozenset()
    """Other joints whose motion it must answer."""

    steers: tuple[int, Link] | None = None
    """The root and constraint of the IK limb whose elbow or knee it points, as a pole or by swivelling."""

    @property
    def holder(self) -> int:
        return self.bone if self.keyed is None else self.keyed


@dataclass
class _Trace:
    """What was met on the way back from one joint."""

    controls: list[tuple[int, int | None]] = field(default_factory=list)
    aims: list[int] = field(default_factory=list)
    chains: list[tuple[int, Link]] = field(default_factory=list)
    obstacle: str = "has no control of its own"


class Tracer:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.tree = parts, parts.tree
        self.controls: dict[int, Control] = {}
        self.limbs: list[tuple[tuple[str, ...], int]] = []
        self.blocked: dict[str, str] = {}
        self.chains: dict[int, list[tuple[int, Link]]] = {}
        for tip, part in enumerate(parts.each):
            for link in part.links:
                for bone in self._chain(tip, link):
                    self.chains.setdefault(bone, []).append((tip, link))
        trunk = self._rigify_trunk() if self.parts.rigify else ()
        traces = {joint: self._trace(joint) for joint in parts.joints if joint not in trunk}
        for joint, trace in traces.items():
            self._claim(joint, trace)
        for tip, link in dict.fromkeys(chain for trace in traces.values() for chain in trace.chains):
            self._claim_limb(tip, link, [joint for joint, trace in traces.items() if (tip, link) in trace.chains])
        for joint, trace in traces.items():
            for bone in trace.aims:
                self.controls.setdefault(bone, Control(bone, (joint,), turns=False, moves=True))
        if "hips" in traces and "hips" not in self.blocked:
            self._move(self._locator(parts.joints["hips"]), "hips")

    def is_mechanism(self, bone: int) -> bool:
        return self.parts.rigify and self.tree.names[bone].startswith(_MECHANISM)

    def _is_main(self, bone: int) -> bool:
        minor = bone not in self.parts.joints.values() and _SECONDARY.search(self.tree.names[bone].lower())
        return not (minor or self.is_mechanism(bone))

    def _chain(self, tip: int, link: Link) -> list[int]:
        """The bones that an IK constraint turns, from the tip upward."""
        if link.chain is None:
            return []
        bones = [tip, *self.parts.hierarchy.ancestors(tip)][not link.chain.use_tail :]
        return bones[: link.chain.length or None]

    def _rigify_trunk(self) -> list[str]:
        """Rigify's spine bends both ways from a pivot, so its controls are known by name."""
        index, names = self.tree.index, self.tree.names
        if not {"torso", "hips", "chest"} <= index.keys():
            return []
        trunk = [joint for joint in self.parts.joints if role_of(joint) in ("hips", *SPINE)]
        pivot = min(trunk, key=lambda j: length(self.parts.skeleton.at[j] - self.parts.heads[index["chest"]]).item())
        carried = {"torso": (pivot, trunk[0], trunk[-1]), "hips": (trunk[0],), "chest": (trunk[-1],)}
        for joint in trunk:
            carried[re.sub(r"^(?:DEF|ORG)-(.*?)(\.\d+)?$", r"\1_fk\2", names[self.parts.joints[joint]])] = (joint,)
        for name, joints in carried.items():
            if (bone := index.get(name)) is not None and not self.is_mechanism(bone):
                self.controls[bone] = Control(bone, joints, moves=name == "torso", also_for=frozenset(trunk))
        return trunk

    def _trace(self, joint: str) -> _Trace:
        trace = _Trace()
        self._follow(self.parts.original(joint), trace, ())
        return trace

    def _follow(self, bone: int, trace: _Trace, path: tuple[int, ...]) -> None:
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

    def _follow_aim(self, bone: int, target: int, trace: _Trace) -> bool:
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

    def _locator(self, bone: int) -> int | None:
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

    def _claim(self, joint: str, trace: _Trace) -> None:
        found = bool(trace.chains)
        for bone, keyed in trace.controls:
            other = self.controls.setdefault(bone, Control(bone, (joint,), keyed=keyed))
            if joint not in other.joints and role_of(joint) in ("neck", *SPINE) and other.joints != ("hips",):
                self.controls[bone] = replace(other, joints=(*other.joints, joint))
            found |= joint in self.controls[bone].joints
        if not found:
            self.blocked[joint] = f"'{self.tree.names[self.parts.joints[joint]]}' {trace.obstacle}"

    def _move(self, bone: int | None, joint: str, turns: bool = False) -> None:
        if bone is not None and "location" not in self.parts.each[bone].drivers:
            self.controls[bone] = replace(self.controls.get(bone, Control(bone, (joint,), turns)), moves=True)

    def _claim_limb(self, tip: int, link: Link, joints: list[str]) -> None:
        skeleton, chain = self.parts.skeleton, self._chain(tip, link)
        end = self.tree.tails[tip] if link.chain.use_tail else self.tree.heads[tip]
        after = [joint for joint, parent in skeleton.parents.items() if parent == joints[-1]]
        apart = [length(self.tree.heads[self.parts.joints[joint]] - end) for joint in after]
        reached = after and min(apart) < 0.25 * length(end - self.tree.heads[chain[0]])
        last = after[int(np.argmin(apart))] if reached else joints[-1]
        goal = self._locator(self.tree.index[link.targets[0]])
        self._move(goal, last, turns=True)
        if len(joints) < 2 or goal is None:
            return
        root, limb = chain[-1], (joints[0], joints[1], last)
        self.limbs.append((limb, goal))
        if link.chain.pole and (pole := self._locator(self.tree.index[link.chain.pole])) is not None:
            self.controls.setdefault(pole, Control(pole, limb, turns=False, moves=True, steers=(root, link)))
        elif root in self.controls and self.parts.each[root].locked == (True, False, True):
            self.controls[root] = Control(root, limb, steers=(root, link))
