"""The learned smoother: on long recordings, across the seam at 0°, and where talkers change."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from signals import locate, plane_wave

from evidssl import build_model, load_array, load_model
from evidssl.basics.angles import gap
from evidssl.inference import smoothing
from evidssl.inference.backends import FrameOutputs
from evidssl.inference.trust import find_peaks
from evidssl.learning.recipes import Recipe
from evidssl.learning.training import first_network, fit
from evidssl.scenes.corpora import Sounds


def bearings(track, evidence):
    later = smoothing.with_hindsight(load_model("steernet-pairwise").network, evidence, track.activity, track.grid)
    assert np.allclose(later.sum(axis=1), evidence.sum(axis=1), rtol=1e-3)
    return find_peaks(later, track.grid).azimuth[:, 0]


@pytest.mark.parametrize("frames", [1, 2, 8, 9, 22, 23, 24, 31, 129, 300])
def test_windows_keep_every_frame_in_its_place(frames):
    rng, grid = np.random.default_rng(frames), np.arange(0, 181, 2.0)
    evidence = rng.exponential(size=(frames, 91)).astype(np.float32)
    untrained = build_model("steernet-pairwise", hindsight=4)  # which changes nothing
    assert np.allclose(
        smoothing.with_hindsight(untrained, evidence, rng.normal(size=frames), grid), evidence, rtol=1e-4
    )


@pytest.mark.parametrize(("frames", "cuts"), [(3, []), (285, [3]), (288, [240]), (900, [24, 48, 600, 897])])
def test_steernets_windows_show_no_seam(frames, cuts):
    model, array = load_model(), load_array("cross-4cm")
    outputs = model.backend.listen(plane_wave(array, 70, frames=frames // 3, noise=2), array, "exp")
    blocks = [outputs.frames(*ends) for ends in pairwise([0, *cuts, frames])]
    windowed = FrameOutputs.join(list(smoothing.smoothed(model.backend, blocks, array, 3)))
    whole = model.backend.smooth(outputs.maps, array)
    whole[:, :2] = (whole[:, :2] + outputs.maps[:, :2]) / 2
    assert np.allclose(windowed.maps, whole, atol=1e-3)
    assert frames == 3 or not np.allclose(windowed.maps, outputs.maps, atol=0.1)


def test_the_pairwise_smoother_shows_no_seam_between_its_windows():
    track = locate(plane_wave("pair-8cm", 70, frames=160, noise=1), "pair-8cm", model="steernet-pairwise", smooth=True)
    steps = np.abs(np.diff(track.azimuth))
    assert steps[smoothing.SPAN - 1 :: smoothing.SPAN].mean() < 0.15  # degrees, against an error of about one


def test_the_circle_has_no_seam():
    track = locate(plane_wave("respeaker-usb", 180, noise=1), "respeaker-usb", model="steernet-pairwise")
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
    recipe = Recipe(model="steernet-pairwise", start=start, options={"hindsight": 4}, steps=2, batch=4, frames=3)
    before = first_network(recipe)
    assert load_model(start).network.hindsight is None and not before.hindsight.shape.weight.any()
    assert torch.equal(before.weigher.stem.weight, load_model(start).network.weigher.stem.weight)
    assert fit(recipe, Sounds(), tmp_path, workers=0, device="cpu").network.hindsight.shape.weight.any()
