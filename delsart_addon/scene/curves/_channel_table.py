"""Many channels' values as the rows of one array, so that a stretch of them all is compared or changed at once."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

import bpy
import numpy as np

from ...geometry import Array, continued
from ._channels import Channel

_JUMP = 0.5  # Two ways of writing one rotation are further apart than this.


class ChannelTable:
    def __init__(self, values: Mapping[Channel, Array]) -> None:
        self.values = np.concatenate([each.T for each in values.values()] or [np.empty((0, 0))], dtype=np.float32)
        """`[C, T]`, with a row for each curve."""
        self.owners = [channel for channel, each in values.items() for _ in range(each.shape[1])]
        """The channel of each row."""
        edges = pairwise(accumulate((each.shape[1] for each in values.values()), initial=0))
        self.rows = {channel: range(*each) for channel, each in zip(values, edges, strict=True)}

    def __getitem__(self, channel: Channel) -> Array:
        """A view `[T, n]`."""
        return self.values[self.rows[channel].start : self.rows[channel].stop].T

    def channels(self) -> dict[Channel, Array]:
        return {channel: self[channel] for channel in self.rows}

    def beside(self, armature: bpy.types.Object, new: Mapping[Channel, Array], span: slice) -> tuple[Array, Array]:
        """The rows of some channels, and their new values `[R, T]` with rotations written as those before the span."""
        rows = np.array([row for channel in new for row in self.rows[channel]])
        values = np.concatenate([each.T for each in new.values()], dtype=np.float32)
        for channel in self.jumps(rows, values[:, 0], span.start):
            first, mode = rows.tolist().index(self.rows[channel].start), armature.pose.bones[channel[0]].rotation_mode
            values[first : first + len(self.rows[channel])] = continued(new[channel], mode, self[channel][span.start]).T
        return rows, values

    def jumps(self, rows: Array, values: Array, place: int) -> set[Channel]:
        """The rotations whose values `[R]` are far from those at a place."""
        far = rows[abs(values - self.values[rows, place]) > _JUMP].tolist()
        return {self.owners[row] for row in far if self.owners[row][1].startswith("rotation")}
