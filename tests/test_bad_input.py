"""Bad input gets one line that names the cause; doubtful input gets no confident bearing."""

import numpy as np
import pytest
import soundfile
from signals import assert_found, locate, plane_wave

import evidssl
from evidssl import InputError
from evidssl.basics.angles import gap

AUDIO = plane_wave("respeaker-usb", 200)
WITH_NAN = np.where(np.arange(AUDIO.shape[1]) == 16_000, np.nan, AUDIO)


@pytest.mark.parametrize(
    ("audio", "options", "cause"),
    [
        (AUDIO.T, {}, "Transpose"),
        (AUDIO[:3].T, {}, "Transpose"),
        (AUDIO[0], {}, "mono"),
        (AUDIO[:3], {}, "3 channels, but the array 'respeaker-usb' takes 4 or 6"),
        (AUDIO[:, :3071], {}, "shorter than one frame"),
        (AUDIO[:, :0], {}, "shorter than one frame"),
        (WITH_NAN, {}, "NaN.* at 1.000 s"),
        (AUDIO * 1e30, {}, "absurdly large"),
        (AUDIO[None], {}, "shaped"),
        (AUDIO * 1j, {}, "real numbers"),
        (None, {}, "real numbers"),
        ([[0, 1], [0]], {}, "differ in length"),
        (AUDIO, {"sample_rate": None}, "Give sample_rate"),
        (AUDIO, {"sample_rate": 48}, "out of range"),
        (AUDIO, {"sample_rate": "16000"}, "as a number"),
        (AUDIO, {"sources": 0}, "1 to 6"),
        (AUDIO, {"sources": 1.5}, "whole number"),
        (AUDIO, {"level": 90}, "probability"),
        (AUDIO, {"hop": 0.1}, "multiple of 0.064"),
        (AUDIO, {"hop": "fast"}, "multiple of 0.064"),
        (AUDIO, {"hop": 0.064, "model": "gcc-phat"}, "0.192 s, or use the default"),
        (AUDIO, {"kind": "speach"}, "Did you mean 'speech'"),
        (AUDIO, {"kind": "speech", "model": "gcc-phat"}, "cannot tell speech"),
        (AUDIO, {"band": (9000, 12000)}, "125 to 8000 Hz"),
        (AUDIO, {"band": (6000, 4000)}, "Widen it"),
        (AUDIO, {"band": 4000}, "edges in hertz"),
        (AUDIO, {"speed_of_sound": 1.48}, "metres per second"),
        (AUDIO, {"channels": [0, 1, 2, 2]}, "4 different"),
        (AUDIO, {"channels": [1, 2, 3, 4]}, "from 0 to 3"),
        (AUDIO, {"model": "stearnet"}, "Did you mean 'steernet'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_samples_and_options(audio, options, cause):
    with pytest.raises(InputError, match=cause) as error:
        evidssl.locate(audio, "respeaker-usb", **{"sample_rate": 16_000} | options)
    assert isinstance(error.value, ValueError) and "\n" not in str(error.value)


def write(audio, subtype=None):
    return lambda path: soundfile.write(path, audio.T, 16_000, subtype)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "holds no sound files"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("hello"), "not audio"),
        (write(AUDIO[:1]), "mono"),
        (write(AUDIO[:2]), "Presets that fit: pair-8cm"),
        (write(AUDIO[:, :0]), "shorter than one frame"),
        (write(AUDIO[:, :4]), "shorter than one frame"),
        (write(AUDIO[:2, :4]), "2 channels"),
        (write(WITH_NAN, "FLOAT"), "NaN"),
    ],
)
def test_bad_files(tmp_path, run, make, cause):
    make(tmp_path / "bad.wav")
    status, out, err = run("locate", tmp_path / "bad.wav", "--array", "respeaker-usb", "--plot", tmp_path / "a.png")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err and "bad.wav" in err
    assert {path.name for path in tmp_path.iterdir()} <= {"bad.wav"}


