import numpy as np
import pytest
from busy_hands import BODY, TIMES, WAVE, clip, riding, visiting
from figures import figure

from delsart_addon.body.contacts import Contact, checked_contacts, find_kinds, listed, overridden, parse_contacts
from delsart_addon.common import DelsartError, collect_warnings
from delsart_addon.geometry import Z, about, affine
from delsart_addon.motion import Clock, Motion
from delsart_addon.skeleton import Pose

FRAMES = np.arange(len(TIMES))
TABLE = (0.3, 0.35, 1.35)


def found(source, body=BODY, **options):
    return listed(find_kinds(body, source, **options), FRAMES)


@pytest.mark.parametrize("noise", [0, 0.0005])
@pytest.mark.parametrize(
    ("hands", "expected"),
    [
        ({}, ""),
        ({"right": TABLE}, "right world 0-144"),
        ({"left": (-0.15, 0.57, 1.65)}, "left aim 0-144"),
        ({"right": riding("hips", (0.22, 0, 1.25))}, "right body 0-144"),
        ({"right": riding("head", (0.06, 0.13, 1.72))}, "right body 0-144"),
        ({"left": (-0.2, 0.35, 1.4) + 0.1 * WAVE, "right": (0.2, 0.35, 1.4) + 0.1 * WAVE}, "both together 0-144"),
        ({"left": (-0.3, 0.35, 1.4) + 0.1 * WAVE, "right": (0.3, 0.35, 1.4) - 0.1 * WAVE}, ""),
    ],
)
def test_each_kind_is_told_from_a_free_hand(hands, expected, noise):
    assert found(clip(**hands, noise=noise)) == parse_contacts(expected)


def test_a_contact_starts_and_ends_when_the_hand_does():
    (contact,) = found(clip(right=visiting("right", TABLE, 2, 4)))
    assert (contact.hand, contact.kind) == ("right", "world")
    assert abs(contact.first - 48) <= 4 and abs(contact.last - 96) <= 4


def test_a_tap_does_not_break_a_contact():
    tapping = TABLE + np.exp(-(((TIMES - 3) / 0.15) ** 2))[:, None] * (0, 0, 0.08)
    assert found(clip(right=tapping)) == [Contact("right", "world", 0, 144)]


@pytest.mark.parametrize("droop", [0, 45, 78])
def test_a_rest_pose_is_no_contact(droop):
    body = figure(droop=droop)
    at = {joint: np.tile(place, (len(TIMES), 1)) for joint, place in body.skeleton.positions.items()}
    assert found(Motion.observed(Pose(at, dict.fromkeys(at, about(Z, 0 * TIMES))), Clock(TIMES, 24)), body) == []


def test_the_world_stands_still_while_the_object_moves():
    to_world = affine(about(Z, 0 * TIMES), WAVE * (0.1, 0, 0))
    source = clip(right=TABLE - to_world[:, :3, 3])
    assert found(source) == [] and found(source, to_world=to_world) == [Contact("right", "world", 0, 144)]


def test_a_prop_is_gripped_and_is_taken_up_and_put_down_in_its_place():
    props = np.stack([FRAMES < 0, abs(FRAMES - 70) < 40], 1)
    taken, carried, put_down = found(clip(), props=props)
    assert (taken.kind, carried.kind, put_down.kind) == ("world", "grip", "world")
    assert taken.first < 30 < taken.last and put_down.first < 110 < put_down.last


def test_later_contacts_overrule_earlier_ones_and_those_found():
    kinds = overridden(find_kinds(BODY, clip(right=TABLE)), parse_contacts("both free 10-50, left body 40-60"), FRAMES)
    assert [str(each) for each in listed(kinds, FRAMES)] == ["right world 0-9", "left body 40-60", "right world 51-144"]
    with collect_warnings() as warnings:
        overridden(kinds, [Contact("left", "aim", 200, 300)], FRAMES)
    assert "does nothing" in warnings[0]


@pytest.mark.parametrize(
    "text", ["left world -5-40", " Left:World:-5:40; ", "left world -5 to 40", "left world -5 – 40"]
)
def test_contacts_are_read_as_people_type_them(text):
    assert checked_contacts(text) == checked_contacts([text]) == (Contact("left", "world", -5, 40),)
    assert parse_contacts(str(Contact("both", "free", -9, -2.5))) == [Contact("both", "free", -9, -2.5)]


@pytest.mark.parametrize(
    ("contacts", "message"),
    [
        ("left", "Cannot read"),
        ("left world 1040", "Cannot read"),
        ("left world 1,200-1,300", "Cannot read"),
        ("left world 1.200-1.300", "Cannot read"),
        ("foot world", "left, right, both"),
        ("left table", "free, world"),
        ("left world 9-2", "ends before"),
        ([("left", "world")], "must be a Contact"),
        (False, "must be a Contact"),
    ],
)
def test_what_is_no_contact_is_refused(contacts, message):
    with pytest.raises(DelsartError, match=message):
        checked_contacts(contacts)
