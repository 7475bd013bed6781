"""The simulator against closed forms and against pyroomacoustics."""

import numpy as np
import pyroomacoustics as pra
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from evidssl import InputError, load_array
from evidssl.basics.angles import direction, gap
from evidssl.scenes.motion import LOW_CUT, crossfaded, propagate
from evidssl.scenes.rooms import LEAD, Room, active_power, diffuse_mixer, diffuse_noise, early_responses
from evidssl.scenes.scene import Source, render
from evidssl.scenes.synthetic import synthetic_speech
from evidssl.studies.comparisons import srp_azimuths

PAIR = np.array([[2.0, 2.0, 1.3], [2.08, 2.0, 1.3]])
TALKER = np.array([[4.0, 3.7, 1.6]])
IMPULSE = np.eye(1, 24_000)[0]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@given(st.floats(0.1, 20))
def test_direct_path_delay_and_gain(distance):
    response = early_responses(Room((30, 5, 5), 0), np.array([[1 + distance, 2, 2]]), np.array([[1.0, 2, 2]]))[0, 0]
    frequencies = np.array([200, 1000, 4000, 6500])
    measured = signal.freqz(response, worN=frequencies, fs=16_000)[1]
    exact = np.exp(-2j * np.pi * frequencies * (distance / 343 + LEAD / 16_000)) / distance
    assert np.abs(measured / exact - 1).max() < 0.01


@pytest.mark.parametrize("rt60", [0.2, 0.5, 1.3])
@pytest.mark.parametrize("size", [(5, 4, 2.5), (10, 8, 6)])
def test_measured_rt60(rng, size, rt60):
    response = propagate(rng, Room(size, rt60), IMPULSE, TALKER, PAIR)[0]
    assert pra.experimental.measure_rt60(response, 16_000, decay_db=30) == pytest.approx(rt60, rel=0.12)


@pytest.mark.parametrize("rt60", [0.25, 0.5])
def test_against_a_full_order_render(rng, rt60):
    room = Room((7, 6, 3.2), rt60, (1, 0.7, 0.5, 0.9, 0.6, 1))
    shoebox = room.shoebox(pra.inverse_sabine(rt60, room.size)[1])
    shoebox.add_source(TALKER[0])
    shoebox.add_microphone_array(PAIR.T)
    shoebox.compute_rir()
    for ours, (theirs,) in zip(propagate(rng, room, IMPULSE, TALKER, PAIR), shoebox.rir, strict=True):
        theirs = signal.sosfilt(LOW_CUT, theirs[40:])
        assert np.corrcoef(ours[:700], theirs[:700])[0, 1] > 0.99
        assert 10 * np.log10((ours**2).sum() / (theirs**2).sum()) == pytest.approx(0, abs=0.6)


def test_a_large_dry_room_keeps_its_direct_sound(rng):
    source, places = np.array([[26.0, 7, 2]]), np.array([[3.0, 7, 2], [3, 7.08, 2]])
    in_room, in_the_open = (propagate(rng, Room((30, 15, 6), rt60), IMPULSE, source, places)[0] for rt60 in (0.3, 0))
    arrival = round(23 / 343 * 16_000)
    assert in_the_open[arrival] == pytest.approx(1 / 23, rel=0.1)
    assert np.allclose(in_room[: arrival + 2], in_the_open[: arrival + 2], atol=0.001)


@pytest.mark.parametrize("snr", [-5, 15])
def test_measured_snr(snr):
    centre, array = np.array([3, 3, 1.5]), load_array("pair-8cm")
    source = Source(synthetic_speech(np.random.default_rng(1), 20 * 3072), centre + 2.5 * direction([40]))
    clean, noisy = (
        render(np.random.default_rng(0), Room((8, 8, 3), 0), array, centre, [source], frames=20, snr=level).audio
        for level in (np.inf, snr)
    )
    assert 10 * np.log10(active_power(clean) / active_power(noisy - clean)) == pytest.approx(snr, abs=0.3)


def coherence_error(first, second, spacing):
    frequencies, cross = signal.csd(first, second, 16_000, nperseg=128)
    powers = signal.welch(first, nperseg=128, fs=16_000)[1] * signal.welch(second, nperseg=128, fs=16_000)[1]
    return np.abs(cross / np.sqrt(powers) - np.sinc(2 * frequencies * spacing / 343))[2:-1].mean()


@pytest.mark.parametrize("looped", [False, True])
def test_noise_has_a_diffuse_fields_coherence(rng, looped):
    array = load_array("uma-8")
    like = np.tile(rng.standard_normal(4000, np.float32), (1, 40)) if looped else None
    field = diffuse_noise(rng, diffuse_mixer(array.positions), 160_000, like)
    assert field.var(axis=1) == pytest.approx(field.var(), rel=0.05)
    for channel in range(1, 7):
        assert coherence_error(field[1], field[channel], array.gaps[1, channel]) < 0.03


def test_the_late_reverberation_is_diffuse_too(rng):
    tails = np.hstack([propagate(rng, Room((7, 6, 3), 1.3), IMPULSE, TALKER, PAIR)[:, 5000:9000] for _ in range(20)])
    assert coherence_error(*tails, 0.08) < 0.05


@pytest.mark.parametrize("pitch", [440, 3000])
def test_a_moving_tone_has_no_clicks(rng, pitch):
    tone = np.sin(2 * np.pi * pitch * np.arange(48_000) / 16_000)
    heard = propagate(rng, Room((7, 6, 3), 0.4), tone, np.linspace([1, 4, 1.5], [6, 3, 1.5], 32), PAIR)
    residue = signal.sosfilt(signal.butter(12, 6000, "highpass", fs=16_000, output="sos"), heard)[:, 10_000:-100]
    assert np.abs(residue).max() < 1e-3 * np.abs(heard).max()


@given(st.integers(2, 30), st.integers(100, 3000))
def test_fading_between_equal_responses_is_convolution(points, samples):
    rng = np.random.default_rng(0)
    sound, response = rng.standard_normal(samples, np.float32), rng.standard_normal(50, np.float32)
    faded = crossfaded(sound, np.tile(response, (points, 1, 1)))
    assert np.allclose(faded[0], np.convolve(sound, response)[:samples], atol=1e-3)


@pytest.mark.parametrize("azimuth", [35, 160, 290])
def test_an_independent_method_agrees_with_the_labels(rng, azimuth):
    centre = np.array([3, 3, 1.5])
    source = Source(rng.standard_normal(2 * 3072), centre + 2 * direction([azimuth]))
    scene = render(rng, Room((6, 6, 3), 0), load_array("uma-8"), centre, [source], frames=2, snr=30)
    assert gap(srp_azimuths(scene.audio, scene.array)[:, 0], scene.azimuth[0]).max() < 1.1


def test_a_source_outside_the_room_is_refused():
    with pytest.raises(InputError, match="outside"):
        early_responses(Room((3, 3, 3), 0.3), TALKER, PAIR)
