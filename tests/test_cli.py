import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
from matplotlib.figure import Figure
from signals import plane_wave

import evidssl
from evidssl.basics.angles import gap
from evidssl.basics.presets import PRESETS
from evidssl.inference.track import COLUMNS
from evidssl.use.demo import SEATS

ARRAY = ["--array", "respeaker-usb"]


def test_the_formats_agree_with_python(run, recording):
    expected = evidssl.locate(recording, "respeaker-usb").to_dataframe()
    results = {kind: run("locate", recording, *ARRAY, "--format", kind) for kind in ("table", "CSV", "json")}
    assert all(status == 0 and not err for status, _, err in results.values())
    (record,) = json.loads(results["json"][1])
    for table in (pd.read_csv(io.StringIO(results["CSV"][1])), pd.DataFrame(record["rows"])):
        pd.testing.assert_frame_equal(table, expected, atol=0.006, check_dtype=False)
    assert results["table"][1].split("\n\n")[1].split()[:7] == list(COLUMNS)
    assert results["table"][1].startswith(f"Whole recording: {record['bearings'][0]:.1f}°")


def test_no_bearing_is_shown_in_silence_and_a_line_states_its_side(run, tmp_path):
    soundfile.write(tmp_path / "hush.wav", np.zeros((8000, 2)), 16_000)
    status, out, _ = run("locate", tmp_path / "hush.wav", "--array", "pair-8cm", "--plot", tmp_path / "hush.svg")
    assert status == 0 and out.splitlines()[4].split() == ["0.096", "0", "-", "-", "-", "1.00", "no", "-"]
    assert "No directional source" in out and "0° anticlockwise to 180°" in out
    assert "two sides" in run("locate", tmp_path / "hush.wav", "--array", "pair-8cm", "--format", "csv")[2]


def test_one_bad_file_does_not_stop_the_rest_and_names_stay_text(run, recording, monkeypatch):
    monkeypatch.chdir(recording.parent)
    recording.rename("=1+1,$\\x$.wav")
    soundfile.write("two.flac", plane_wave("respeaker-usb", 10).T, 16_000)
    status, out, err = run("locate", "=1+1,$\\x$.wav", "gone\n.wav", "two.flac", *ARRAY, "--format", "csv")
    assert status == 1 and err == "Error: gone\\n.wav does not exist. Check the path.\n"
    table = pd.read_csv(io.StringIO(out))
    assert list(table) == ["file", *COLUMNS, "elevation", "speech"] and list(table.file.unique()) == [
        "'=1+1,$\\x$.wav",
        "two.flac",
    ]
    assert run("locate", "=1+1,$\\x$.wav", *ARRAY, "--plot", "a.png")[0] == 0


def test_an_array_file_with_a_unit_a_front_and_channels(run, tmp_path):
    (tmp_path / "a.csv").write_text("x;y\n-40;0\n40;0\n")
    soundfile.write(tmp_path / "a.wav", plane_wave("pair-8cm", 60)[[1, 1, 0]].T, 16_000)
    options = ["--array", tmp_path / "a.csv", "--unit", "mm", "--front", 270, "--channels", "2,0", "--format", "json"]
    assert gap(json.loads(run("locate", tmp_path / "a.wav", *options)[1])[0]["bearings"][0], 300) < 3


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_plot_never_replaces_an_input(run, recording, link):
    content, picture = recording.read_bytes(), recording.with_suffix(".png")
    link(recording, picture)
    for target in (recording, picture):
        status, _, err = run("locate", recording, *ARRAY, "--plot", target)
        assert status == 1 and "also an input" in err
    assert recording.read_bytes() == content


def test_a_failed_plot_leaves_the_old_one(run, recording, monkeypatch):
    picture = recording.with_name("track.png")
    assert run("locate", recording, *ARRAY, "--plot", picture)[0] == 0
    content = picture.read_bytes()

    def full_disk(figure, path, **options):
        path.write(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Figure, "savefig", full_disk)
    assert run("locate", recording, *ARRAY, "--plot", picture) == (1, "", "Error: No space left on device\n")
    assert content.startswith(b"\x89PNG") and picture.read_bytes() == content
    assert set(recording.parent.iterdir()) == {recording, picture}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("locate a.wav", "--array"),
        ("locate a.wav --array pair-8cm --format xml", "xml"),
        ("locate a.wav --array pair-8cm --plot nowhere/a.png", "folder"),
        ("locate a.wav --array pair-8cm --plot a.wav", "picture"),
        ("locate a.wav b.wav --array pair-8cm --plot a.png", "one recording"),
        ("locate a.wav b.wav --array pair-8cm --sources 9", "1 to 6"),
        ("locate a.wav --array pair-8cm --channels left", "channels"),
        ("locat", "locat"),
        ("arrays respeaker", "Did you mean"),
        ("models best", "steernet"),
        ("simulate out --protocol papers", "protocol"),
        ("simulate out --count 0", "out of range"),
        ("simulate out --frames 100000", "frames"),
        ("train out --steps 0", "steps"),
        ("train out --speech nowhere", "not a folder"),
        ("train out --device abacus", "device"),
    ],
)
def test_mistakes_are_one_line_and_write_nothing(run, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    status, out, err = run(*words.split())
    assert status and not out and err.count("\n") == 1 and cause in err
    assert not list(tmp_path.iterdir())


def test_demo(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, _ = run("demo")
    turns = pd.read_csv(io.StringIO(out.split("\n\n")[1]))
    assert status == 0 and (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")
    assert [line.split()[3] for line in out.splitlines()[2:6]] == ["yes", "yes", "yes", "no"]
    assert gap(turns.groupby("source", sort=False).azimuth.median().to_numpy(), SEATS).max() < 3


def test_arrays_and_models(run, tmp_path):
    assert [row.split()[0] for row in run("arrays")[1].splitlines()[1:]] == list(PRESETS)
    (tmp_path / "a.csv").write_text(run("arrays", "uma-16", "--plot", tmp_path / "a.png")[1])
    assert np.allclose(evidssl.load_array(tmp_path / "a.csv").positions, PRESETS["uma-16"].positions)
    assert (tmp_path / "a.png").exists() and "steernet" in run("models")[1]
    assert json.loads(run("models", "steernet")[1])["loss"] == "presence"


def imported_by(*words):
    command = [sys.executable, "-X", "importtime", "-m", "evidssl", *map(str, words)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_commands_import_only_what_they_need(recording):
    assert not imported_by("--help") & {"torch", "numpy"}
    assert "torch" not in imported_by("arrays")
    modules = imported_by("locate", recording, *ARRAY)
    assert "onnxruntime" in modules and not modules & {"torch", "pandas", "matplotlib", "scipy.signal", "joblib"}


def test_a_clean_run_writes_nothing_to_standard_error(recording):
    done = subprocess.run(
        [sys.executable, "-m", "evidssl", "locate", recording, *ARRAY], capture_output=True, check=True
    )
    assert done.stderr == b"" and b"Whole recording" in done.stdout


def test_a_closed_pipe_is_quiet(recording):
    command = [sys.executable, "-m", "evidssl", "locate", recording, *ARRAY]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
