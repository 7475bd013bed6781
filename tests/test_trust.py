"""Peaks, metrics and calibration, on evidence whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidssl import load_model
from evidssl.basics.angles import gap
from evidssl.inference.source_tracker import SlotTracker
from evidssl.inference.trust import SOURCE_FEATURES, Calibration, find_peaks
from evidssl.learning.calibration import Trial, calibrate
from evidssl.learning.metrics import auroc, calibration_error, matched_errors

GRID = np.arange(0, 360, 2.0)


def bump(azimuth, width, grid=GRID):
    return np.exp(-0.5 * (gap(grid, azimuth) / width) ** 2)


@given(st.floats(0, 360), st.floats(1.2, 6))
def test_peaks_fall_between_cells(azimuth, width):
    assert gap(find_peaks(100 * bump(azimuth, width)[None], GRID).azimuth, azimuth) < 0.15


def test_the_ends_of_a_half_plane_are_not_neighbours():
    half = GRID[:91]
    peaks = find_peaks((2 * bump(2, 2, half) + bump(178, 2, half))[None], half, 2)
    assert peaks.azimuth[0] == pytest.approx([2, 178], abs=0.5)


@given(st.integers(0, 1000), st.integers(1, 6), st.sampled_from([91, 180]), st.sampled_from([0, 1e-20, 1, 1e8]))
def test_any_evidence_gives_distinct_peaks_and_sound_promises(seed, count, cells, scale):
    rng = np.random.default_rng(seed)
    peaks = find_peaks(scale * rng.random((3, cells)) ** 20, GRID[:cells], count)
    trust = Calibration.from_dict(load_model().calibration["causal"]).assess(peaks, rng.random((3, count)))
    assert all(len(set(row)) == count for row in peaks.azimuth)
    assert ((trust.margin > 0) & (trust.margin <= 180)).all()
    assert ((trust.confidence >= 0) & (trust.confidence <= 1)).all()


def test_calibration_mends_evidence_that_is_three_times_too_sure():
    rng = np.random.default_rng(0)

    def trial():
        widths = np.exp(rng.uniform(0.2, 1.6, (6, 1)))
        peaks = find_peaks(100 * bump(90, widths), GRID)
        errors = np.abs(rng.normal(0, 3 * widths))
        return Trial(peaks, np.full(6, 5.0), errors, np.ones((1, SOURCE_FEATURES)), np.zeros(1, bool))

    calibration, fresh = calibrate([trial() for _ in range(400)]), [trial() for _ in range(300)]
    errors = np.concatenate([t.errors for t in fresh]).ravel()
    for level in (0.6, 0.9):
        margin, confidence = np.hstack([calibration.assess(t.peaks, np.ones((6, 1)), level) for t in fresh])[..., 0]
        assert (errors <= margin).mean() == pytest.approx(level, abs=0.04)
    assert calibration_error(confidence, errors < 10) < 4


def test_auroc_counts_ties_as_half():
    assert auroc(np.array([1.0, 2, 2, 3]), np.array([False, False, True, True])) == 3.5 / 4


def test_two_truths_cannot_share_an_estimate():
    errors = matched_errors(np.array([[10.0], [20.0]]), np.ones((2, 1), bool), np.array([[12.0, 120.0]]))
    assert errors.tolist() == [[2, 100]]


def test_a_number_waits_through_a_pause_and_a_newcomer_gets_a_new_one():
    azimuth = np.array([[40.0, 300], [200, 100], [205, 45], [42, 120]])
    presence = np.array([[0.9, 0.1], [0.9, 0.1], [0.9, 0.9], [0.9, 0.1]])
    numbered = np.take_along_axis(azimuth, SlotTracker(2)(azimuth, presence), axis=1)
    assert numbered.tolist() == [[40, 300], [100, 200], [45, 205], [42, 120]]
