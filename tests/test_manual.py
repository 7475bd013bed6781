"""Every command and snippet in the manual runs as it is printed, on made-up files of the names that it uses.

Training is cut to a step or two. A sound device, arecord and srun are stand-ins, and both "machines" are this one.
"""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
import yaml
from devices import device_entry, sound_system
from pages import BOOK, GLOSSARY, PAGES, ROOT, blocks, commands, prose
from ports import free_port
from signals import plane_wave

import evidssl
from evidssl.learning import recipes
from evidssl.scenes.synthetic import synthetic_speech
from evidssl.studies.comparisons import headlines

TINY = {"steps": 2, "batch": 2, "frames": 3, "calibration_scenes": 12}
WITH_BLOCKS = [page for page in PAGES if blocks(page) and page.parent.name != "experiments"]
ABBREVIATIONS = {
    "DOA": "direction of arrival",
    "TDOA": "time difference of arrival",
    "RIR": "room impulse response",
    "VAD": "voice activity detection",
    "IPD": "inter-channel phase difference",
    "STFT": "short-time Fourier transform",
    "DRR": "direct-to-reverberant ratio",
    "RT60": "reverberation time",
    "SNR": "signal-to-noise ratio",
    "MAE": "mean absolute error",
    "DER": "diarisation error rate",
}
TERMS = [f"{words} ({short})" for short, words in ABBREVIATIONS.items()]
TERMS += ["far field", "near field", "endfire", "broadside", "spatial aliasing", "precedence effect"]
TERMS += ["steered response power", "subjective logic"]
SRUN = """#!/bin/sh
for task in 0 1; do SLURM_PROCID=$task SLURM_NODEID=$task SLURM_LOCALID=0 "$@" & tasks="$tasks $!"; done
for task in $tasks; do wait $task || exit 1; done
"""


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A working folder that holds what the manual's reader would have."""
    monkeypatch.chdir(tmp_path)
    array, rng = evidssl.load_array("respeaker-usb"), np.random.default_rng(0)
    Path("my-array.csv").write_text("x,y,z\n" + "".join(f"{x},{y},{z}\n" for x, y, z in array.positions))
    Path("big.yaml").write_text(yaml.safe_dump(TINY | {"protocol": "paper-still"}))
    azimuths = {"meeting": 200, "front": 0, "left": 90} | {f"take{n}": 30 * n for n in range(12)}
    for name, azimuth in azimuths.items():
        soundfile.write(f"{name}.wav", plane_wave(array, azimuth, frames=12).T, 16_000)
        click = plane_wave(array, azimuth, sound=np.eye(1, 256, 64)[0], noise=0)
        soundfile.write(f"{name}.click.wav", click.T, 16_000)
    for table, ending in {"labels.csv": "wav", "responses.csv": "click.wav"}.items():
        Path(table).write_text("file,azimuth\n" + "".join(f"take{n}.{ending},{30 * n}\n" for n in range(12)))
    soundfile.write("pair.wav", plane_wave("pair-8cm", 60).T, 16_000)
    soundfile.write("device.wav", np.pad(plane_wave(array, 200), [(1, 1), (0, 0)]).T, 16_000)
    for folder, sound in {"SPEECH": synthetic_speech(rng, 64_000), "NOISE": rng.normal(size=64_000)}.items():
        Path(folder).mkdir()
        soundfile.write(f"{folder}/sound.wav", sound / np.abs(sound).max(), 16_000)
    shutil.copytree(ROOT / "nbs/experiments/recipes", "nbs/experiments/recipes")
    shutil.copy(ROOT / "Makefile", ".")

    Path("bin").mkdir()
    for name, script in {"arecord": "#!/bin/sh\ncat device.wav\n", "srun": SRUN}.items():
        Path("bin", name).write_text(script)
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}")

    def device(*_, channels, **__):
        audio = soundfile.read("device.wav" if channels == 6 else "meeting.wav", dtype="float32")[0]
        return nullcontext(SimpleNamespace(read=Mock(side_effect=[(audio, False), KeyboardInterrupt])))

    monkeypatch.setitem(sys.modules, "sounddevice", sound_system([device_entry(0, "ReSpeaker", rate=16_000)], device))
    monkeypatch.setattr(recipes, "make_recipe", lambda settings: recipes.Recipe(**settings | TINY))


