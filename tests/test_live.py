"""`listen` from a pipe and from a stand-in for a sound device."""

import io
import json
import signal
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from signals import plane_wave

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
    ],
    ids=["raw", "s24", "float", "wav", "extensible"],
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
    stand_in = SimpleNamespace(InputStream=lambda *_, **__: nullcontext(stream), PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", stand_in)
    status, out, err = run("listen", "--array", "respeaker-usb", "--device", "2")
    assert (status, err.count("\n")) == (0, 1) and "dropped at 0.20 s" in err
    assert_followed(out)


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
