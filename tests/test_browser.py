"""`make lab` opens the book in a real browser, where the explorers answer their controls and take uploads."""

import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from chromium import CHROMIUM, launched
from playwright.sync_api import expect
from ports import free_port
from signals import plane_wave

PATIENCE = 120_000  # milliseconds
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the path")


@pytest.fixture(scope="module")
def lab(root, tmp_path_factory):
    """The address of a JupyterLab on a copy of the notebooks, and its token."""
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    shutil.copytree(root / "nbs", folder / "nbs")
    port = free_port()
    settings = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "open_browser": False, "allow_root": True},
        "IdentityProvider": {"token": token},
        "LabApp": {"news_url": None, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate"}
        | {"extension_manager": "readonly", "open_browser": False},
    }
    (folder / "jupyter_server_config.json").write_text(json.dumps(settings))
    homes = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"], str(folder))
    words = ["make", "-f", root / "Makefile", "lab", "READY=", f"BIN={Path(sys.executable).parent}"]
    with subprocess.Popen(words, cwd=folder, env=os.environ | homes, start_new_session=True) as server:
        try:
            for _ in range(PATIENCE // 200):
                with socket.socket() as probe:
                    if server.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", token
        finally:
            os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture(scope="module")
def open_page(lab, browser):
    """Opens a notebook in a workspace of its own, in a window tall enough for JupyterLab to draw every cell."""
    expect.set_options(timeout=PATIENCE)

    def call(path):
        for context in browser.contexts:
            context.close()
        page = browser.new_page(viewport={"width": 1200, "height": 7000 if "recording" in path else 4200})
        page.set_default_timeout(PATIENCE)
        page.goto(f"{lab[0]}/lab/workspaces/{Path(path).stem}/tree/{path}?token={lab[1]}")
        expect(page.locator(".jp-Notebook h1")).to_be_visible()
        return page

    return call


def explorer_on(open_page, name):
    page = open_page(f"use/{name}.ipynb")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    return page.locator(".jupyter-widgets.widget-vbox").first


def test_the_book_opens_with_its_picture(open_page):
    page = open_page("index.ipynb")
    expect(page.locator(".jp-Notebook h1")).to_contain_text("evidssl")
    expect(page.locator(".jp-RenderedMarkdown img")).not_to_have_js_property("naturalWidth", 0)


@pytest.mark.parametrize(
    ("name", "control"),
    [
        ("06_explore_opinions", "Second: evidence 2"),
        ("07_explore_uncertainty", "Threshold on u"),
        ("08_explore_room", "Azimuth (°)"),
    ],
)
def test_dragging_a_slider_changes_the_picture(open_page, name, control):
    explorer = explorer_on(open_page, name)
    before, slider = explorer.locator("img").get_attribute("src"), explorer.locator(".widget-slider", has_text=control)
    slider.locator(".noUi-handle").drag_to(slider.locator(".widget-readout"))
    expect(explorer.locator("img")).to_have_count(1)
    expect(explorer.locator("img")).not_to_have_attribute("src", before)
    expect(explorer.locator("audio")).to_have_count(int("room" in name))


@pytest.fixture(scope="module")
def recorder(open_page):
    """The explorer of recordings. Its tests share one kernel, whose server has Jupyter's own limits."""
    explorer = explorer_on(open_page, "09_explore_recording")
    expect(explorer).to_contain_text("Upload a recording or give its path")
    return explorer


def upload(explorer, path, array="respeaker-usb"):
    explorer.get_by_label("Array").select_option(array)
    with explorer.page.expect_file_chooser() as chooser:
        explorer.get_by_role("button", name="Upload a recording").click()
    chooser.value.set_files(path)


def test_an_uploaded_recording_is_drawn(recorder, recording):
    upload(recorder, recording, "pair-8cm")
    expect(recorder).to_contain_text("talk.wav: The audio has 4 channels")
    recorder.get_by_label("Array").select_option("respeaker-usb")
    before = recorder.locator("img").get_attribute("src")
    recorder.get_by_label("Sources").select_option("2")
    expect(recorder.locator("img")).not_to_have_attribute("src", before)
    recorder.get_by_label("Sources").select_option("auto")


def test_an_upload_of_several_minutes_arrives_whole_and_so_does_the_next(recorder, recording, tmp_path):
    first, last = (plane_wave("respeaker-usb", azimuth, frames=25) for azimuth in (40, 300))
    soundfile.write(path := tmp_path / "long.wav", np.hstack([first] * 39 + [last]).T, 16_000)
    assert path.stat().st_size > 2 * 10 * 2**20  # twice the largest message that the server takes
    upload(recorder, path)
    expect(recorder).to_contain_text("long.wav: 192.0 s")
    expect(recorder).to_contain_text(re.compile(r"to +19[12]\.\d s +talker 1 at (299|300)\.\d°"))
    before = recorder.locator("img").get_attribute("src")
    upload(recorder, recording)
    expect(recorder).to_contain_text(re.compile(r"talk\.wav: 1\.5 s.*talker 0 +(199|200)\.\d°", re.DOTALL))
    expect(recorder.locator("img")).not_to_have_attribute("src", before)
    expect(recorder).not_to_contain_text("long.wav")


def test_the_reason_for_no_bearing_is_given_every_time_with_no_old_plot(recorder, recording, tmp_path):
    soundfile.write(path := tmp_path / "mono.wav", plane_wave("respeaker-usb", 200)[[0] * 4].T, 16_000)
    for _ in range(2):
        recorder.get_by_label("Array").select_option("respeaker-usb")
        recorder.get_by_label("or its path").fill(str(recording))
        recorder.get_by_label("or its path").press("Enter")
        expect(recorder).to_contain_text(f"{recording}: 1.5 s")
        expect(recorder.locator("img")).to_have_count(1)
        upload(recorder, path)
        expect(recorder).to_contain_text("No bearing is given while all channels are identical")
        expect(recorder.locator("img")).to_have_count(0)
        expect(recorder).not_to_contain_text("Warning")
