"""The shipped model finds what it should, through the Python interface."""

import json

import numpy as np
import pytest
import soxr
import torch
from signals import assert_found, locate, plane_wave

import evidssl
from evidssl.basics.angles import direction, gap
from evidssl.basics.arrays import line, ring
from evidssl.basics.presets import PRESETS
from evidssl.scenes.rooms import diffuse_mixer, diffuse_noise
from evidssl.scenes.synthetic import claps, coloured_noise

MICROPHONES = [name for name, array in PRESETS.items() if not array.ambisonic]
SHAPES = {
    "2 cm pair": line([-0.01, 0.01]),
    "1 m pair": line([-0.5, 0.5]),
    "long line": line([-0.96, -0.32, -0.08, -0.04, 0, 0.04, 0.08, 0.32, 0.96]),
    "32 in a ring": ring(0.05, np.arange(32) * 360 / 32),
    "32 in a cloud": np.random.default_rng(0).uniform(-0.1, 0.1, (32, 3)),
    "1 m triangle": ring(0.58, [0, 120, 240]),
    "two pairs far apart": line([-1.0, -0.92, 0.92, 1.0]),
    "upright square": ring(0.05, [45, 135, 225, 315])[:, [0, 2, 1]],
    "far from the origin": ring(0.05, [0, 120, 240]) + np.array([10, -20, 1.5]),
}


@pytest.mark.parametrize("array", [*MICROPHONES, *SHAPES.values()], ids=[*MICROPHONES, *SHAPES])
def test_any_array(array):
    for azimuth in (57.3, 231.0):
        truth = evidssl.load_array(array).bearing(direction(azimuth))
        assert_found(locate(plane_wave(array, azimuth, frames=5), array), truth)


@pytest.mark.parametrize("azimuth", [0, 0.7, 90, 180, 359.2])
@pytest.mark.parametrize("elevation", [-20, 50])
def test_all_round_and_off_the_plane(azimuth, elevation):
    track = locate(plane_wave("respeaker-usb", azimuth, elevation=elevation, frames=5), "respeaker-usb")
    assert_found(track, azimuth, within=2)
    assert ((track.azimuth >= 0) & (track.azimuth < 360)).all()


@pytest.mark.parametrize("azimuth", [8, 172])
def test_near_a_pairs_axis(azimuth):
    assert_found(locate(plane_wave("pair-8cm", azimuth), "pair-8cm"), azimuth, within=5)


def test_lines_report_their_half_plane():
    along_y = [[0, -0.04], [0, 0.04]]
    assert_found(locate(plane_wave(along_y, 210), along_y), 330)
    track = locate(plane_wave("pair-8cm", 60), evidssl.load_array("pair-8cm", front=270))
    assert_found(track, 300)
    assert "180° anticlockwise to 360°" in repr(track)


def test_columns():
    track = locate(plane_wave("cross-4cm", 100)[:, :-1], "cross-4cm")
    table = track.to_dataframe()
    assert list(table) == [
        "time",
        "source",
        "azimuth",
        "margin",
        "confidence",
        "uncertainty",
        "active",
        "elevation",
        "speech",
    ]
    assert np.allclose(track.time, 0.096 + 0.192 * np.arange(7)) and table.active.dtype == bool
    assert track.evidence.shape == (7, len(track.grid))
    assert np.allclose(track.uncertainty, evidssl.Opinion(track.evidence).uncertainty)


@pytest.mark.parametrize(
    "change",
    [
        lambda audio: audio * 1e-6,
        lambda audio: audio * 0.01 + 0.3,
        lambda audio: audio * np.array([[1], [0.2], [3], [1]]),
        lambda audio: (audio * 2**31).astype(np.int32),
        lambda audio: np.asfortranarray(audio, np.float64),
        lambda audio: torch.tensor(audio, requires_grad=True),
        lambda audio: audio.tolist(),
        lambda audio: np.vstack([audio.sum(0), audio, 0 * audio[0]]),
    ],
    ids=["faint", "offset", "gains", "int32", "fortran", "tensor", "list", "whole stream"],
)
def test_what_should_not_matter(change):
    audio = plane_wave("respeaker-usb", 123)
    expected, track = locate(audio, "respeaker-usb"), locate(change(audio), "respeaker-usb")
    assert gap(track.azimuth, expected.azimuth).max() < 0.1
    assert np.allclose(track.confidence, expected.confidence, atol=0.01)


@pytest.mark.parametrize("rate", [8_000, 11_025, 44_100, 96_000])
def test_any_rate(rate):
    audio = soxr.resample(plane_wave("respeaker-usb", 123).T, 16_000, rate).T
    assert_found(evidssl.locate(audio, "respeaker-usb", sample_rate=rate), 123)