def in_shell(command, copies=1):
    port = free_port()
    names = {"NODES": 2, "GPUS": 1, "WORKERS": 0, "HOST": f"127.0.0.1:{port}", "PET_LOCAL_ADDR": "127.0.0.1"}
    names |= {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "CUDA_VISIBLE_DEVICES": ""}
    if command.startswith("srun"):
        names |= {"SLURM_NNODES": 2, "SLURM_NTASKS": 2, "SLURM_NTASKS_PER_NODE": 1, "SLURM_CPUS_PER_TASK": 1}
        names |= {"SLURM_JOB_NAME": "train", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    environment = os.environ | {name: str(value) for name, value in names.items()}
    words = ["bash", "-o", "pipefail", "-c", command]
    processes = [subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(copies)]
    try:
        outputs = [process.communicate(timeout=240)[0] for process in processes]
    finally:
        for process in processes:
            process.terminate()
    return max(abs(process.returncode) for process in processes), "".join(outputs)


@pytest.mark.parametrize("page", WITH_BLOCKS, ids=lambda page: page.stem)
def test_a_page(desk, run, request, capsys, page):
    if "srp-dnn/weights" in prose(page):
        shutil.copytree(request.getfixturevalue("data") / "srp-dnn", "srp-dnn")
    for language, block in blocks(page):
        if language == "python":
            exec(block, {})
            assert "azimuth" in capsys.readouterr().out
        for command in commands(block) if language == "sh" else ():
            if command.startswith("make"):  # in this environment; `make test` is what runs this, so it is only printed
                dry = " --dry-run" * (command != "make demo")
                status, out = in_shell(
                    f"{command}{dry} READY= LIGHT= BIN={shlex.quote(str(Path(sys.executable).parent))}"
                )
            elif command.startswith("evidssl"):
                status, out, _ = run(*shlex.split(command.replace("$WORKERS", "0"))[1:])
            else:
                status, out = in_shell(command, copies=2 if command.startswith("torchrun") else 1)
            assert status == 0 and out, command
            for name in re.findall(r"--(?:plot|output) (\S+)", command):
                assert Path(name).stat().st_size, command
            for folder in re.findall(r"train (runs/\S+)", command):
                assert evidssl.load_model(folder).card["recipe"]["steps"] == 2, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", prose(page)):
        assert (page.parent / path).exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(page.parent / path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("term", TERMS)
def test_the_book_and_the_glossary_have_the_fields_terms(term):
    assert any(term.lower() in prose(chapter).lower() for chapter in BOOK)
    assert term.lower() in prose(GLOSSARY).lower()


@pytest.mark.parametrize("chapter", BOOK, ids=lambda page: page.stem)
def test_a_chapter_spells_out_its_abbreviations(chapter):
    text = re.sub(r"Next: .*|DP-IPD", "", prose(chapter))
    used = [short for short in ABBREVIATIONS if re.search(rf"\b{short}s?\b", text)]
    assert [short for short in used if ABBREVIATIONS[short].lower() not in text.lower()] == []


def test_each_entry_of_the_glossary_links_to_a_page():
    entries = re.findall(r"^\*\*.*", prose(GLOSSARY), re.MULTILINE)
    assert len(entries) > len(TERMS) and [entry for entry in entries if ".ipynb)" not in entry] == []


def test_the_papers_are_called_by_their_authors():
    by_number = re.compile(r"\b(first|second)\s+paper\b", re.IGNORECASE)
    assert [page.relative_to(ROOT).as_posix() for page in PAGES if by_number.search(prose(page))] == []


def test_the_readmes_headline_figures_are_those_of_the_result_files():
    assert f"\n\n{headlines(ROOT / 'nbs/experiments/results')}\n\n" in (ROOT / "README.md").read_text(encoding="utf-8")
