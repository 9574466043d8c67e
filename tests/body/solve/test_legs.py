import numpy as np
import pytest
from figures import figure, standing

from delsart_addon.body.figure import Figure, both
from delsart_addon.body.style import CELLS, load_style
from delsart_addon.geometry import rotate
from delsart_addon.skeleton import Skeleton


def with_feet(toes=None, tip=None):
    body = figure(without=["Toes"])

    def pair(part, point):
        return {} if point is None else {"right" + part: np.array(point), "left" + part: np.multiply(point, (-1, 1, 1))}

    return Figure(Skeleton({**body.skeleton.positions, **pair("Toes", toes)}, pair("Foot", tip)), body.girth)


def stances(body):
    style = load_style("delsarte")
    return [standing(body, style.posture("neutral", 5, True, {"legs": cell})) for cell in CELLS["legs"]]


@pytest.mark.parametrize("toes", [(0.1, 0.16, 0.02), (0.1, 0.55, 0.02), (0.1, 0.05, 0.0), (0.1, 0.08, 0.05)])
def test_the_ball_stays_down_and_the_heel_rises_as_a_persons(toes):
    poses = stances(with_feet(toes))
    balls, ankles = (np.array([both(pose.positions, part)[..., 2] for pose in poses]) for part in ("Toes", "Foot"))
    assert abs(balls - toes[2]).max() < 1e-3
    assert 0.01 < ankles.max() - 0.08 < 0.13


def test_a_foot_bone_that_ends_at_the_arch_keeps_its_toes_out_of_the_floor():
    toe = np.array([0, 0.2, -0.07])
    poses = stances(with_feet(tip=(0.1, 0.08, 0.048)))
    heights = [(both(p.positions, "Foot") + rotate(both(p.rotations, "Foot"), toe))[..., 2] for p in poses]
    assert abs(np.array(heights) - 0.01).max() < 0.01