FORMATS = [
    *[("WAV", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT")],
    *[(kind, None) for kind in ("WAVEX", "RF64", "W64", "FLAC", "AIFF", "OGG", "AU", "CAF")],
]


@pytest.mark.parametrize(("kind", "subtype"), FORMATS)
def test_every_format_whole_and_truncated(tmp_path, kind, subtype):
    path = tmp_path / f"Réunion à 9h.{kind}"
    soundfile.write(path, AUDIO.T, 16_000, subtype, format=kind)
    order = {"channels": [0, 1, 2, 3]} if kind == "OGG" else {}
    assert_found(evidssl.locate(path, "respeaker-usb", **order), 200)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match="truncated"):
        evidssl.locate(str(path), "respeaker-usb", **order)


@pytest.mark.parametrize("length", [0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_wav_that_was_written_to_a_pipe(recording, length):
    content = bytearray(recording.read_bytes())
    content[4:8] = content[40:44] = length.to_bytes(4, "little")
    recording.write_bytes(content)
    assert len(evidssl.locate(recording, "respeaker-usb")) == 8


@pytest.mark.parametrize("positions", [[[-1, 0], [1, 0]], [[0, 0], [0.1, 0], [0, 2]], [[0, 0], [2, 0], [0, 2]]])
def test_microphones_too_far_apart_are_refused_before_any_audio(positions):
    with pytest.raises(InputError, match="too far apart"):
        evidssl.Locator(positions, 16_000)


def test_a_truncated_mp3(tmp_path):
    path = tmp_path / "talk.mp3"
    soundfile.write(path, plane_wave("pair-8cm", 60).T, 16_000)
    assert_found(evidssl.locate(path, "pair-8cm"), 60)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="truncated"):
        evidssl.locate(path, "pair-8cm")


@pytest.mark.parametrize("length", [0, 65_536])
def test_a_wav_whose_header_leaves_out_sound(recording, length):
    content = bytearray(recording.read_bytes())
    content[4:8], content[40:44] = (length + 36).to_bytes(4, "little"), length.to_bytes(4, "little")
    recording.write_bytes(content)
    track = evidssl.locate(recording, "respeaker-usb")
    assert_found(track, 200)
    assert len(track) == 8 and recording.read_bytes() == content


def test_a_files_rate_is_not_overridden(recording):
    with pytest.raises(InputError, match="rate is 16000"):
        evidssl.locate(recording, "respeaker-usb", sample_rate=48_000)


@pytest.mark.parametrize("gain", [1, 0.5, -1])
def test_mono_saved_as_stereo_gives_no_bearing(gain):
    with pytest.warns(UserWarning, match="identical"):
        track = locate(np.outer([30_000, 30_000 * gain], AUDIO[0]).astype(np.int16), "pair-8cm")
    assert not track.active.any() and track.confidence.max() < 0.1


def test_moved_loopback_channels_are_named():
    stream = np.roll(np.pad(plane_wave("respeaker-6mic", 10), [(0, 2), (0, 0)]), 4, axis=0)
    with pytest.warns(UserWarning, match="channels 2, 3 "):
        track = locate(stream, "respeaker-6mic")
    assert not track.active.any()


@pytest.mark.filterwarnings("ignore:No bearing")
@pytest.mark.parametrize("fault", ["inverted", "hissing", "swapped"])
def test_one_miswired_microphone_gives_no_confident_error(fault):
    wrong = []
    for azimuth in range(10, 360, 45):
        audio = plane_wave("uma-8", azimuth, frames=5)
        hiss = 0.01 * np.random.default_rng(0).standard_normal(audio.shape[1])
        audio[[1, 2]] = {"inverted": [-audio[1], audio[2]], "hissing": [hiss, audio[2]], "swapped": audio[[2, 1]]}[
            fault
        ]
        track = locate(audio, "uma-8")
        wrong.extend((track.confidence > 0.9) & (gap(track.azimuth, azimuth) > 10))
    assert np.mean(wrong) <= 0.1
