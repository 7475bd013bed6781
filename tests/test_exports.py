"""The package is what the notebooks export, and keeps to its layers."""

import ast
import configparser
import shutil
import subprocess
import sys
from pathlib import Path

import evidssl

LAYERS = ["basics", "inference", "separation", "diagnostics", "scenes", "models", "learning", "use", "studies", "cli"]


def contents(folder, pattern):
    paths = (path for path in folder.rglob(pattern) if ".ipynb_checkpoints" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def test_exports_match_clean_notebooks(root, tmp_path):
    shutil.copytree(root / "nbs", tmp_path / "nbs", ignore=shutil.ignore_patterns(".ipynb_checkpoints"))
    (tmp_path / "evidssl").mkdir()
    for name in ("pyproject.toml", "evidssl/__init__.py", "evidssl/__main__.py"):
        shutil.copy(root / name, tmp_path / name)
    for command in ("nbdev-clean", "nbdev-export"):
        subprocess.run([Path(sys.executable).with_name(command)], cwd=tmp_path, check=True)
    for folder, pattern in (("evidssl", "*.py"), ("nbs", "*.ipynb")):
        kept, fresh = contents(root / folder, pattern), contents(tmp_path / folder, pattern)
        stale = [name for name in kept.keys() | fresh.keys() if kept.get(name) != fresh.get(name)]
        assert not stale, f"out of step in {folder}; run `make export`"


def test_no_import_runs_against_the_layers(root):
    for name, source in contents(root / "evidssl", "*/**/*.py").items():
        allowed = LAYERS[: LAYERS.index(name.split("/")[0]) + 1]
        for node in ast.walk(ast.parse(source)):
            depth = name.count("/") + 1  # of a relative import that leaves the layer
            if isinstance(node, ast.ImportFrom) and (node.level == depth or (node.module or "").startswith("evidssl.")):
                assert node.module.removeprefix("evidssl.").split(".")[0] in allowed, f"{name} imports {node.module}"


def test_version_is_that_of_settings(root):
    settings = configparser.ConfigParser()
    settings.read(root / "settings.ini")
    assert settings["DEFAULT"]["version"] == evidssl.__version__
