"""Recordings with known answers, made without the product's simulator."""

import numpy as np

import evidssl
from evidssl.basics.angles import gap
from evidssl.scenes.synthetic import synthetic_speech


def plane_wave(array, azimuth, *, elevation=0, frames=8, seed=0, sound=None, noise=0.02):
    """A far talker in a free field, at 16 kHz, with a little independent noise on each channel."""
    rng = np.random.default_rng(seed)
    sound = synthetic_speech(rng, frames * 3072) if sound is None else sound
    around, up = np.radians([azimuth, elevation])
    towards = [np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)]
    leads = evidssl.load_array(array).offsets @ towards / 343
    shifts = np.exp(2j * np.pi * leads[:, None] * np.fft.rfftfreq(len(sound), 1 / 16_000))
    audio = np.fft.irfft(np.fft.rfft(sound) * shifts, len(sound))
    audio += noise * audio.std() * rng.standard_normal(audio.shape)
    return (0.5 * audio / np.abs(audio).max()).astype(np.float32)


def locate(audio, array, **options):
    return evidssl.locate(audio, array, sample_rate=16_000, **options)


def assert_found(track, azimuth, within=3):
    assert gap(track.bearings[0], azimuth) < within
    assert np.median(gap(track.azimuth, azimuth)) < within
    assert track.active.mean() > 0.7
