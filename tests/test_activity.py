"""`active`, u and the margin answer to what is in the room."""

import numpy as np
import pytest
from signals import locate

from evidssl import Array, load_array
from evidssl.basics.angles import direction, gap
from evidssl.basics.arrays import ring
from evidssl.basics.audio import FRAME, FRAME_SECONDS
from evidssl.scenes.rooms import Room
from evidssl.scenes.scene import Source, render
from evidssl.scenes.synthetic import coloured_noise, synthetic_speech

CENTRE = np.array([3.1, 2.6, 1.0])


def heard(array, turns, seed, rt60=0.5, snr=15, frames=24):
    """Talkers who each speak from an azimuth, between two frames."""
    rng, sources = np.random.default_rng(seed), []
    for azimuth, start, stop in turns:
        sound = np.pad(synthetic_speech(rng, (stop - start) * FRAME), (start * FRAME, (frames - stop) * FRAME))
        sources.append(Source(sound, CENTRE + 1.8 * direction([azimuth])))
    noise = coloured_noise(rng, frames * FRAME)[None] if seed % 2 else None
    scene = render(rng, Room((6.5, 5.5, 2.8), rt60), array, CENTRE, sources, frames=frames, snr=snr, noise=noise)
    return scene, locate(scene.audio, array)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("array", ["pair-8cm", "respeaker-usb"])
def test_active_ends_and_a_new_bearing_comes_within_0_6_s(array, seed):
    scene, track = heard(load_array(array), [(50, 0, 8), (130, 14, 19), (70, 19, 24)], seed)
    first, second, third = (np.flatnonzero(sounding) for sounding in scene.activity > 0.15)
    # A frame is reported at its end, so the third frame after an event is out within 0.6 s of it.
    assert 3 * FRAME_SECONDS < 0.6 and not track.active[first[-1] + 3 : 14].any()
    for start, azimuth in ((second[0], 130), (third[0], 70)):
        assert (track.active & (gap(track.azimuth, azimuth) < 10))[start : start + 3].any()


@pytest.mark.parametrize("array", ["pair-8cm", "respeaker-usb", "ami-array1"])
def test_diffuse_noise_is_not_active(array):
    assert np.mean([heard(load_array(array), [], seed)[1].active for seed in range(4)]) <= 0.03


def test_a_smaller_array_or_a_harder_room_widens_the_margin():
    def margin(radius, **room):
        array = Array(ring(radius, [0, 90, 180, 270]))
        return np.median([heard(array, [(50, 0, 10)], seed, frames=10, **room)[1].margin for seed in range(3)])

    assert margin(0.01) > margin(0.06) < margin(0.06, rt60=1.2, snr=-5)


def test_u_rises_at_every_step_of_added_noise():
    scene, _ = heard(load_array("pair-8cm"), [(50, 0, 24)], 0)
    noise = scene.audio.std() * np.random.default_rng(0).standard_normal(scene.audio.shape)
    tracks = [locate(scene.audio + noise * 10 ** (-snr / 20), "pair-8cm") for snr in (99, -1, -5, -10, -15)]
    assert (np.diff([track.uncertainty.mean() for track in tracks]) > 0).all()
