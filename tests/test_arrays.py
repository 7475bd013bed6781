import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidssl import Array, InputError, load_array
from evidssl.basics.angles import azimuth_of, direction, gap, turn, wrap
from evidssl.basics.arrays import ring
from evidssl.basics.presets import PRESETS
from evidssl.inference.lookup import MAX_PAIRS, choose_pairs

angles = st.floats(-1000, 1000)


@given(angles, angles)
def test_turning_from_one_angle_reaches_the_other(start, end):
    assert 0 <= wrap(start) < 360
    assert gap(start + turn(start, end), end) < 1e-9
    assert gap(azimuth_of(direction(start, 30)), start) < 1e-9


def test_a_tiny_negative_angle_wraps_below_360():
    assert wrap(-1e-17) == 0


@pytest.mark.parametrize(
    ("axis", "front", "middle"),
    [(0, None, 90), (180, None, 90), (90, None, 0), (270, None, 0), (45, None, 135), (135, None, 45), (0, 250, 270)],
)
def test_half_plane_of_a_line(axis, front, middle):
    array = Array(np.outer([-0.04, 0.01, 0.05], direction(axis)), front=front)
    assert len(array.grid) == 91
    assert gap(array.grid[45], middle) < 1e-6


@given(st.floats(0, 360), st.floats(0, 360), st.floats(-80, 80))
def test_a_line_reports_a_direction_with_the_same_delay(axis, azimuth, elevation):
    array, source = Array(np.outer([-0.04, 0.04], direction(axis))), direction(azimuth, elevation)
    assert direction(array.bearing(source)) @ direction(axis) == pytest.approx(source @ direction(axis), abs=1e-6)
    assert gap(array.bearing(source), array.grid).min() <= 1.001


def test_an_upright_plane_has_a_half_plane_and_hears_elevation():
    array = Array(ring(0.05, [0, 120, 240])[:, [0, 2, 1]])
    assert array.axis == 0 and not array.is_line
    assert array.bearing(direction(330, 40)) == pytest.approx(30)


@pytest.mark.parametrize(
    ("positions", "cause"),
    [
        ([[0, 0]], "1 microphone"),
        ([[0, 0], [0, 0]], "same position"),
        ([[-40, 0], [40, 0]], "--unit"),
        ([[0, 0, 0], [0, 0, 0.1]], "Seen from above"),
        ([[0, np.nan], [0.1, 0]], "NaN"),
        ([[0, 0], [0.1]], "must be numbers"),
        ([0, 0.1], "shaped"),
        (ring(0.05, np.arange(6) * 60).T, "shaped"),
        (ring(1, np.arange(65)), "2 to 64"),
        (None, "shaped"),
        ("respeker-usb", "Did you mean 'respeaker-usb'"),
        ("nowhere/array.csv", "does not exist"),
    ],
)
def test_bad_arrays_are_refused(positions, cause):
    with pytest.raises(InputError, match=cause):
        load_array(positions)


@pytest.mark.parametrize("front", [0, 180, float("nan")])
def test_a_front_must_be_to_one_side(front):
    with pytest.raises(InputError, match="front"):
        load_array("pair-8cm", front=front)


def test_presets_in_any_spelling_and_positions_in_any_unit():
    assert load_array(" ReSpeaker_USB ") is PRESETS["respeaker-usb"]
    assert np.allclose(load_array([[-40, 0], [40, 0]], unit="MM").positions, PRESETS["pair-8cm"].positions)


@pytest.mark.parametrize(
    ("name", "stream", "channels", "azimuths"),
    [
        ("respeaker-usb", 6, (1, 2, 3, 4), [45, 135, 225, 315]),
        ("respeaker-xvf3800", 6, (2, 3, 4, 5), [315, 45, 135, 225]),
        ("respeaker-4mic", 4, (0, 1, 2, 3), [180, 90, 0, 270]),
        ("respeaker-6mic", 8, (0, 1, 2, 3, 4, 5), [120, 180, 240, 300, 0, 60]),
        ("uma-8", 8, (0, 1, 2, 3, 4, 5, 6), [0, 90, 30, 330, 270, 210, 150]),
    ],
)
def test_presets_have_their_devices_order(name, stream, channels, azimuths):
    array = PRESETS[name]
    assert (array.stream, array.channels) == (stream, channels)
    assert gap(azimuth_of(array.positions), azimuths).max() < 1e-4


@given(st.integers(3, 64), st.floats(0.03, 0.6))
def test_chosen_pairs_are_distinct_and_point_several_ways(count, radius):
    array = Array(ring(radius, np.arange(count) * 360 / count))
    pairs = choose_pairs(array)
    assert len({tuple(pair) for pair in pairs}) == min(MAX_PAIRS, count * (count - 1) // 2)
    extent = np.linalg.svd(np.subtract(*array.offsets[pairs.T]), compute_uv=False)
    assert extent[1] > 0.6 * extent[0]
