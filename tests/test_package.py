"""The wheel works outside the checkout, with nothing but its core requirements."""

import os
import shutil
import subprocess
import sys
import zipfile

BLOCK_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torchaudio", "lightning", "nbdev", "fastcore", "pytorch_optimizer", "yaml"]))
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
    assert "[train]" in run("train", "out").stderr
