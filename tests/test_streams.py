import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from signals import locate, plane_wave

import evidssl
from evidssl import InputError, Locator, Track
from evidssl.basics.angles import gap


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
