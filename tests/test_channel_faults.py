"""A faulty channel gives no wrong bearing, and costs no more than it must."""

import warnings

import numpy as np
import pytest
from signals import assert_found, in_a_room, locate, plane_wave, voice, with_hiss

import evidssl
from evidssl import Locator, Track
from evidssl.basics.angles import gap


def last_bit(*shape):
    return np.random.default_rng(0).integers(-1, 2, shape) / 2**15


def recorded(array, azimuth, seconds=4):
    return 0.05 * with_hiss(in_a_room(array, voice(seconds), azimuth))


@pytest.mark.parametrize("shift", range(1, 8))
def test_a_rotated_stream_gives_no_bearing(shift):
    audio = recorded("respeaker-6mic", 70)
    with pytest.warns(UserWarning, match="rotated"):
        track = locate(np.roll(np.vstack([audio, last_bit(2, audio.shape[1])]), shift, axis=0), "respeaker-6mic")
    assert not track.active.any() and not len(track.heard)


def test_a_rotated_stream_that_lost_its_last_channels_gives_no_bearing():
    audio = recorded("respeaker-6mic", 70)
    with pytest.warns(UserWarning, match="rotated"):
        assert not locate(np.vstack([last_bit(2, audio.shape[1]), audio[:4]]), "respeaker-6mic").active.any()


@pytest.mark.parametrize(("gain", "hiss"), [(1, -70), (0.7, -60), (-1, -70), (0.01, -62), (0, -60)])
def test_nearly_mono_sound_gives_no_bearing(gain, hiss):
    one = in_a_room("pair-8cm", voice(4), 40)[0]
    with pytest.warns(UserWarning, match="No bearing"):
        assert not locate(with_hiss(np.array([one, gain * one]), hiss), "pair-8cm").active.any()


@pytest.mark.parametrize("array", ["pair-8cm", "cross-4cm"])
def test_a_clean_source_at_broadside_is_no_copy(array):
    assert_found(locate(plane_wave(array, 90, noise=0.01), array), 90)


@pytest.mark.parametrize(
    ("array", "dead"), [("respeaker-usb", [0]), ("ps3-eye", [1]), ("ami-array1", [2, 5]), ("uma-16", [0, 1, 9])]
)
@pytest.mark.parametrize("leftover", ["nothing", "noise", "crosstalk"])
def test_the_other_microphones_carry_on(array, dead, leftover):
    audio = recorded(array, 70)
    audio[dead] = {"nothing": 0, "noise": last_bit(len(dead), audio.shape[1]), "crosstalk": 0.01 * audio[-1]}[leftover]
    with pytest.warns(UserWarning, match="left out"):
        assert_found(locate(audio, array), 70)


def test_two_of_a_square_are_not_enough():
    audio = recorded("respeaker-usb", 250) * [[1], [0], [1], [0]]
    with pytest.warns(UserWarning, match=r"No bearing is given while channels 1, 3 \(counting from 0\) are dead"):
        assert not locate(audio, "respeaker-usb").active.any()


@pytest.mark.parametrize(
    ("gains", "start"),
    [([1, 1, 0, 1], "Channel 2 (counting from 0) is dead"), ([1, 0, 1, 0], "No bearing is given while channels 1, 3 ")],
)
def test_a_printed_fault_names_its_channels_once(gains, start):
    locator = Locator("cross-4cm", 16_000)
    locator.process(plane_wave("cross-4cm", 70) * np.c_[gains])
    (fault,) = locator.faults
    assert str(fault).startswith(start) and str(fault).count("dead") == 1


def test_a_fault_whose_advice_names_no_channel_is_printed_with_them():
    assert str(evidssl.Fault("clipped", [0, 2], "lower the gain.")) == "Clipped channels 0, 2: lower the gain."
    assert str(evidssl.Fault("geometry", [], "check the unit.")) == "Geometry: check the unit."


def test_a_stream_tells_its_present_faults_and_matches_the_file():
    audio, locator, tracks, faults = recorded("uma-8", 130, seconds=12), Locator("uma-8", 16_000), [], []
    audio[2, 32_000:64_000] = 0
    with warnings.catch_warnings(action="ignore"):
        whole = locate(audio, "uma-8")
        for chunk in np.split(audio, 24, axis=1):
            tracks.append(locator.process(chunk))
            faults.append([fault[:2] for fault in locator.faults])
    assert faults[2] == faults[-1] == [] and faults[6] == [("dead", [2])]
    assert np.array_equal(Track.join(tracks).active, whole.active) and whole.active.mean() > 0.9
    assert gap(Track.join(tracks).azimuth, whole.azimuth)[whole.active].max() < 0.1


def test_claps_that_cross_a_large_array_are_no_fault():
    array, claps = [[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]], np.zeros(64_000)
    claps[2860::6150] = 1
    locator = Locator(array, 16_000)
    locator.process(plane_wave(array, 30, sound=np.convolve(claps, voice(0.02), "same"), noise=1e-4))
    assert locator.faults == []


@pytest.mark.filterwarnings("ignore:No bearing")
def test_a_real_recording_with_swapped_channels_has_no_wrong_summary(data):
    for path in sorted((data / "real/respeaker").glob("a180e20_???cm_*.flac")):
        assert (gap(evidssl.locate(path, "respeaker-usb", channels=[0, 1, 3, 2]).heard, 180) < 10).all(), path.name
