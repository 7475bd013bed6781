"""`listen` from a pipe and from a stand-in for a sound device."""

import io
import json
import signal
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
import soxr
from devices import device_entry, sound_system
from signals import padded_24, plane_wave

import evidssl
from evidssl.cli.listen import compass

AUDIO = np.pad(plane_wave("respeaker-usb", 200), [(1, 1), (0, 0)])


def encoded(audio=AUDIO, rate=16_000, kind="RAW", subtype="PCM_16"):
    soundfile.write(buffer := io.BytesIO(), soxr.resample(audio.T, 16_000, rate), rate, subtype, format=kind)
    return buffer.getvalue()


def assert_followed(out):
    rows = [json.loads(line) for line in out.splitlines()]
    assert len(rows) == 8 and np.median([row["azimuth"] for row in rows]) == pytest.approx(200, abs=2)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (encoded() + b"\0\0\0", ""),
        (encoded(AUDIO[1:5], 48_000, subtype="PCM_24"), "--rate 48000 --width 4 --encoding S24"),
        (encoded(subtype="FLOAT"), "--encoding f32"),
        (encoded(AUDIO[1:5], 44_100, "WAV"), ""),
        (encoded(kind="WAVEX", subtype="PCM_32"), ""),
        (padded_24(AUDIO)[44:], "--encoding S24_LE"),
        (padded_24(AUDIO), ""),
    ],
    ids=["raw", "s24", "float", "wav", "extensible", "padded", "padded wav"],
)
def test_a_pipe(run, monkeypatch, content, options):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(content)))
    status, out, err = run("listen", "-", "--array", "respeaker-usb", *options.split())
    assert (status, err) == (0, "")
    assert_followed(out)


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"RIFF1234", "damaged"), (b"fLaC1234", "not PCM")])
def test_a_pipe_of_something_else(run, monkeypatch, content, cause):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(content)))
    status, out, err = run("listen", "-", "--array", "respeaker-usb")
    assert (status, out, err.count("\n")) == (1, "", 1) and cause in err


@pytest.mark.filterwarnings("always:Audio was dropped")
def test_a_device_that_drops_audio_until_ctrl_c(run, monkeypatch):
    chunks = [(chunk, number == 9) for number, chunk in enumerate(np.array_split(AUDIO.T, 77))]

    def read(_):
        if not chunks:
            raise KeyboardInterrupt
        return chunks.pop(0)

    stream = SimpleNamespace(read=read)
    stand_in = sound_system([device_entry(2, "USB", rate=16_000)] * 3, lambda *_, **__: nullcontext(stream))
    monkeypatch.setitem(sys.modules, "sounddevice", stand_in)
    status, out, err = run("listen", "--array", "respeaker-usb", "--device", "2")
    assert (status, err.count("\n")) == (0, 1) and "dropped at 0.20 s" in err
    assert_followed(out)


def test_padded_samples_are_not_read_as_packed_ones(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(padded_24(AUDIO)[44:])))
    status, _, err = run("listen", "-", "--array", "respeaker-usb", "--encoding", "s24")
    assert status == 1 and "s24_le" in err


def test_a_device_under_several_host_apis_is_opened_at_its_own_rate(run, monkeypatch):
    entries = [
        device_entry(0, "ReSpeaker", channels=2),
        device_entry(1, "ReSpeaker 4 Mic", 1),
        device_entry(2, "ReSpeaker 4 Mic", 2),
    ]
    opened, audio = [], soxr.resample(AUDIO.T, 16_000, 48_000)

    def stream(rate, **options):
        opened.append((rate, options["device"], options["latency"]))
        return nullcontext(
            SimpleNamespace(read=Mock(side_effect=[(audio, False), (0 * audio[:4000], False), KeyboardInterrupt]))
        )

    monkeypatch.setitem(sys.modules, "sounddevice", sound_system(entries, stream))
    assert_followed(run("listen", "--array", "respeaker-usb", "--device", "respeaker")[1])
    assert opened == [(48_000, 1, 0.08)]
    entries.append(device_entry(3, "ReSpeaker 6 Mic", 1))
    assert (
        "1 (ReSpeaker 4 Mic), 3 (ReSpeaker 6 Mic)" in run("listen", "--array", "respeaker-usb", "--device", "resp")[2]
    )


@pytest.mark.filterwarnings("always:Channel")
def test_json_lines_carry_the_streams_faults(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(encoded(AUDIO * (np.arange(6) != 3)[:, None]))))
    _, out, err = run("listen", "-", "--array", "respeaker-usb")
    assert json.loads(out.splitlines()[-1])["faults"] == [{"kind": "dead", "channels": [3]}] and "left out" in err


@pytest.mark.parametrize(("source", "mark"), [(1, "1"), (10, "A"), (12, "C")])
def test_the_compass_gives_each_source_its_own_mark(source, mark):
    track = evidssl.locate(AUDIO, "respeaker-usb", sample_rate=16_000)
    dial = compass(replace(track, source=track.source + source)).split()[2]
    assert dial.strip("|.=") == mark


@pytest.mark.parametrize("ending", ["ctrl-c", "closed pipe"])
def test_a_real_process_answers_at_once_and_stops_cleanly(ending):
    words = [sys.executable, "-m", "evidssl", "listen", "-", "--array", "respeaker-usb"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    piece = encoded(AUDIO[:, :3200])
    with subprocess.Popen(words, **pipes, bufsize=0, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as process:
        process.stdin.write(piece)
        assert json.loads(process.stdout.readline())["time"] == 0.096
        if ending == "ctrl-c":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            process.stdin.write(piece)
        process.wait(30)
        assert process.stderr.read() == b"" and process.returncode == (ending != "ctrl-c")
