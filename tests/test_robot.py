"""Counting sources, elevation, ignored sectors and the exported graph."""

import json

import numpy as np
import onnxruntime
import pytest
from signals import assert_found, locate, plane_wave

import evidssl
from evidssl import InputError, Locator, Track
from evidssl.basics.angles import gap
from evidssl.inference.trust import find_peaks
from evidssl.models.onnx_graph import GRAPH

CLOUD = np.array([[4, -2, 1], [-4, 1, -3], [0, 5, 2], [1, -4, -3], [-2, -1, 4]]) / 100


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("azimuths", [[], [40], [40, 170], [40, 170, 290]])
def test_auto_counts_the_talkers(azimuths, smooth):
    noise = np.random.default_rng(0).normal(0, 1e-3, (7, 16 * 3072))
    audio = sum((plane_wave("uma-8", azimuth, frames=16, seed=azimuth) for azimuth in azimuths), noise)
    track = locate(audio, "uma-8", sources="auto", smooth=smooth)
    assert np.sort(track.bearings) == pytest.approx(azimuths, abs=3) and len(track) == 48


def test_auto_with_one_talker_promises_what_one_source_does():
    audio = plane_wave("pair-8cm", 60, noise=0.5)
    auto, one = locate(audio, "pair-8cm", sources="AUTO"), locate(audio, "pair-8cm")
    assert np.allclose(auto.margin[auto.active], one.margin[one.active])


@pytest.mark.parametrize(("array", "true", "reported"), [("uma-8", 40, 40), ("uma-8", -40, 40), (CLOUD, -25, -25)])
def test_elevation(array, true, reported):
    track = locate(plane_wave(array, 100, elevation=true), array)
    assert np.median(track.to_dataframe().elevation) == pytest.approx(reported, abs=4)


def test_a_line_has_no_elevation():
    track = locate(plane_wave("ps3-eye", 100), "ps3-eye")
    assert np.isnan(track.elevation).all() and "elevation" not in track.to_dataframe()


@pytest.mark.parametrize(("array", "loud", "sector"), [("uma-8", 5, (340, 30)), ("pair-8cm", 30, [(310, 350)])])
def test_an_ignored_source_is_never_reported(array, loud, sector):
    fan = plane_wave(array, loud, frames=16, seed=5)
    assert not locate(fan, array, ignore=sector).active.any()
    audio, locator = fan + 0.7 * plane_wave(array, 130, frames=16), Locator(array, 16_000, ignore=sector)
    track = locate(audio, array, ignore=sector, smooth=True)
    assert track.active.mean() > 0.5 and gap(track.azimuth[track.active], 130).max() < 10
    live = Track.join([locator.process(chunk) for chunk in np.split(audio, 8, 1)])
    assert (live.active == locate(audio, array, ignore=sector).active).all()


@pytest.mark.parametrize("sector", [(10, 10), (0, 360), (1, 2, 3), "left", (0, np.nan), [(0, 200), (180, 20)]])
def test_sectors_that_make_no_sense(sector):
    with pytest.raises(InputError, match=r"[Ii]gnor"):
        Locator("uma-8", 16_000, ignore=sector)


def test_the_options_on_the_command_line(run, recording):
    words = "locate", recording, "--array", "respeaker-usb", "--format", "json", "--sources", "auto"
    assert len(json.loads(run(*words, "--ignore=-20:20")[1])[0]["bearings"]) == 1
    assert json.loads(run(*words, "--ignore", "0-20", "--ignore", "180,220")[1])[0]["bearings"] == []
    assert "80:120" in run(*words, "--ignore", "left")[2]


@pytest.mark.parametrize("model", ["steernet", "steernet-pairwise"])
def test_the_exported_graph_of_a_line_gives_the_evidence_of_a_track(tmp_path, run, model):
    path, audio = tmp_path / "graph.onnx", plane_wave("pair-8cm", 300)
    assert run("export", path, "--array", "pair-8cm", "--front", 270, "--model", model) == (0, f"{path}\n", "")
    assert b"site-packages" not in path.read_bytes() and GRAPH.recognises(path)
    session, rows = onnxruntime.InferenceSession(path), []
    state = np.zeros(session.get_inputs()[1].shape, np.float32)
    for frame in np.split(audio, 8, axis=1):
        evidence, state = session.run(["evidence", "next_state"], {"audio": frame, "state": state})
        rows.append(evidence)
    track = locate(audio, evidssl.load_array("pair-8cm", front=270), model=model)
    assert_found(track, 300)
    assert gap(find_peaks(rows, track.grid).azimuth[:, 0], track.azimuth).max() < 0.1
    assert "SteerNet" in run("export", path, "--array", "pair-8cm", "--model", "tcrnn")[2]
