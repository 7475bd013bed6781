"""Near sources, large and solid arrays, other media and other sounds."""

import numpy as np
import pytest
import soxr
from scipy import signal
from signals import assert_found, in_a_room, locate, plane_wave, voice, with_hiss

import evidssl
from evidssl import InputError, load_array
from evidssl.basics.angles import direction, gap
from evidssl.basics.arrays import line, ring

SQUARE = ring(1, [45, 135, 225, 315])
TIME = np.arange(64_000) / 16_000


@pytest.mark.parametrize(
    ("positions", "distance", "scale", "speed"),
    [
        (0.7 * SQUARE, 1.5, 1, 343),
        (0.35 * SQUARE, 1.2, 1, 343),
        (ring(0.5, np.arange(0, 360, 45)), 2, 1, 343),
        (0.032 * SQUARE, 0.15, 1, 343),
        (ring(0.1, [0, 120, 240]), 1.5, 1.2, 343),
        (load_array("dcase-mic").positions, 1.5, 1.3, 343),
        (load_array("uma-16").positions, 1.5, 1, 331.3),
    ],
)
def test_what_is_no_fault_is_located_and_passes_check(positions, distance, scale, speed):
    audio = with_hiss(in_a_room(scale * positions, voice(4), 115, distance=distance, speed=speed))
    assert_found(locate(audio, positions), 115, within=4)
    assert evidssl.check(audio, positions, sample_rate=16_000) == []


def test_a_source_overhead_is_one_source_and_high():
    track = locate(with_hiss(in_a_room("respeaker-usb", voice(4), 50, elevation=87)), "respeaker-usb")
    assert np.mean(track.active & (track.elevation > 70)) > 0.8 and track.elevation.max() <= 90


def test_a_microphone_with_no_neighbour_is_refused_and_an_upright_plane_is_named():
    with pytest.raises(InputError, match=r"Microphone 4 .* no neighbour"):
        evidssl.Locator(np.vstack([0.04 * SQUARE, [2.5, 0, 0]]), 16_000)
    assert load_array(0.04 * SQUARE[:, [0, 2, 1]]).caveat.startswith("An upright plane")


@pytest.mark.parametrize("positions", [line([-0.25, 0.25]), 3 * SQUARE])
def test_water(positions):
    audio = plane_wave(positions * 343 / 1480, 30)
    assert_found(locate(audio, positions, speed_of_sound=1480), 30)
    assert evidssl.check(audio, positions, sample_rate=16_000, speed_of_sound=1480) == []


@pytest.mark.parametrize("speed", [331.3, 351.9])
@pytest.mark.parametrize("azimuth", [20, 50, 150])
def test_a_pairs_margins_allow_for_air_from_0_to_35_degrees(speed, azimuth):
    track = locate(plane_wave(line([-0.04, 0.04]) * 343 / speed, azimuth), "pair-8cm")
    assert np.mean(gap(track.azimuth, azimuth) <= track.margin) > 0.85 and np.median(track.margin) < 25


@pytest.mark.parametrize("frequency", [700, 3150])
def test_a_held_tone_is_found_and_is_not_speech(frequency):
    track = locate(
        plane_wave("respeaker-usb", 75, sound=np.sin(2 * np.pi * frequency * TIME), noise=0.1), "respeaker-usb"
    )
    assert_found(track, 75, within=5)
    assert np.median(track.speech) < 0.2 and not track.turns


@pytest.mark.parametrize("array", ["pair-8cm", "respeaker-usb"])
def test_wind_is_no_source(array):
    gusts = signal.lfilter(
        *signal.butter(2, 200, fs=16_000), np.random.default_rng(1).normal(size=(len(load_array(array)), 80_000))
    )
    track = locate(with_hiss(gusts, -60), array)
    assert track.active.mean() <= 0.05 and not len(track.heard)


def test_a_band_picks_a_bird_from_under_a_talker():
    bird = signal.chirp(TIME % 0.25, 4200, 0.25, 5800) * np.sin(4 * np.pi * TIME) ** 2
    audio = plane_wave("respeaker-usb", 40, sound=voice(4)) + 0.1 * plane_wave("respeaker-usb", 200, sound=bird)
    assert gap(locate(audio, "respeaker-usb").bearings[0], 40) < 3
    assert_found(locate(audio, "respeaker-usb", band=(4000, 6000)), 200, within=5)


def test_sound_above_8_khz_gets_a_message_whose_advice_works():
    chirps = signal.chirp(TIME % 0.2, 3000, 0.2, 6000)
    audio = plane_wave(6 * load_array("cross-4cm").positions, 200, sound=chirps)  # 18 to 36 kHz, at 96 kHz
    with pytest.warns(UserWarning, match="above 8 kHz"):
        assert not len(evidssl.locate(audio, "cross-4cm", sample_rate=96_000).heard)
    assert gap(evidssl.locate(audio, "cross-4cm", sample_rate=96_000 / 6, speed_of_sound=343 / 6).bearings[0], 200) < 5


@pytest.mark.parametrize(("name", "rate"), [("ambix", 16_000), ("fuma", 48_000)])
@pytest.mark.parametrize(("azimuth", "elevation"), [(110, 20), (300, -30), (0, 0)])
def test_ambisonics(name, rate, azimuth, elevation):
    x, y, z = direction(azimuth, elevation)
    gains = {"ambix": [1, y, z, x, 0, 0, 0, 0, 0], "fuma": [0.5**0.5, x, y, z]}[name]
    audio = soxr.resample(with_hiss(np.outer(gains, voice(3))).T, 16_000, rate).T
    track = evidssl.locate(audio, name, sample_rate=rate)
    assert_found(track, azimuth, within=4)
    assert np.median(track.elevation) == pytest.approx(elevation, abs=6 if elevation >= 0 else 12)  # see the model card


@pytest.mark.parametrize(("scale", "azimuth"), [(1.2, 10), (1.3, 170), (1.3, 25), (1.4, 15)])
def test_a_pair_on_a_head_is_not_blanked_near_its_axis(scale, azimuth):
    pair = line([-0.09, 0.09])
    audio = plane_wave(scale * pair, azimuth, noise=0.1, frames=12)
    track, locator = locate(audio, pair), evidssl.Locator(pair, 16_000)
    assert track.active.mean() > 0.8 and gap(track.azimuth, azimuth)[track.active].max() < 20
    live = evidssl.Track.join([locator.process(chunk) for chunk in np.array_split(audio, 29, axis=1)])
    assert np.allclose(live.azimuth, track.azimuth, atol=0.1) and not locator.faults
