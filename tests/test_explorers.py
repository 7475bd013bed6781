"""Each explorer's controls change its picture, and what it shows is true of the settings above it."""

import base64
import io
import json
import sys
import warnings
from dataclasses import replace

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
import soundfile
from signals import plane_wave

import evidssl
from evidssl.basics.guards import InputError
from evidssl.use.controls import explorer, slider
from evidssl.use.explore_opinions import draw_opinions
from evidssl.use.explore_recording import PieceBox
from evidssl.use.explore_room import draw_room, room_scene
from evidssl.use.explore_uncertainty import draw_uncertainty, scored_frames


def parts(widget):
    return [widget, *(part for child in getattr(widget, "children", ()) for part in parts(child))]


def find(widget, description):
    return next(part for part in parts(widget) if getattr(part, "description", None) == description)


def pixels(figure):
    figure.savefig(picture := io.BytesIO(), format="raw", dpi=30)
    return picture.getvalue()


def bars(figure):
    return [[bar.get_height() for bar in axes.patches] for axes in figure.axes[3:]]


@pytest.fixture(autouse=True)
def figures(monkeypatch):
    """The figures that have been shown."""

    def show():
        shown.append(plt.gcf())
        plt.close("all")

    shown = []
    plt.close("all")
    monkeypatch.setattr(plt, "show", show)
    yield shown
    plt.close("all")


@pytest.mark.parametrize(
    ("name", "control", "value"),
    [
        ("explore_opinions", "Second: evidence 2", 9),
        ("explore_opinions", "Fusion rule", "dempster"),
        ("explore_uncertainty", "Threshold on u", 0),
        ("explore_uncertainty", "Model", "tcrnn"),
        ("explore_room", "Azimuth (°)", 150),
        ("explore_room", "Array", "uma-16"),
        ("explore_room", "Talkers", 2),
    ],
)
def test_a_control_changes_the_picture(figures, name, control, value):
    widget = getattr(evidssl, name)()
    find(widget, control).value = value
    assert isinstance(widget, widgets.VBox) and pixels(figures[-1]) != pixels(figures[0])


def test_warnings_and_errors_are_plain_lines_every_time(capsys):
    def draw(size):
        warnings.warn("It is odd.", stacklevel=1)
        if size > 1:
            raise InputError("It is too large.")

    size = find(explorer(draw, size=slider(0, 0, 2, 1)), "size")
    size.value, size.value = 1, 2
    out, err = capsys.readouterr()
    assert out.count("It is odd.\n") == 3 and out.endswith("It is too large.\n") and "odd" not in err


def test_opinions_start_at_chapter_4s_example_and_add_the_evidence(figures):
    evidssl.explore_opinions()
    assert np.allclose(bars(figures[0])[2], np.array([22, 16, 16, 3]) / 57)
    assert bars(figures[0]) == bars(draw_opinions(a1=16, a2=16, a3=16, b1=6))
    assert bars(draw_opinions("Dempster", a1=16, a2=16, a3=16, b1=6))[2][0] == pytest.approx(54 / 89)


def test_a_preset_can_be_chosen_again_and_draws_once(figures):
    widget = evidssl.explore_opinions()
    find(widget, "knowledge").click()
    find(widget, "First: evidence 1").value = 3
    find(widget, "knowledge").click()
    assert len(figures) == 4 and bars(figures[1]) == bars(figures[3])
    assert np.allclose(bars(figures[3])[0], np.array([50, 1, 1, 3]) / 55)


def test_the_uncertainty_explorer_starts_at_its_still_picture(figures):
    evidssl.explore_uncertainty()
    assert pixels(figures[0]) == pixels(draw_uncertainty())


def test_clean_and_noisy_frames_are_counted_apart():
    rows, figure = scored_frames("steernet", -15), draw_uncertainty(snr=-15, threshold=0.4)
    clean, noisy = (100 * (rows.uncertainty[rows.snr == snr] <= 0.4).mean() for snr in (np.inf, -15))
    assert clean > noisy + 50
    assert figure.axes[1].get_title().startswith(f"{clean:.0f} % kept")
    assert figure.axes[3].get_title().startswith(f"{noisy:.0f} % kept" if noisy else "No frame is kept")


@pytest.mark.parametrize(
    ("array", "azimuth", "mirror"),
    [("pair-8cm", 300, [60]), ("pair-8cm", 60, []), ("pair-8cm", 0, []), ("ps3-eye", 200, [160]), ("uma-8", 0, [])],
)
def test_the_truth_is_drawn_where_the_talker_is_and_clear_of_the_frame(array, azimuth, mirror):
    axes = draw_room(room_scene(azimuth, 1, 0, 30, array)).axes[0]
    low, high = axes.get_ylim()
    heights = {
        lines.get_label(): {round(y) % 360 for (_, y), _ in lines.get_segments() if low + 5 < y < high - 5}
        for lines in axes.collections
    }
    assert heights["truth"] == {azimuth} and heights.get("its mirror image", set()) == set(mirror)
    dots = np.concatenate([line.get_ydata() for line in axes.lines])
    assert low + 5 < dots.min() and dots.max() < high - 5


