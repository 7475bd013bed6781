"""Moving an explorer's control draws another picture."""

import io
import sys
from datetime import datetime

import ipywidgets as widgets
import matplotlib.pyplot as plt
import pytest

import evidssl


def find(widget, description):
    if getattr(widget, "description", None) == description:
        return widget
    return next(filter(None, (find(child, description) for child in getattr(widget, "children", ()))), None)


@pytest.fixture
def pictures(monkeypatch):
    def show():
        plt.gcf().savefig(picture := io.BytesIO(), format="raw", dpi=30)
        drawn.append(picture.getvalue())
        plt.close("all")

    drawn = []
    monkeypatch.setattr(plt, "show", show)
    return drawn


@pytest.mark.parametrize(
    ("name", "control", "value"),
    [
        ("explore_opinions", "b2", 9),
        ("explore_opinions", "Set a to", "conflict"),
        ("explore_uncertainty", "threshold", 0),
        ("explore_uncertainty", "model", "tcrnn"),
        ("explore_room", "azimuth", 150),
        ("explore_room", "array", "uma-16"),
        ("explore_room", "talkers", 2),
    ],
)
def test_a_control_changes_the_picture(pictures, name, control, value):
    explorer = getattr(evidssl, name)()
    find(explorer, control).value = value
    assert isinstance(explorer, widgets.VBox) and pictures[-1] != pictures[0]


def test_an_upload_is_drawn_once_its_array_is_chosen(pictures, recording, capsys):
    explorer, content = evidssl.explore_recording(), memoryview(recording.read_bytes())
    find(explorer, "Upload").value = [
        {"name": "$talk$.wav", "content": content, "type": "", "size": len(content), "last_modified": datetime.now()}
    ]
    assert not pictures and "choose the array" in capsys.readouterr().out
    find(explorer, "array").value = "respeaker-usb"
    assert len(pictures) == 1


def test_without_ipywidgets_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.delitem(sys.modules, "evidssl.use.explore_room", raising=False)
    monkeypatch.delitem(vars(evidssl), "explore_room", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r"\[book\]"):
        evidssl.explore_room()
