"""The operators on opinions obey their algebra, and arrays fuse into a place."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from signals import locate, plane_wave

from evidssl import InputError, Opinion, Station, cumulative, dempster, discount, sighting, triangulate
from evidssl.basics.angles import azimuth_of

opinions = arrays(float, (2, 5), elements=st.floats(0, 1e4)).map(Opinion)


@given(opinions, opinions, opinions, st.sampled_from([cumulative, dempster]))
def test_fusion_ignores_order_and_ignorance_and_never_adds_doubt(a, b, c, fuse):
    assert np.allclose(fuse(a, b, c).belief, fuse(c, fuse(b, a)).belief)
    assert np.allclose(fuse(a, Opinion(np.zeros(5))).evidence, a.evidence)
    assert (fuse(a, b).uncertainty <= np.minimum(a.uncertainty, b.uncertainty) + 1e-12).all()


@given(opinions, opinions)
def test_dempster_against_the_rule_on_masses(a, b):
    agreed = a.belief * b.belief + a.belief * b.uncertainty[:, None] + b.belief * a.uncertainty[:, None]
    conflict = a.belief.sum(1) * b.belief.sum(1) - (a.belief * b.belief).sum(1)
    assert np.allclose(dempster(a, b).belief, agreed / (1 - conflict[:, None]))


@given(opinions, st.floats(0, 1))
def test_discounting_scales_belief_by_row(opinion, trust):
    assert np.allclose(discount(opinion, [trust, 1]).belief, opinion.belief * [[trust], [1]])


def test_tensors_keep_their_gradients():
    evidence = torch.ones(3, requires_grad=True)
    dempster(discount(Opinion(evidence), 0.5), Opinion(evidence)).uncertainty.backward()
    assert (evidence.grad < 0).all()


def test_a_sighting_has_the_uncertainty_asked_for_however_narrow():
    opinion = sighting(np.arange(0, 360, 2), 359.2, 0.001, 0.25)
    assert opinion.uncertainty == pytest.approx(0.25) and opinion.belief[0] == pytest.approx(0.75)


@pytest.mark.parametrize(
    "call",
    [
        cumulative,
        lambda: dempster(Opinion([1, 2]), [1, 2]),
        lambda: discount(Opinion([1, 2]), np.nan),
        lambda: sighting([0, 2], 1, 0, 0.5),
        lambda: sighting([0, 2], np.inf, 1, 0.5),
        lambda: Opinion([[1, 2], [3]]),
        lambda: cumulative(Opinion(np.ones((3, 2))), Opinion(np.ones((4, 2)))),
        lambda: discount([1, 2], 0.5),
        lambda: discount(Opinion(np.ones((3, 2))), [0.5, 0.5]),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()


def station(array, position, heading, place):
    audio = plane_wave(array, float(azimuth_of(np.subtract(place, position))) - heading)
    return Station(locate(audio, array), position, heading)


@pytest.mark.parametrize("frame", [None, 5])
@pytest.mark.parametrize("array", ["uma-8", "pair-8cm"])
def test_turned_arrays_place_a_talker_and_a_silent_one_changes_nothing(array, frame):
    place, silent = (3.2, 2.5), Station(locate(np.zeros((4, 8 * 3072)), "cross-4cm"), (5, 3))
    stations = [station("respeaker-usb", (0.5, 0.5), 200, place), station(array, (5.9, 1), 90, place)]
    fix = triangulate(stations, (6, 4), frame)
    assert np.linalg.norm(fix.position - place) < 0.15 and fix.holds(place) and fix.area(0.5) < fix.area() < 24
    assert np.allclose(triangulate([*stations, silent], (6, 4), frame).probability, fix.probability)
    assert triangulate([silent, silent._replace(position=(1, 1))], (6, 4)).area() > 20


def test_bad_stations():
    here = station("pair-8cm", (1, 1), 0, (2, 2))
    there, faster = here._replace(position=(3, 1)), locate(plane_wave("pair-8cm", 135), "pair-8cm", hop=0.064)
    for arguments, cause in [
        (([here, here], (6, 4)), "two or more"),
        (([here, there], (6000, 4000)), "floor"),
        (([here, there], (6, 4), 99), "no frame 99"),
        (([here, there], (6, 4), 1.5), "no frame 1.5"),
        (([here, there._replace(track=faster)], (6, 4), 5), "differ in hop"),
        (([here, here._replace(position=(1, 2, 3))], (6, 4)), "x and y"),
    ]:
        with pytest.raises(InputError, match=cause):
            triangulate(*arguments)
