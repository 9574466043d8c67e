"""Synthetic skeletons with known roles, built on one figure whose proportions and stance vary by seed."""

from dataclasses import dataclass, field

import numpy as np

from delsart_addon.geometry import X, Y, Z, about, from_quaternion, unit
from delsart_addon.skeleton import FINGERS, ROLES, SIDES, BoneTree, finger_roles


def landmarks(chance):
    """Of the middle and the right side, in metres in the character's frame."""

    def near(value, share=0.1):
        return value * chance.uniform(1 - share, 1 + share)

    at = {"floor": np.zeros(3), "Foot": np.array([near(0.11), -0.02, near(0.095, 0.3)])}
    at["Toes"] = np.array([at["Foot"][0] + 0.01, near(0.11, 0.2), 0.025])
    at["toetip"] = at["Toes"] + 0.07 * Y
    at["LowerLeg"] = at["Foot"] + [-0.01, chance.uniform(0.01, 0.04), near(0.42)]
    at["UpperLeg"] = np.array([near(0.09), 0, at["LowerLeg"][2] + near(0.42)])
    at["hips"] = Z * (at["UpperLeg"][2] + chance.uniform(0.01, 0.08))
    at["neck"] = at["hips"] + [0, -0.02, near(0.5)]
    at["head"] = at["neck"] + [0, 0.02, near(0.1, 0.2)]
    at["crown"], at["eye"], at["jaw"] = at["head"] + np.array([[0, 0, 0.2], [0.03, 0.09, 0.08], [0, 0.03, 0.01]])
    at["Shoulder"], at["UpperArm"] = at["neck"] + np.array([[0.03, 0.01, -0.04], [near(0.17), 0, -0.055]])
    droop = about(Y, np.radians(chance.choice([0, 40, 50, 80])))
    at["LowerArm"] = at["UpperArm"] + droop @ X * near(0.28)
    turn = droop @ about(Z, chance.choice([0, 0.1, 0.5]))
    at["Hand"] = at["LowerArm"] + turn @ X * near(0.26)
    size = near(1, 0.2)
    for i, finger in enumerate(FINGERS):
        base = np.array([0.095 - 0.004 * (i - 2) ** 2, 0.055 - 0.022 * i, 0] if i else [0.025, 0.025, -0.015])
        way = unit(np.array([1, 0.2 - 0.08 * i, -0.1] if i else [1, 0.8, -0.4]))
        points = [base * [0.3, 0.6, 1], *(base + way * along for along in (0, 0.04, 0.067, 0.09))]
        at |= {f"{finger}{k}": at["Hand"] + turn @ point * size for k, point in enumerate(points)}
    return at


