"""Recordings with known answers, made without the product's simulator."""

import struct

import numpy as np
import pyroomacoustics as pra

import evidssl
from evidssl.basics.angles import direction, gap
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


def padded_24(audio):
    """`audio` as arecord writes S24_LE: a WAV header for a pipe, and 24 bits in the low bytes of four."""
    fields = 16, 1, len(audio), 16_000, 64_000 * len(audio), 4 * len(audio), 24, b"data", 2**31
    return b"RIFF\x24\0\0\x80WAVEfmt " + struct.pack("<IHHIIHH4sI", *fields) + (audio.T * 2**23).astype("<i4").tobytes()


def in_a_room(array, sound, azimuth, *, elevation=0, distance=1.5, speed=343):
    """`sound` in a room with an RT60 of 0.35 s, rendered by pyroomacoustics, at unit level."""
    size, centre = [8, 7.3, 3.4], np.array([4.1, 3.7, 1.1])
    room = pra.ShoeBox(size, fs=16_000, materials=pra.Material(pra.inverse_sabine(0.35, size)[0]), max_order=10)
    room.set_sound_speed(speed)
    room.add_source(centre + distance * direction(azimuth, elevation), sound)
    room.add_microphone_array((centre + evidssl.load_array(array).offsets).T)
    room.simulate()
    audio = room.mic_array.signals[:, : len(sound)]
    return (audio / audio.std()).astype(np.float32)


def voice(seconds, seed=0):
    return synthetic_speech(np.random.default_rng(seed), round(seconds * 16_000))


def with_hiss(audio, decibels=-30):
    return audio + 10 ** (decibels / 20) * audio.std() * np.random.default_rng(0).standard_normal(
        audio.shape, np.float32
    )


def locate(audio, array, **options):
    return evidssl.locate(audio, array, sample_rate=16_000, **options)


def assert_found(track, azimuth, within=3):
    assert gap(track.bearings[0], azimuth) < within
    assert np.median(gap(track.azimuth, azimuth)) < within
    assert track.active.mean() > 0.7