def test_a_room_with_no_bearing_says_so():
    scene = room_scene(60, 1, 0, 30, "pair-8cm")
    assert "No bearing" not in draw_room(scene).axes[0].get_title()
    assert "No bearing is given" in draw_room(replace(scene, audio=0 * scene.audio)).axes[0].get_title()


def test_the_rooms_sliders_have_units():
    labels = [part.description for part in parts(evidssl.explore_room()) if isinstance(part, widgets.FloatSlider)]
    assert labels == ["Azimuth (°)", "Distance (m)", "RT60 (s)", "SNR (dB)"]


def upload(widget, name, content, pieces=slice(None)):
    """Send `pieces` of a file, as the upload button's script does."""
    box = next(part for part in parts(widget) if isinstance(part, PieceBox))
    for start in range(0, max(1, len(content)), 50_000)[pieces]:
        data, receipt = base64.b64encode(content[start : start + 50_000]).decode(), f"0.5:{start}"
        box.value = json.dumps({"name": name, "size": len(content), "start": start, "receipt": receipt, "data": data})
        assert box.value == receipt


@pytest.fixture
def recorder(capsys):
    """The explorer of recordings, with its array chosen."""
    widget = evidssl.explore_recording()
    find(widget, "Array").value = "respeaker-usb"
    capsys.readouterr()
    return widget


def test_an_upload_is_drawn_once_its_array_is_chosen(figures, recording, capsys):
    widget = evidssl.explore_recording()
    upload(widget, "$talk$.wav", recording.read_bytes())
    assert not figures and "choose the array that made $talk$.wav" in capsys.readouterr().out
    find(widget, "Array").value = "respeaker-usb"
    track, out = evidssl.locate(recording, "respeaker-usb", sources="auto"), capsys.readouterr().out
    assert len(figures) == 1 and pixels(figures[0])
    assert f"talker 0  {track.bearings[0]:.1f}°" in out and f"{track.turns[0].end:.1f} s  talker 0 at" in out


def test_the_latest_of_a_path_and_an_upload_is_shown(figures, recorder, recording):
    upload(recorder, "abandoned.wav", recording.read_bytes(), slice(1))
    find(recorder, "or its path").value = f' "{recording}" '
    upload(recorder, "abandoned.wav", recording.read_bytes(), slice(1, None))
    upload(recorder, "again.wav", recording.read_bytes())
    upload(recorder, "again.wav", recording.read_bytes())
    assert [figure.axes[0].get_title() for figure in figures] == [str(recording), "again.wav", "again.wav"]
    assert not find(recorder, "or its path").value


def test_a_file_that_cannot_be_used_is_named_and_spoils_no_later_one(figures, recorder, recording, capsys):
    upload(recorder, "holed.wav", recording.read_bytes(), slice(None, None, 2))
    upload(recorder, "empty.wav", b"")
    upload(recorder, "text.wav", b"Not a sound")
    find(recorder, "or its path").value = "missing.wav"
    out = capsys.readouterr().out
    for line in ("holed.wav could not be", "empty.wav is empty", "text.wav is truncated", "missing.wav does not exist"):
        assert line in out
    assert not figures and "evidssl-" not in out
    upload(recorder, "talk.wav", recording.read_bytes())
    assert len(figures) == 1


@pytest.mark.parametrize(
    ("rows", "gain", "reason"),
    [([0, 0, 0, 0], 1, "all channels are identical"), ([0, 2, 1, 3], 1, "geometry"), ([0, 1, 2, 3], 0, "only silence")],
)
def test_a_withheld_bearing_is_explained_every_time(figures, recorder, tmp_path, capsys, rows, gain, reason):
    soundfile.write(path := tmp_path / "bad.wav", gain * plane_wave("respeaker-usb", 200)[rows].T, 16_000)
    for _ in range(2):
        upload(recorder, "bad.wav", path.read_bytes())
        out, err = capsys.readouterr()
        assert out.count("No bearing is given") == 1 and reason in out and "Warning" not in out + err
    assert not figures


def test_the_channels_box_picks_the_microphones(figures, recorder, tmp_path, capsys):
    soundfile.write(path := tmp_path / "five.wav", np.pad(plane_wave("respeaker-usb", 200), [(1, 0), (0, 0)]).T, 16_000)
    find(recorder, "or its path").value = str(path)
    assert "in the Channels box" in capsys.readouterr().out and not figures
    find(recorder, "Channels").value = "1,2,3,4"
    assert len(figures) == 1


def test_without_ipywidgets_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.delitem(sys.modules, "evidssl.use.explore_room", raising=False)
    monkeypatch.delitem(vars(evidssl), "explore_room", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r"\[book\]"):
        evidssl.explore_room()
