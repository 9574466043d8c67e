import numpy as np
import pytest

from delsart_addon.geometry import _rotations as rot
from delsart_addon.geometry import compose, product


@pytest.fixture
def vectors():
    chance = np.random.default_rng(1)
    angles = np.r_[0, 1e-9, np.pi - 1e-7, chance.uniform(0, np.pi, 200)]
    return rot.unit(chance.normal(size=(len(angles), 3))) * angles[:, None]


def test_a_positive_angle_turns_anticlockwise():
    assert rot.about(rot.Z, np.pi / 2) @ rot.X == pytest.approx(rot.Y)
    assert rot.signed_angle(rot.X + rot.Z, rot.Y, rot.Z) == pytest.approx(np.pi / 2)


def test_vectors_and_quaternions_come_back(vectors):
    matrices = rot.from_vector(vectors)
    assert rot.to_vector(matrices) == pytest.approx(vectors, abs=1e-7)
    assert rot.from_quaternion(3 * rot.to_quaternion(matrices)) == pytest.approx(matrices, abs=1e-9)


def test_between_joins_any_two_directions(vectors):
    starts = rot.unit(vectors[2:])
    for ends in (starts[::-1], starts, -starts):
        assert rot.rotate(rot.between(starts, ends), starts) == pytest.approx(ends, abs=1e-7)


def test_twist_ignores_swing():
    assert rot.twist_angle(rot.about(rot.X, 0.9) @ rot.about(rot.Y, -0.7), rot.Y) == pytest.approx(-0.7)


def test_slerp_goes_part_of_the_way(vectors):
    assert rot.slerp(rot.IDENTITY, rot.from_vector(vectors), 0.25) == pytest.approx(rot.from_vector(vectors / 4))


@pytest.mark.parametrize(
    "shapes", [((4,), (4,)), ((500,), (500,)), ((), (3, 200)), ((3, 200), (3, 1)), ((200,), (3, 200))]
)
@pytest.mark.parametrize("size", [3, 4])
def test_composing_long_stacks_is_the_matrix_product(shapes, size):
    chance = np.random.default_rng(0)
    a, b = (chance.normal(size=(*shape, size, size)) for shape in shapes)
    assert np.allclose(compose(a, b), a @ b)
    assert np.allclose(compose(compose(a, b).swapaxes(-1, -2), b), (a @ b).swapaxes(-1, -2) @ b)


def test_a_product_in_pieces_is_the_whole_one():
    rows, matrix = np.split(np.random.default_rng(0).normal(size=(1521, 21)), [1500])
    assert np.allclose(product(rows, matrix), rows @ matrix)
