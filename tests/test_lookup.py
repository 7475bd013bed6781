"""The delay basis and the steering matrix give what a direct look-up of each pair's delays would."""

import numpy as np
import pytest

from evidssl import Array, load_array
from evidssl.basics.angles import direction
from evidssl.basics.arrays import GRID_STEP, line, ring
from evidssl.inference.lookup import BAND_EDGES, BASIS_ERROR, DELAYS, POWERS, hypotheses, lookup, whitened_waves

EIGHT = range(0, 360, 45)
ARRAYS = {name: load_array(name) for name in ("pair-8cm", "respeaker-usb", "kinect-v1", "uma-16", "ambeo-vr")} | {
    "ring of 30 cm": Array(ring(0.15, EIGHT)),
    "uneven line of 1 m": Array(line([0, 0.02, 0.3, 1])),
}
each_array = pytest.mark.parametrize("array", ARRAYS.values(), ids=ARRAYS)


def both_templates(table):
    """(pairs, parts of all powers and bins, delays or terms): the exact templates, and the table's."""
    waves = whitened_waves(table.spacing, DELAYS, np.radians(GRID_STEP)).swapaxes(1, 2)
    bands = [band for power in range(POWERS) for band in np.split(waves ** (power + 1), BAND_EDGES[1:-1], 1)]
    return np.hstack([part for band in bands for part in (band.real, band.imag)]), np.hstack(table.templates)


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@each_array
def test_the_basis_reproduces_every_pairs_templates(array):
    table = lookup(array)
    assert np.allclose(table.basis @ table.basis.T, np.eye(len(table.basis)), atol=1e-5)
    for exact, stored in zip(*both_templates(table), strict=True):
        assert relative_error(stored @ table.basis, exact) < BASIS_ERROR


@each_array
def test_the_steering_matrix_matches_direct_interpolation(array):
    table = lookup(array)
    exact, stored = both_templates(table)
    points = np.random.default_rng(0).standard_normal((len(table.pairs), 50, exact.shape[1]), np.float32)
    steered = np.tensordot(np.hstack(points @ stored), table.steering, 1)[..., table.shown]

    elevation, distance, scale = hypotheses(array).T
    sources, direct = distance[:, None, None] * direction(array.grid, elevation[:, None]), 0
    for scores, (first, second) in zip(points @ exact, array.offsets[table.channels[table.pairs]], strict=True):
        detour = np.linalg.norm(sources - second, axis=-1) - np.linalg.norm(sources - first, axis=-1)
        delays = scale[:, None] * detour / np.linalg.norm(first - second)
        direct += np.array([np.interp(delays, DELAYS, curve) for curve in scores]) / len(table.pairs)
    assert relative_error(steered, direct) < BASIS_ERROR


def test_compact_flat_arrays_use_six_pairs_and_others_eight():
    flat, wide, raised = ring(0.12, EIGHT), ring(0.13, EIGHT), ring(0.05, EIGHT)
    raised[::2, 2] = 0.05
    arrays = flat, wide, raised, line(0.02 * np.arange(8))
    assert [len(lookup(Array(positions)).pairs) for positions in arrays] == [6, 8, 8, 8]
