"""`make docs` builds a site whose links and search work, whose equations are drawn, and which fits a phone."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from collections import defaultdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from chromium import CHROMIUM, launched
from pages import NOTEBOOKS, ROOT
from playwright.sync_api import expect

import evidssl


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The site's folder."""
    if not shutil.which("quarto"):
        pytest.skip("needs quarto on the path")
    folder = tmp_path_factory.mktemp("site") / "evidssl"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "_proc", "_docs", "runs"))
    words = ["make", "docs", "READY=", f"BIN={Path(sys.executable).parent}"]
    subprocess.run(words, cwd=folder, check=True, env=os.environ | {"PYTHONPATH": str(folder)})
    return (folder / "_docs").resolve()


@pytest.fixture(scope="module")
def site(built):
    """Each page's path and text."""
    return {page: page.read_text(encoding="utf-8") for page in built.rglob("*.html")}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def visit(built):
    """Opens one of the site's pages in Chromium, in a window of a given width."""
    if not CHROMIUM:
        pytest.skip("needs chromium on the path")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=built)) as server, launched() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()

        def call(name, width):
            page.set_viewport_size({"width": width, "height": 844})
            page.goto(f"http://127.0.0.1:{server.server_port}/{name}")
            return page

        yield call
        server.shutdown()


def page_called(site, name):
    return next(text for path, text in site.items() if path.as_posix().endswith(name))


def test_every_notebook_is_a_page_in_the_sidebar(site):
    sidebar = page_called(site, "contributing.html")
    assert len(site) == len(NOTEBOOKS) == len(set(re.findall(r'href="([^"]*)" class="sidebar-item-text', sidebar)))


def test_links_and_pictures_lead_somewhere(site):
    for page, text in site.items():
        for link in map(urlsplit, re.findall(r'<(?:a|img) [^>]*?(?:href|src)="([^"]*)"', text)):
            if not link.scheme:
                target = (page.parent / unquote(link.path)).resolve() if link.path else page
                assert target.exists() and target.suffix != ".ipynb", f"{page.name}: {link.path}"
                assert not link.fragment or f'id="{unquote(link.fragment)}"' in site[target], f"{page.name}: {link}"


def test_equations_are_drawn(site):
    assert "<mfrac>" in page_called(site, "book/opinions.html")
    left_as_tex = 'class="math '  # pandoc's mark
    assert not [page.name for page, text in site.items() if left_as_tex in text]


def test_the_api_page_has_every_public_name(site):
    results = {"Correction", "Evaluation", "Findings", "Fix", "Model", "Outcome", "Talkers", "TurnEvaluation"}
    assert {*evidssl.__all__, *results} == set(re.findall(r"<h3[^>]*>(\w+)</h3>", page_called(site, "api.html")))


def test_the_first_page_says_how_to_install_and_to_start_the_explorers(built, site):
    text = re.sub(r"<[^>]*>", "", site[built / "index.html"])
    explorers = [f"evidssl.{name}()" for name in evidssl.__all__ if name.startswith("explore_")]
    assert explorers and all(words in text for words in ["pip install", "[book]", "make lab", *explorers])


@pytest.mark.parametrize(
    ("query", "name"),
    [("DOA", "book/direction.html"), ("TDOA", "book/direction.html"), ("locate", "inference/locate.html")],
)
def test_a_search_leads_to_the_right_page_first(visit, query, name):
    page = visit("basics/angles.html", 1300)
    page.locator("#quarto-search input").fill(query)
    expect(page.locator(".aa-Item a").first).to_be_visible(timeout=60_000)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "angles" not in url)
    assert urlsplit(page.url).path == f"/{name}"


# Scrolls each table to its end, and lists those whose first row's name is then out of view, or leaves no room.
PHONE_FAULTS = """async () => {
    await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const faults = [], width = document.documentElement.clientWidth;
    if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
    let wide = 0;
    for (const table of document.querySelectorAll("main table")) {
        if (table.getBoundingClientRect().right <= width) continue;
        wide += 1;
        table.parentElement.scrollLeft = table.offsetWidth;
        const row = table.tBodies[0].rows[0], name = [...row.querySelectorAll("th")].at(-1) ?? row.cells[0];
        const own = (row.cells[1].matches("td.row-name") ? row.cells[1] : name).getBoundingClientRect();
        const end = table.getBoundingClientRect().right;
        if (own.left < 0 || own.right > width - 80 || end > width) faults.push(`the table of ${row.innerText}`);
    }
    return {faults, wide};
}"""


def test_at_390_px_no_page_scrolls_sideways_and_wide_tables_keep_their_row_names(built, site, visit):
    names = sorted(page.relative_to(built).as_posix() for page in site)
    found = {name: visit(name, 390).evaluate(PHONE_FAULTS) for name in names}
    assert not {name: page["faults"] for name, page in found.items() if page["faults"]}
    assert sum(page["wide"] for page in found.values()) > 10


def test_no_notebook_stores_an_image_that_is_stored_already():
    places = defaultdict(list)
    for notebook in NOTEBOOKS:
        for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"]):
            for output in cell.get("outputs", ()):
                images = ["".join(data).strip() for kind, data in output.get("data", {}).items() if "image/" in kind]
                if images:  # two formats of one output are one image twice
                    places[images[0]] += [f"{notebook.relative_to(ROOT)}, cell {number}"] * len(images)
    assert len(places) > 0
    assert [where for where in places.values() if len(where) > 1] == []


def test_the_site_holds_each_image_once(built):
    places = defaultdict(list)
    for path in built.rglob("*"):
        if path.suffix in (".png", ".jpg", ".jpeg", ".svg"):
            places[path.read_bytes()].append(path.relative_to(built).as_posix())
    assert len(places) > 0
    assert [where for where in places.values() if len(where) > 1] == []
