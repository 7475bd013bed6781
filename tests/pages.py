"""Reading the manual: the README and the prose of the notebooks."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted(path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
PAGES = [ROOT / "README.md", *NOTEBOOKS]
BOOK = [page for page in NOTEBOOKS if page.parent.name == "book"]
GLOSSARY = ROOT / "nbs/glossary.ipynb"


def prose(page):
    if page.suffix == ".md":
        return page.read_text(encoding="utf-8")
    cells = json.loads(page.read_bytes())["cells"]
    return "\n\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


def blocks(page):
    """Each fenced block of shell or Python, with its language."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", prose(page), re.MULTILINE | re.DOTALL)


def commands(block):
    """A shell block's commands, each on one line and without comments."""
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in block.replace("\\\n", " ").splitlines())
    return list(filter(None, lines))
