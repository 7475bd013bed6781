"""`make docs` builds a site whose links work, and whose pictures and equations are drawn."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from pages import NOTEBOOKS, ROOT

import evidssl

pytestmark = pytest.mark.skipif(not shutil.which("quarto"), reason="needs quarto on the path")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each page's path and text."""
    folder = tmp_path_factory.mktemp("site") / "evidssl"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "_proc", "_docs", "runs"))
    words = ["make", "docs", "READY=", f"BIN={Path(sys.executable).parent}"]
    subprocess.run(words, cwd=folder, check=True, env=os.environ | {"PYTHONPATH": str(folder)})
    return {page.resolve(): page.read_text(encoding="utf-8") for page in (folder / "_docs").rglob("*.html")}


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


def test_equations_are_drawn_and_chapters_have_pictures(site):
    assert "<mfrac>" in page_called(site, "book/opinions.html")
    assert not [
        page.name for page, text in site.items() if 'class="math ' in text
    ]  # pandoc's mark for TeX left as it is
    assert all("<img " in text for page, text in site.items() if page.parent.name in ("book", "howto"))


def test_the_api_page_has_every_public_name(site):
    assert set(evidssl.__all__) == set(re.findall(r"<h3[^>]*>(\w+)</h3>", page_called(site, "api.html")))
