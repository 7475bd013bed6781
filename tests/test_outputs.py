"""No output replaces an input or a file of another kind, and a failed write loses nothing."""

import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from signals import plane_wave

import evidssl
from evidssl.inference.model_files import SHIPPED


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("takes", "run"):
        Path(folder).mkdir()
    for number, azimuth in enumerate((30, 120)):
        soundfile.write(f"takes/{number}.wav", plane_wave("cross-4cm", azimuth).T, 16_000)
    Path("labels.csv").write_text("file,azimuth\ntakes/0.wav,30\ntakes/1.wav,120\n")
    shutil.copy(SHIPPED["steernet"], "run/model.safetensors")
    for name in ("notes.png", "notes.onnx", "notes.safetensors"):
        Path(name).write_text("Do not lose this")


@pytest.mark.parametrize(
    "words",
    [
        "check takes --azimuth 30 --azimuth 120 --output takes/0.wav",
        "check takes --azimuth 30 --azimuth 120 --output takes/1.wav",
        "check takes --azimuth 30 --azimuth 120 --output labels.csv",
        "calibrate labels.csv --model run --output run/model.safetensors",
        "calibrate labels.csv --output takes/1.wav",
        "calibrate labels.csv --output notes.safetensors",
        "evaluate labels.csv --plot notes.png",
        "locate takes/0.wav --plot notes.png",
        "export notes.onnx",
        "separate takes/0.wav --output labels.csv",
    ],
)
def test_nothing_is_overwritten(desk, run, tmp_path, words):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    status, _, err = run(*words.split(), "--array", "cross-4cm")
    assert status == 1 and err.count("\n") == 1 and "output" in err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize("suffix", ["png", "jpg", "svg", "pdf"])
def test_a_picture_replaces_an_older_picture(desk, suffix):
    track = evidssl.locate("takes/0.wav", "cross-4cm")
    track.plot(f"track.{suffix}")
    before = Path(f"track.{suffix}").read_bytes()
    track.plot(f"track.{suffix}", title="Again")
    assert Path(f"track.{suffix}").read_bytes() != before


def test_a_full_disk_keeps_the_old_jpeg(desk):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    evidssl.locate("takes/0.wav", "cross-4cm").plot("track.jpg")
    before, words = (
        Path("track.jpg").read_bytes(),
        "-B -m evidssl locate takes/1.wav --array cross-4cm --plot track.jpg",
    )
    done = subprocess.run([sys.executable, *words.split()], capture_output=True, preexec_fn=small_disk)
    assert done.returncode == 1 and Path("track.jpg").read_bytes() == before and not list(Path().glob(".*"))