@dataclass
class Sample:
    """A skeleton being built, and the roles that its bones are meant to have."""

    positions: dict
    bones: dict = field(default_factory=dict)  # Name to parent, head, tail and whether it deforms.
    roles: dict = field(default_factory=dict)
    side: str = "right"

    def sides(self, left, right):
        for self.side, mark in zip(SIDES, (left, right), strict=True):  # noqa: B020
            yield mark

    def point(self, place):
        """A landmark, or "a>b:0.3" for a point between two."""
        start, _, rest = place.partition(">")
        end, _, share = rest.partition(":")
        point = self.positions[start] + (
            float(share or 0.5) * (self.positions[end] - self.positions[start]) if end else 0
        )
        return point * [-1 if self.side == "left" else 1, 1, 1]

    def chain(self, parent, names, places, deforms=True):
        """Bones at places, with one more place for the last tail. "place=role" gives a role; "=role" is at its own."""
        places = [place.partition("=") for place in places.split()]
        points = [self.point(place or role) for place, _, role in places]
        points.append(points[-1] + 0.03 * Z)
        for i, name in enumerate(names.split()):
            tail = next(point for point in points[i + 1 :] if not np.allclose(point, points[i]))
            self.bones[name], parent = (parent, points[i], tail, deforms), name
            if role := places[i][2]:
                self.roles[role if role in ROLES else self.side + role] = name

    def fingers(self, hand, pattern, words, numbers="1 2 3", palm=None):
        for i, (finger, word) in enumerate(zip(FINGERS, words.split(), strict=False)):
            names, parent = [pattern.format(word, number) for number in numbers.split()], hand
            if palm and i:
                parent = palm.format(word, i)
                self.chain(hand, parent, f"{finger}0 {finger}1")
            self.chain(parent, " ".join(names), " ".join(f"{finger}{k}" for k in range(1, 5)))
            self.roles.update(zip(finger_roles(self.side, finger), names, strict=False))

    def strand(self, parent, name, start, step, count):
        for i in range(count):
            self.bones[f"{name}_{i}"] = (parent, start + i * np.array(step), start + (i + 1) * np.array(step), True)
            parent = f"{name}_{i}"

    def without(self, *roles):
        """Take out the bones of these roles; their children go to their parents."""
        for role in [role for role in self.roles if role.endswith(roles)]:
            gone = self.roles.pop(role)
            above = self.bones.pop(gone)[0]
            self.bones = {n: (above if p == gone else p, *rest) for n, (p, *rest) in self.bones.items()}
        return self

    def cut(self, *roles):
        """Take out the bones of these roles with all that they carry."""
        gone = self._carried(roles)
        self.bones = {name: bone for name, bone in self.bones.items() if name not in gone}
        self.roles = {role: name for role, name in self.roles.items() if name not in gone}
        return self

    def only(self, *roles):
        """Keep just the bones of these roles with all that they carry."""
        kept = self._carried(roles)
        self.bones = {n: (p if p in kept else None, *rest) for n, (p, *rest) in self.bones.items() if n in kept}
        self.roles = {role: name for role, name in self.roles.items() if name in kept}
        return self

    def moved(self, part, matrix):
        """Turn or scale each role that ends in `part` about its joint."""
        for role in [role for role in self.roles if role.endswith(part)]:
            joint = self.bones[self.roles[role]][1]
            for name in self._carried(role):
                parent, head, tail, deforms = self.bones[name]
                self.bones[name] = (parent, joint + matrix @ (head - joint), joint + matrix @ (tail - joint), deforms)
        return self

    def _carried(self, roles):
        names = {name for role, name in self.roles.items() if role.endswith(roles)}
        for name in sorted(self.bones, key=self._depth):
            if self.bones[name][0] in names:
                names.add(name)
        return names

    def hang(self, role, parent):
        for side in SIDES:
            name = self.roles[side + role]
            self.bones[name] = (parent, *self.bones[name][1:])
        return self

    def dress(self, chance, hair=8):
        """Add hair, a skirt, a tail, a cape and a sword."""
        head, hips, hand = (self.roles[role] for role in ("head", "hips", "rightHand"))
        for i, turn in enumerate(np.linspace(0, 2 * np.pi, hair, endpoint=False) + np.pi / hair):
            out = np.array([np.sin(turn), np.cos(turn), 0])
            count = 2 if out[1] > 0.5 else chance.integers(3, 9)
            self.strand(head, f"Hair{i}", self.positions["head"] + 0.09 * out + 0.13 * Z, 0.01 * out - 0.09 * Z, count)
        drop = chance.uniform(0.08, 0.2)
        for i, turn in enumerate(np.linspace(0, 2 * np.pi, 8, endpoint=False)):
            out = np.array([np.sin(turn), np.cos(turn), 0])
            self.strand(hips, f"Skirt{i}", self.positions["hips"] + 0.14 * out, 0.04 * out - drop * Z, 4)
        self.strand(hips, "Tail", self.positions["hips"] - 0.1 * Y, [0, -0.12, -0.05], 7)
        chest = self.bones[self.roles.get("neck", head)][0]
        for x in (-0.12, 0.12):
            self.strand(chest, f"Cape{x}", self.positions["neck"] + [x, -0.12, -0.05], [x / 6, -0.03, -0.25], 5)
        self.strand(hand, "Sword", (self.positions["Hand"] + self.positions["Middle1"]) / 2, 0.5 * Y, 2)
        return self

    def tree(self, chance=None, nameless=False, tails=True):
        """A tree, the roles expected of it, and the rotation that it was given.

        With `chance`, the order, rolls, facing, up axis and size are shuffled.
        """
        order = list(self.bones)
        turn, size = about(Z, np.pi), 1.0
        if chance:
            up = [np.eye(3), about(X, -np.pi / 2), about(Y, np.pi / 2), about(X, np.pi)][chance.integers(4)]
            turn, size = up @ about(Z, chance.uniform(0, 7)), 10 ** chance.uniform(-2, 2)
            order = sorted(chance.permutation(order).tolist(), key=self._depth)
        names = {name: f"b{i:03}" if nameless else name for i, name in enumerate(order)}
        index = {name: i for i, name in enumerate(order)} | {None: -1}
        parents, heads, ends, deforms = zip(*(self.bones[name] for name in order), strict=True)
        heads, ends = (np.array(points) @ turn.T * size for points in (heads, ends))
        rest = np.tile(np.eye(4), (len(order), 1, 1))
        rest[:, :3, 3] = heads
        if chance:
            rest[:, :3, :3] = from_quaternion(chance.normal(size=(len(order), 4)))
        if not tails:
            ends = heads + 0.1 * size * rest[:, :3, 1]
        hung = np.array([index[parent] for parent in parents])
        tree = BoneTree(tuple(names.values()), hung, rest, ends, np.zeros(len(order), bool), np.array(deforms))
        return tree, {role: names[name] for role, name in self.roles.items()}, turn

    def _depth(self, name):
        return 0 if name is None else 1 + self._depth(self.bones[name][0])

    def armature(self, bpy):
        armature = bpy.data.objects.new("Sample", bpy.data.armatures.new("Sample"))
        bpy.context.scene.collection.objects.link(armature)
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="EDIT")
        made = {name: armature.data.edit_bones.new(name) for name in self.bones}
        for name, (parent, head, tail, deforms) in self.bones.items():
            bone = made[name]
            bone.head, bone.tail = head * [-1, -1, 1], tail * [-1, -1, 1]
            bone.parent, bone.use_deform = made.get(parent), deforms
        bpy.ops.object.mode_set(mode="OBJECT")
        return armature
