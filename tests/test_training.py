import os
import socket
import subprocess
import sys
import time

import numpy as np
import papermill
import pytest
import torch
import yaml
from signals import locate, plane_wave

from evidssl import InputError, Opinion, load_model
from evidssl.learning.objectives import LOSSES
from evidssl.learning.recipes import Recipe
from evidssl.learning.training import CHECKPOINT, fit
from evidssl.scenes.corpora import Sounds

TINY = {"batch": 2, "frames": 2, "options": {"width": 8, "tracker": 8, "head": 4}, "calibration_scenes": 16}


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path):
    recipe = Recipe(steps=60, **TINY)
    script = f"""
from pathlib import Path
import torch
from evidssl.learning.training import Recipe, Sounds, fit
torch.set_num_threads({torch.get_num_threads()})
fit({recipe!r}, Sounds(), Path({str(tmp_path)!r}), workers=0, device="cpu", save_every=0)
"""
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while not (tmp_path / CHECKPOINT).exists() and process.poll() is None:
            time.sleep(0.01)
        while torch.load(tmp_path / CHECKPOINT)["global_step"] < 22 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert 22 <= torch.load(tmp_path / CHECKPOINT)["global_step"] < recipe.steps

    resumed = fit(recipe, Sounds(), tmp_path, workers=0, device="cpu")
    unbroken = fit(recipe, Sounds(), tmp_path / "unbroken", workers=2, device="cpu")
    assert resumed.losses == pytest.approx(unbroken.losses, abs=1e-3)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=1e-3, rtol=0)


def test_two_processes_under_torchrun_end_where_one_does(tmp_path):
    recipe, both = Recipe(steps=3, **TINY | {"batch": 4}), tmp_path / "both"
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe.model_dump()))
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    words = f"{launch} -m evidssl train both --recipe recipe.yaml --processes 2 --workers 0 --device cpu"
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    subprocess.run([sys.executable, *words.split()], cwd=tmp_path, env=os.environ | loopback, check=True, timeout=300)

    alone = fit(recipe, Sounds(), tmp_path / "alone", workers=0, device="cpu")
    assert load_model(both / "model.safetensors").card["loss curve"] == pytest.approx(alone.losses, abs=0.02)
    with pytest.raises(InputError, match="evenly"):
        fit(recipe, Sounds(), both, processes=3)


def test_a_folder_of_another_run_is_refused(tmp_path):
    fit(Recipe(steps=1, **TINY), Sounds(), tmp_path, workers=0)
    content = (tmp_path / CHECKPOINT).read_bytes()
    with pytest.raises(InputError, match="different seed"):
        fit(Recipe(steps=1, seed=1, **TINY), Sounds(), tmp_path, workers=0)
    assert (tmp_path / CHECKPOINT).read_bytes() == content
    (tmp_path / CHECKPOINT).write_bytes(content[:1000])
    with pytest.raises(InputError, match="damaged"):
        fit(Recipe(steps=1, **TINY), Sounds(), tmp_path, workers=0)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_train_command_makes_a_usable_model(tmp_path, run, loss):
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(TINY | {"loss": loss}) + "learning_rate: 1e-3\n")
    status, out, err = run("train", tmp_path, "--recipe", tmp_path / "recipe.yaml", "--steps", 3, "--workers", 0)
    assert status == 0 and "3/3" in err and "synthetic" in err
    model = load_model(out.strip())
    assert (model.card["loss"], model.evidence, model.card["recipe"]["steps"]) == (loss, LOSSES[loss].evidence, 3)
    track = locate(plane_wave("pair-8cm", 60), "pair-8cm", model=model)
    assert np.allclose(track.uncertainty, Opinion(track.evidence).uncertainty) and np.isfinite(track.margin).all()


def execute(root, tmp_path, name, **parameters):
    source = root / "nbs/experiments" / f"{name}.ipynb"
    papermill.execute_notebook(source, tmp_path / "out.ipynb", parameters, progress_bar=False, cwd=tmp_path)


@pytest.mark.parametrize(
    ("name", "smaller", "result"),
    [
        ("training", TINY | {"steps": 2, "workers": 0}, "model.safetensors"),
        ("scorecard", {"clips": 1}, "scorecard.csv"),
        ("benchmark", {"microphones": [2], "seconds": 0.5, "long_seconds": 1, "processes": False}, "benchmark.csv"),
    ],
)
def test_experiments_under_papermill_with_their_parameter_files(root, tmp_path, name, smaller, result):
    full = yaml.safe_load((root / "nbs/experiments/params" / f"{name}.yaml").read_text())
    execute(root, tmp_path, name, **full | smaller | {"output": "out"})
    assert (tmp_path / "out" / result).stat().st_size


def test_a_misspelt_parameter_stops_an_experiment(root, tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="Did you mean 'steps'"):
        execute(root, tmp_path, "training", stepz=3)