def test_an_offset_does_not_matter_at_another_rate():
    audio = 0.02 * soxr.resample(plane_wave("respeaker-usb", 123).T, 16_000, 48_000).T
    clean, offset = (evidssl.locate(audio + level, "respeaker-usb", sample_rate=48_000) for level in (0, 0.3))
    assert gap(clean.azimuth, offset.azimuth).max() < 1


def test_named_channels():
    audio = plane_wave("cross-4cm", 20)
    assert_found(locate(np.vstack([audio[::-1], audio[:1]]), "cross-4cm", channels=[3, 2, 1, 0]), 20)


@pytest.mark.parametrize("make", [claps, coloured_noise])
def test_clipped_sounds_other_than_speech(make):
    audio = plane_wave("uma-8", 300, sound=make(np.random.default_rng(0), 10 * 3072)).clip(-0.1, 0.1)
    assert gap(locate(audio, "uma-8").heard, [300]).item() < 3


@pytest.mark.parametrize("sources", [1, 3])
@pytest.mark.parametrize("rate", [16_000, 48_000])
@pytest.mark.parametrize("value", [0, 0.25])
def test_digital_silence(value, rate, sources):
    track = evidssl.locate(
        np.outer([1, -1, 2, 3], np.full(rate, value)), "cross-4cm", sample_rate=rate, sources=sources
    )
    assert all(np.isfinite(column).all() for column in track.columns.values())
    assert not track.active.any() and track.confidence.max() < 0.1 and track.uncertainty.min() > 0.99
    assert np.isfinite(track.bearings).sum() == sources and not len(track.heard)


@pytest.mark.parametrize("name", ["pair-8cm", "respeaker-usb"])
@pytest.mark.parametrize("spread", [1, 1000], ids=["diffuse", "independent"])
def test_noise_is_no_source(name, spread):
    noise = diffuse_noise(np.random.default_rng(0), diffuse_mixer(spread * PRESETS[name].positions), 50 * 3072)
    track = locate(noise, name)
    assert track.active.mean() < 0.05 and np.median(track.confidence) < 0.2


def test_a_pause_and_a_new_talker():
    hush = 2e-3 * np.random.default_rng(0).standard_normal((4, 8 * 3072))
    track = locate(np.hstack([plane_wave("cross-4cm", 40), hush, plane_wave("cross-4cm", 250, seed=1)]), "cross-4cm")
    assert not track.active[11:16].any()
    assert track.active[18:].all() and gap(track.azimuth[18:], 250).max() < 5


def test_two_talkers_keep_their_numbers():
    audio = plane_wave("uma-8", 40, frames=20) + plane_wave("uma-8", 160, frames=20, seed=1)
    track = locate(audio, "uma-8", sources=3)
    assert len(track) == 60 and len(track.bearings) == 3
    assert gap(np.sort(track.heard), [40, 160]).max() < 3
    for source in (0, 1):
        assert np.ptp(track.azimuth[track.active & (track.source == source)]) < 10
    assert track.active[track.source == 2].mean() < 0.2


def test_doubt_rises_with_noise_and_margins_with_the_level():
    tracks = [locate(plane_wave("pair-8cm", 70, noise=noise, frames=12), "pair-8cm") for noise in (0.1, 3, 10, 30)]
    assert (np.diff([track.uncertainty.mean() for track in tracks]) > 0).all()
    assert (np.diff([track.margin.mean() for track in tracks]) > 0).all()
    margins = [locate(plane_wave("pair-8cm", 70), "pair-8cm", level=level).margin for level in (0.5, 0.9, 0.99)]
    assert (np.diff(margins, axis=0) > 0).all()


def test_hindsight_helps_the_first_frames_and_leaves_silence_alone():
    gains = []
    for seed in range(6):
        audio = np.pad(plane_wave("pair-8cm", 70, noise=2, seed=seed), [(0, 0), (0, 3 * 3072)])
        causal, smooth = (locate(audio, "pair-8cm", smooth=choice) for choice in (False, True))
        assert np.array_equal(causal.time, smooth.time) and smooth.active[1:8].all() and not smooth.active[8:].any()
        gains.append(gap(causal.azimuth[:3], 70) - gap(smooth.azimuth[:3], 70))
    assert np.mean(gains) > 0


def test_a_minute_does_not_drift():
    track = locate(plane_wave("pair-8cm", 50, frames=320, noise=0.5), "pair-8cm")
    assert gap(track.azimuth[-50:], 50).max() < 3 and track.active[-50:].all()


def test_real_recordings(data):
    folder = data / "real/respeaker"
    clips = [clip for clip in json.loads((folder / "manifest.json").read_text())["clips"] if clip["azimuth"] == 180]
    assert clips
    for clip in clips:
        assert gap(evidssl.locate(folder / clip["file"], "respeaker-usb").heard, 180).item() < 3
