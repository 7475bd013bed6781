import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from signals import locate, plane_wave

import evidssl
from evidssl import InputError, Locator, Track
from evidssl.basics.angles import gap
from evidssl.basics.arrays import ring
from evidssl.inference.listener import Listener
from evidssl.inference.locate import CHUNK_SAMPLES


def assert_same(first, second):
    assert np.array_equal(first.time, second.time) and np.array_equal(first.active, second.active)
    assert gap(first.azimuth, second.azimuth).max() < 0.1
    assert np.allclose(first.margin, second.margin, rtol=0.01)


@settings(max_examples=8)
@given(st.sampled_from([16_000, 44_100]), st.lists(st.integers(0, 70_000), max_size=12), st.integers(1, 2))
def test_any_chunks_give_the_files_track(rate, cuts, sources):
    audio = soxr.resample((plane_wave("cross-4cm", 30) + plane_wave("cross-4cm", 150, seed=1)).T, 16_000, rate).T
    locator = Locator(array="cross-4cm", sample_rate=rate, sources=sources)
    pieces = [locator.process(chunk) for chunk in np.split(audio, sorted(cuts), axis=1)]
    assert_same(
        Track.join([*pieces, locator.flush()]), evidssl.locate(audio, "cross-4cm", sample_rate=rate, sources=sources)
    )


@pytest.mark.parametrize("from_file", [True, False])
def test_a_wide_fast_recording_is_read_in_capped_chunks_and_gives_the_same_track(tmp_path, monkeypatch, from_file):
    array, path = ring(0.1, np.arange(64) * 360 / 64), tmp_path / "wide.wav"
    audio = soxr.resample(plane_wave(array, 130, frames=6).T, 16_000, 96_000).T
    locator = Locator(array, 96_000)
    whole = Track.join([locator.process(audio), locator.flush()])

    sizes, feed = [], Listener.feed
    monkeypatch.setattr(Listener, "feed", lambda self, chunk: sizes.append(chunk.size) or feed(self, chunk))
    soundfile.write(path, audio.T, 96_000, "FLOAT")
    assert_same(evidssl.locate(path if from_file else audio, array, sample_rate=96_000), whole)
    assert max(sizes) <= CHUNK_SAMPLES + 64 < audio.size / 3 and sum(sizes) == audio.size  # + one sample of rounding
    assert gap(whole.bearings[0], 130) < 3


def test_later_sound_changes_no_earlier_frame():
    start = plane_wave("pair-8cm", 60)
    first, second = (locate(np.hstack([start, plane_wave("pair-8cm", a)]), "pair-8cm") for a in (60, 150))
    assert np.allclose(first.evidence[:8], second.evidence[:8], rtol=1e-3)


def test_flush_resets_and_a_refused_chunk_loses_nothing():
    audio, locator = plane_wave("respeaker-usb", 60), Locator("respeaker-usb", 16_000)
    locator.process(plane_wave("respeaker-usb", 200)[:, :10_000])
    assert len(locator.flush()) == 0
    first = locator.process(audio[:, :5000])
    for bad in (np.full((4, 100), np.nan), np.zeros((3, 100)), np.zeros((6, 100))):
        with pytest.raises(InputError):
            locator.process(bad)
    assert_same(Track.join([first, locator.process(audio[:, 5000:])]), locate(audio, "respeaker-usb"))


def test_a_frame_comes_back_with_its_last_sample_from_a_reused_buffer():
    audio, locator, buffer = plane_wave("pair-8cm", 60, frames=2), Locator("pair-8cm", 16_000), np.zeros((2, 1024), "f")
    pieces = []
    for chunk in np.split(audio, 6, axis=1):
        buffer[:] = chunk
        pieces.append(locator.process(buffer))
    assert [len(piece) for piece in pieces] == [0, 0, 1, 0, 0, 1]
    assert pieces[0].to_dataframe().empty and "0 frames" in repr(pieces[0])
    assert_same(Track.join(pieces), locate(audio, "pair-8cm"))
