"""The learned smoother: on long recordings, across the seam at 0°, and where talkers change."""

import numpy as np
import pytest
import torch
from signals import locate, plane_wave

from evidssl import build_model, load_model
from evidssl.basics.angles import gap
from evidssl.inference.peaks import find_peaks
from evidssl.learning import smoothing
from evidssl.learning.recipes import Recipe
from evidssl.learning.training import first_network, fit
from evidssl.scenes.corpora import Sounds


def bearings(track, evidence):
    later = smoothing.smoothed(load_model().network, evidence, track.activity, track.grid)
    assert np.allclose(later.sum(axis=1), evidence.sum(axis=1), rtol=1e-3)
    return find_peaks(later, track.grid).azimuth[:, 0]


@pytest.mark.parametrize("frames", [1, 2, 8, 9, 22, 23, 24, 31, 129, 300])
def test_windows_keep_every_frame_in_its_place(frames):
    rng, grid = np.random.default_rng(frames), np.arange(0, 181, 2.0)
    evidence = rng.exponential(size=(frames, 91)).astype(np.float32)
    untrained = build_model("steernet", hindsight=4)  # which changes nothing
    assert np.allclose(smoothing.smoothed(untrained, evidence, rng.normal(size=frames), grid), evidence, rtol=1e-4)


def test_the_circle_has_no_seam():
    track = locate(plane_wave("respeaker-usb", 180, noise=1), "respeaker-usb")
    turned = bearings(track, np.roll(track.evidence, 90, axis=1))
    assert gap(turned, bearings(track, track.evidence) + 180).max() < 0.1


@pytest.mark.parametrize("array", ["pair-8cm", "respeaker-usb"])
@pytest.mark.parametrize("second", [75, 140])
def test_a_later_talker_does_not_draw_an_earlier_one(array, second):
    audio = np.hstack([plane_wave(array, azimuth, frames=10, seed=azimuth, noise=0.2) for azimuth in (50, second)])
    track = locate(audio, array, smooth=True)
    errors = gap(track.azimuth, np.repeat([50, second], 10))
    assert errors[:9][track.active[:9]].max() < 3 and errors[12:][track.active[12:]].max() < 3


@pytest.mark.parametrize("azimuth", [8, 172])
def test_smoothing_keeps_a_talker_near_the_axis(azimuth):
    assert gap(locate(plane_wave("pair-8cm", azimuth), "pair-8cm", smooth=True).bearings[0], azimuth) < 5


def test_one_frame_and_silence():
    assert gap(locate(plane_wave("pair-8cm", 60, frames=1), "pair-8cm", smooth=True).azimuth[0], 60) < 5
    silent = locate(np.zeros((2, 20_000)), "pair-8cm", smooth=True)
    assert not silent.active.any() and (silent.confidence < 0.2).all()


def test_a_run_inherits_its_starts_options_and_may_add_a_smoother(root, tmp_path):
    assert first_network(Recipe(start="steernet")).options == load_model().network.options
    start = str(root / "tests/released/model-1.safetensors")
    recipe = Recipe(start=start, options={"hindsight": 4}, steps=2, batch=4, frames=3)
    before = first_network(recipe)
    assert load_model(start).network.hindsight is None and not before.hindsight.shape.weight.any()
    assert torch.equal(before.weigher.stem.weight, load_model(start).network.weigher.stem.weight)
    assert fit(recipe, Sounds(), tmp_path, workers=0, device="cpu").network.hindsight.shape.weight.any()
