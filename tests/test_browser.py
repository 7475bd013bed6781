"""`make lab` opens the book in a real browser, where each explorer's control changes its picture."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from ports import free_port

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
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
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def open_page(lab, browser):
    """Opens a notebook in a workspace of its own, in a window tall enough for JupyterLab to draw every cell."""
    page = browser.new_page(viewport={"width": 1200, "height": 2800})
    page.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)

    def call(path):
        page.goto(f"{lab[0]}/lab/workspaces/{Path(path).stem}/tree/{path}?token={lab[1]}")
        expect(page.locator(".jp-Notebook h1")).to_be_visible()
        return page

    yield call
    page.close()


def explorer_on(open_page, name):
    page = open_page(f"use/{name}.ipynb")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    return page.locator(".jupyter-widgets.widget-vbox").first


def test_the_book_opens_with_its_picture(open_page):
    page = open_page("index.ipynb")
    expect(page.locator(".jp-Notebook h1")).to_contain_text("evidssl")
    expect(page.locator(".jp-RenderedImage img")).to_be_visible()


@pytest.mark.parametrize(
    ("name", "control"),
    [("06_explore_opinions", "b2"), ("07_explore_uncertainty", "threshold"), ("08_explore_room", "azimuth")],
)
def test_dragging_a_slider_changes_the_picture(open_page, name, control):
    explorer = explorer_on(open_page, name)
    before, slider = explorer.locator("img").get_attribute("src"), explorer.locator(".widget-slider", has_text=control)
    slider.locator(".noUi-handle").drag_to(slider.locator(".widget-readout"))
    expect(explorer.locator("img")).to_have_count(1)
    expect(explorer.locator("img")).not_to_have_attribute("src", before)
    expect(explorer.locator("audio")).to_have_count(int("room" in name))


def test_an_uploaded_recording_is_drawn(open_page, recording):
    explorer = explorer_on(open_page, "09_explore_recording")
    expect(explorer).to_contain_text("Upload a recording")
    with explorer.page.expect_file_chooser() as chooser:
        explorer.get_by_role("button", name="Upload").click()
    chooser.value.set_files(recording)
    explorer.get_by_label("array").select_option("pair-8cm")
    expect(explorer).to_contain_text("talk.wav: The audio has 4 channels")
    explorer.get_by_label("array").select_option("respeaker-usb")
    before = explorer.locator("img").get_attribute("src")
    explorer.get_by_label("sources").select_option("2")
    expect(explorer.locator("img")).not_to_have_attribute("src", before)
