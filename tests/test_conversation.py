"""Who speaks where and when, and never the fan."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import soundfile
from pyannote.core import Annotation, Segment, Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate
from signals import in_a_room, locate, plane_wave, voice, with_hiss

import evidssl
from evidssl import Locator, Track
from evidssl.basics.angles import gap
from evidssl.inference.source_tracker import SourceTracker
from evidssl.learning.metrics import diarisation_errors
from evidssl.scenes.synthetic import fan
from evidssl.use.demo import conversation

TALK = conversation(burst=False)


def der(truth, turns):
    errors = diarisation_errors(truth, [turn[:3] for turn in turns])
    return (errors["missed"] + errors["extra"] + errors["confused"]) / errors["spoken"]


@pytest.mark.parametrize("hop", [0.064, 0.192, 0.384])
@pytest.mark.parametrize("smooth", [False, True])
def test_the_turns_of_a_conversation(hop, smooth):
    track = locate(TALK.audio, TALK.array, sources="auto", hop=hop, smooth=smooth)
    assert np.allclose(np.diff(np.unique(track.time)), hop) and track.time[0] == pytest.approx(hop / 2)
    assert der(TALK.turns, track.turns) < 0.06
    assert any(7.6 < turn.start < turn.end < 8.7 and gap(turn.azimuth, 40) < 5 for turn in track.turns)  # the remark
    assert [source.speech for source in track.summary] == [True, True, True, False]
    assert gap(np.sort(track.bearings[:3]), TALK.seats).max() < 3 and gap(track.bearings[3], TALK.fan) < 5


def test_a_stream_gives_the_files_rows_and_turns():
    options = {"sources": "auto", "hop": 0.064}
    locator, whole = Locator(TALK.array, 16_000, **options), locate(TALK.audio, TALK.array, **options)
    live = Track.join([locator.process(chunk) for chunk in np.array_split(TALK.audio, 333, axis=1)])
    assert np.array_equal(live.source[whole.active], whole.source[whole.active])
    assert [turn[:3] for turn in live.turns] == [turn[:3] for turn in whole.turns]


@pytest.fixture(scope="module")
def beside_a_fan():
    talk = in_a_room("respeaker-usb", np.pad(voice(4), 48_000), 250, elevation=15)
    return with_hiss(
        talk + 0.3 * in_a_room("respeaker-usb", fan(np.random.default_rng(0), 160_000), 110, distance=2), -40
    )


def test_one_source_follows_speech_while_there_is_any(beside_a_fan):
    track = locate(beside_a_fan, "respeaker-usb")
    talking, quiet = (track.time > 3.3) & (track.time < 7), (track.time > 0.5) & (track.time < 2.9) | (track.time > 8)
    assert gap(track.azimuth[talking], 250).max() < 5 and (track.speech[talking] > 0.9).all()
    assert np.median(gap(track.azimuth[quiet], 110)) < 5 and (track.speech[quiet] < 0.2).all()
    assert track.margin[talking].max() < 5 and gap(track.bearings[0], 250) < 3
    assert [(round(turn.start), round(turn.end)) for turn in track.turns] == [(3, 7)]


@pytest.mark.parametrize(("kind", "azimuth"), [("speech", 250), ("Other", 110)])
def test_a_kind_leaves_out_the_other(beside_a_fan, kind, azimuth):
    track = locate(beside_a_fan, "respeaker-usb", kind=kind, sources="auto")
    assert gap(track.heard, [azimuth]).item() < 5 and gap(track.azimuth[track.active], azimuth).max() < 15


def test_a_second_talker_widens_no_margin():
    first, second = (plane_wave("uma-8", azimuth, frames=16, seed=azimuth, noise=0.2) for azimuth in (40, 200))
    alone, together = locate(first, "uma-8"), locate(first + second, "uma-8")
    assert np.median(together.margin) < 2 * np.median(alone.margin) and np.median(together.confidence) > 0.95


def test_nine_talkers_keep_their_seats_through_a_long_pause():
    seats = np.arange(10, 360, 40)
    round_one = np.hstack([plane_wave("uma-8", seat, frames=7, seed=seat) for seat in seats])
    hush = np.random.default_rng(0).normal(0, 1e-3, (7, 150 * 16_000)).astype(np.float32)
    track = locate(np.hstack([round_one, hush, round_one[:, ::1]]), "uma-8", sources="auto")
    assert [turn.source for turn in track.turns] == [*range(9)] * 2
    assert gap([turn.azimuth for turn in track.turns], np.tile(seats, 2)).max() < 3


@pytest.mark.parametrize("hop", [0.064, 0.192])
@pytest.mark.parametrize("speeds", [(10, -10), (25, -15), (20, 0)])
@pytest.mark.parametrize("seed", range(3))
def test_walkers_keep_their_numbers_when_they_cross(hop, speeds, seed):
    rng, times = np.random.default_rng(seed), np.arange(-4, 4, hop)
    truth = 355 + np.outer(times, speeds)
    peaks, presence = (truth + rng.normal(0, 1.5, truth.shape)) % 360, 1.0 * (rng.random(truth.shape) > 0.1)
    merged = gap(*truth.T) < 12
    peaks[merged, 0], presence[merged] = truth[merged].mean(axis=1) % 360, [1, 0]
    presence[[0, -1]] = 1
    numbers = SourceTracker(hop)(peaks, np.full(peaks.shape, 4), np.ones(peaks.shape), presence)
    assert numbers[-1].tolist() == [0, 1] and numbers.max() == 1


def test_a_real_walker_is_one_source():
    scene = evidssl.use.demo.demo_scene()
    track = locate(scene.audio[:, :64_000], scene.array, sources="auto")
    assert len(track.heard) == 1 and track.summary[0].margin > 30  # the margin takes in the walk


def test_pyannote_reads_our_rttm_and_agrees_on_the_error(tmp_path, run):
    soundfile.write(tmp_path / "a meeting.wav", TALK.audio.T, 16_000)
    (tmp_path / "ours.txt").write_text(
        run("locate", tmp_path / "a meeting.wav", "--array", "respeaker-usb", "--format", "rttm")[1]
    )
    truth, lines = Annotation(), []
    for seat, start, end in [*TALK.turns[:-1], (1, 17.0, 18.0)]:  # wrong on purpose, so that every part has errors
        truth[Segment(start, end), seat] = seat
        lines.append(f"SPEAKER a_meeting 1 {start} {end - start:.2f} <NA> <NA> {seat} <NA> <NA>\n")
    (tmp_path / "truth.RTTM").write_text("".join(lines))
    theirs = DiarizationErrorRate(collar=0.2)(
        truth, load_rttm(tmp_path / "ours.txt")["a_meeting"], uem=Timeline([Segment(0, 20)])
    )
    ours = json.loads(run("evaluate", tmp_path / "truth.RTTM", "--array", "respeaker-usb", "--format", "json")[1])
    assert ours["overall"]["der"] == pytest.approx(100 * theirs, abs=0.01) and 5 < 100 * theirs < 25
    table = pd.read_csv(
        io.StringIO(run("locate", tmp_path / "a meeting.wav", "--array", "respeaker-usb", "--format", "turns")[1])
    )
    assert list(table) == ["source", "start", "end", "azimuth", "margin"] and table.source.nunique() == 3


def test_ten_minutes_stay_steady_and_plot_with_a_lane_for_each_source():
    track = locate(np.tile(TALK.audio, 33), TALK.array, sources="auto")
    truth = [(seat, start + 19.2 * n, end + 19.2 * n) for n in range(33) for seat, start, end in TALK.turns]
    assert der(truth, track.turns) < 0.06 and len(track.summary) == 4
    _, lanes, bottom = track.plot().axes
    assert len(lanes.get_yticklabels()) == 4 and bottom.get_xlabel() == "Time (min)"
