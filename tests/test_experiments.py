"""Every experiment runs by the papermill command that its page gives, at a small size and on synthetic sound."""

import ast
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import papermill
import pytest
import yaml
from pages import blocks, commands
from papermill.cli import papermill as papermill_command

from evidssl import build_model
from evidssl.inference.model_files import SHIPPED
from evidssl.learning.recipes import make_recipe, read_settings

ROOT = Path(__file__).parent.parent
EXPERIMENTS = ROOT / "nbs/experiments"
TINY = {"steps": 1, "batch": 2, "frames": 3, "calibration_scenes": 8}
SMALLER = {
    "training": TINY | {"workers": 0, "calibration_scenes": 24},
    "training.second": TINY | {"workers": 0, "calibration_scenes": 24, "start": "steernet"},
    "training.third": TINY | {"workers": 0, "calibration_scenes": 24, "start": "steernet"},
    "conversation": {"meetings": 1, "seconds": 8},
    "separation": {"meetings": 1, "seconds": 6, "passes": 1},
    "fine_tuning": {"changes": TINY | {"calibration_scenes": 12}, "clips": 1, "runs": None},
    "scorecard": {"clips": 1},
    "benchmark": {
        "microphones": [2],
        "lengths": [0.5],
        "longest": {},
        "seconds": 0.5,
        "stream_seconds": 1,
        "repeats": 1,
    }
    | {"parts": ["tracking", "explorers", "simulator"]},
    "accuracy.two-core": {"clips": 1, "protocols": ["paper-moving"]},
    "locata.two-core": {},
    "noise.two-core": {"clips": 1, "snrs": [-1, -10]},
    "noise.published": {"clips": 1, "snrs": [-10]},
    "complexity.two-core": {"frames": 1, "clips": 1},
    "arrays.two-core": {"clips": 1, "snrs": [-5]},
    "ablation.two-core": {"clips": 1},
    "trust.two-core": {"clips": 1, "passes": 2},
    "generalisation.two-core": {"steps": [0, 19], "trials": 1},
}


def execute(name, folder, **parameters):
    source = EXPERIMENTS / f"{name.split('.')[0]}.ipynb"
    papermill.execute_notebook(source, folder / "out.ipynb", parameters, progress_bar=False, cwd=ROOT)


def documented(name):
    (words,) = (
        shlex.split(command)
        for _, block in blocks(EXPERIMENTS / f"{name.split('.')[0]}.ipynb")
        for command in commands(block)
        if f"/params/{name}.yaml" in command
    )
    return words


def test_every_documented_papermill_command_is_run():
    given = [c for page in EXPERIMENTS.glob("*.ipynb") for _, block in blocks(page) for c in commands(block)]
    assert sorted(map(shlex.split, given)) == sorted(map(documented, SMALLER))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.mark.parametrize("name", SMALLER)
def test_an_experiment_runs_and_writes_its_results(tmp_path, runs, monkeypatch, name):
    settings = read_settings(EXPERIMENTS / f"params/{name}.yaml") | SMALLER[name] | {"output": str(tmp_path / "out")}
    if "models" in settings:
        settings |= {"runs": str(runs), "changes": TINY}
    _, source, _, *options = documented(name)
    # Of the folders that the command names, the output goes elsewhere and the rest become synthetic sound.
    options = [re.sub(r"runs/steernet-\w+", settings["output"], word) for word in options]
    options = ["None" if word.startswith(("DATA", "LOCATA")) else word for word in options]
    monkeypatch.chdir(ROOT)
    words = [source, str(tmp_path / "out.ipynb"), *options, "-y", yaml.safe_dump(settings, sort_keys=False)]
    papermill_command.main([*words, "--no-progress-bar"], standalone_mode=False)
    if name.startswith("training"):
        assert (tmp_path / "out/model.safetensors").stat().st_size
        return
    table = pd.read_csv(tmp_path / f"out/{name.split('.')[0].replace('locata', 'locata-stand-in')}.csv")
    assert len(table)
    if "models" in settings:
        table = pd.read_csv(tmp_path / "out/trust-budgets.csv") if name.startswith("trust") else table
        assert all(table.method.str.startswith(label).any() for label in settings["models"])
        assert (table.audio_hours > 0).all()
    for label in settings.get("softplus", ()):
        u = table.groupby("method").u.mean()
        assert u[f"{label}, softplus"] > u[label]  # softplus is below exp everywhere, so it gives less evidence


@pytest.mark.parametrize(("name", "wrong", "right"), [("training", "stepz", "steps"), ("accuracy", "clisp", "clips")])
def test_a_misspelt_parameter_stops_an_experiment(tmp_path, name, wrong, right):
    with pytest.raises(papermill.PapermillExecutionError, match=f"Did you mean '{right}'"):
        execute(name, tmp_path, **{wrong: 3})


@pytest.mark.parametrize("path", sorted(EXPERIMENTS.glob("params/*.yaml")), ids=lambda path: path.stem)
def test_a_parameter_file_names_only_what_exists(path):
    cells = json.loads((EXPERIMENTS / f"{path.name.split('.')[0]}.ipynb").read_bytes())["cells"]
    (source,) = ("".join(cell["source"]) for cell in cells if "parameters" in cell["metadata"].get("tags", ()))
    settings = yaml.safe_load(path.read_text())
    assert settings.keys() <= {line.targets[0].id for line in ast.parse(source).body}
    assert settings.get("output", "runs/").startswith("runs/"), "a trial must not touch the published results"
    assert all(model in SHIPPED or (ROOT / model).is_file() for model in settings.get("models", {}).values())


@pytest.mark.parametrize(
    "path", sorted(EXPERIMENTS.glob("recipes/*/*.yaml")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_a_recipe_builds_a_network_that_its_loss_fits(path):
    recipe = make_recipe(read_settings(path))
    assert recipe.loss in build_model(recipe.model, recipe.array, **recipe.options).losses


@pytest.mark.parametrize(("name", "label"), [("ablation", "SteerNet"), ("trust", "ordinal")])
def test_one_method_is_scored_again_and_the_others_keep_their_rows(tmp_path, name, label):
    stored = pd.read_csv(EXPERIMENTS / f"results/{name}.csv")
    stored.to_csv(tmp_path / f"{name}.csv", index=False)
    execute(name, tmp_path, only=[label], clips=1, output=str(tmp_path))
    table = pd.read_csv(tmp_path / f"{name}.csv")
    assert table.method[table.clips == 1].str.startswith(label).all() and (table.clips == 1).any()
    assert sorted(table.mae[table.clips > 1]) == sorted(stored.mae[~stored.method.isin(table.method[table.clips == 1])])
