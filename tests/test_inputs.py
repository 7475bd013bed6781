"""Mono files, folders and Acoular's XML give the same bearing as one clean file."""

import json

import numpy as np
import pytest
import soundfile
from signals import assert_found, plane_wave

import evidssl
from evidssl import InputError

AUDIO = plane_wave("uma-16", 200, frames=4)


@pytest.fixture
def mono(tmp_path):
    for number, channel in enumerate(AUDIO, 1):
        soundfile.write(tmp_path / f"mic{number}.WAV", channel, 16_000)
    return sorted(tmp_path.iterdir())


def test_mono_files_as_a_shell_lists_them_or_as_a_folder(tmp_path, mono, run):
    (tmp_path / "notes.txt").write_text("take one")
    assert_found(evidssl.locate(mono, "uma-16"), 200)
    for given in (mono, [tmp_path]):
        status, out, _ = run("locate", *given, "--array", "uma-16", "--format", "json")
        assert status == 0 and [file["bearings"] for file in json.loads(out)] == [[pytest.approx(200, abs=2)]]


def test_mono_files_that_are_not_numbered_keep_their_order(tmp_path):
    paths = [tmp_path / "right.wav", tmp_path / "left.wav"]
    for path, channel in zip(paths, plane_wave("pair-8cm", 50), strict=True):
        soundfile.write(path, channel, 16_000)
    assert_found(evidssl.locate(paths, "pair-8cm"), 50)
    with pytest.raises(InputError, match="order"):
        evidssl.locate(tmp_path, "pair-8cm")


@pytest.mark.parametrize(
    "names",
    [
        ["take", "take-2", "take-3", "take-4"],
        ["take", "take (2)", "take (3)", "take (4)"],
        ["Mic8", "mic9", "mic10", "mic11"],
        ["2024-05-01 ch0", "2024-05-01 ch1", "2024-05-01 ch2", "2024-05-01 ch3"],
    ],
)
def test_a_shells_order_and_a_folder_give_the_right_bearing(tmp_path, run, names):
    for name, channel in zip(names, plane_wave("respeaker-usb", 180), strict=True):
        soundfile.write(tmp_path / f"{name}.wav", channel, 16_000)
    for given in (sorted(tmp_path.iterdir()), [tmp_path]):
        status, out, err = run("locate", *given, "--array", "respeaker-usb", "--format", "json")
        assert (status, err) == (0, "") and json.loads(out)[0]["bearings"] == [pytest.approx(180, abs=2)]


def test_a_list_is_taken_as_it_was_meant_or_refused(tmp_path, run):
    def saved(*names):
        for name, channel in zip(names, plane_wave("pair-8cm", 50), strict=True):
            soundfile.write(tmp_path / f"{name}.wav", channel, 16_000)
        return [tmp_path / f"{name}.wav" for name in names]

    assert_found(evidssl.locate(saved("mic2", "mic1"), "pair-8cm"), 50)
    with pytest.raises(InputError, match="order"):
        evidssl.locate(saved("mic10", "mic2"), "pair-8cm")  # meant so, or sorted by name?
    assert "in this order: left.wav, right.wav" in run("locate", *saved("left", "right"), "--array", "pair-8cm")[2]


def test_mono_files_that_do_not_belong_together(mono):
    with pytest.raises(InputError, match="15 channels"):
        evidssl.locate(mono[1:][::-1], "uma-16")
    soundfile.write(mono[3], AUDIO[0, :-1], 16_000)
    with pytest.raises(InputError, match="rate or length"):
        evidssl.locate(mono, "uma-16")


def test_a_folder_is_finished_despite_a_bad_file(tmp_path, run):
    for name in ("take10.flac", "take2.wav"):
        soundfile.write(tmp_path / name, plane_wave("pair-8cm", 50, frames=2).T, 16_000)
    (tmp_path / "take3.wav").write_text("no sound")
    status, out, err = run("locate", tmp_path, "--array", "pair-8cm", "--format", "json")
    assert status == 1 and err.count("\n") == 1 and "take3.wav" in err
    assert [file["file"].rsplit("take")[-1] for file in json.loads(out)] == ["2.wav", "10.flac"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_acoular_xml(tmp_path, encoding):
    points, path = evidssl.load_array("uma-8").positions, tmp_path / "array.XML"
    rows = "".join(f'\n  <pos Name="Point {n}" x=" {x} " y="{y}" z="{z}"/>' for n, (x, y, z) in enumerate(points))
    text = f'<?xml version="1.0" encoding="utf-8"?>\n<MicArray name="uma">{rows}\n</MicArray>'
    path.write_text(text, encoding)
    assert np.allclose(evidssl.load_array(path).positions, points)
    path.write_text(text[:-20])
    with pytest.raises(InputError, match="XML"):
        evidssl.load_array(path)
