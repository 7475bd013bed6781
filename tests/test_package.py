"""The wheel works outside the checkout, with nothing but its core requirements."""

import os
import shutil
import subprocess
import sys
import zipfile

BLOCK_EXTRAS = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in ["torch", "numba", "onnx", "lightning", "nbdev", "fastcore", "h5py", "yaml"]:
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Absent())
import evidssl.cli.main
assert "site" in evidssl.__file__
raise SystemExit(evidssl.cli.main.main(sys.argv[1:]))
"""


def test_the_wheel(root, tmp_path, recording):
    source = tmp_path / "source"
    shutil.copytree(root, source, ignore=shutil.ignore_patterns(".*", "nbs", "runs", "build", "*.egg-info"))
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, source], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-c", BLOCK_EXTRAS, *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert run("demo").returncode == 0 and (tmp_path / "demo.png").exists()
    assert "Whole recording" in run("locate", recording, "--array", "respeaker-usb").stdout
    (tmp_path / "labels.csv").write_text("file,azimuth\n" + "".join(f"{n}.wav,200\n" for n in range(10)))
    for number in range(10):
        shutil.copy(recording, tmp_path / f"{number}.wav")
    for words in (
        "calibrate labels.csv --output room.safetensors",
        "evaluate labels.csv --model room.safetensors --smooth",
        "check 0.wav",
        "separate 0.wav --output talkers",
    ):
        assert (done := run(*words.split(), "--array", "respeaker-usb")).returncode == 0, done.stderr
    assert "tcrnn" in run("models").stdout and "[train]" in run("train", "out").stderr
    assert "[torch]" in run("locate", recording, "--array", "respeaker-usb", "--model", "srp-phat").stderr
