import os
import socket
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
import torch
import yaml
from ports import free_port
from safetensors.torch import load_file
from signals import locate, plane_wave

from evidssl import InputError, Locator, Opinion, Track, evidential_loss, load_model
from evidssl.basics.angles import gap
from evidssl.learning.objectives import LOSSES, distilled, peak_error
from evidssl.learning.recipes import Recipe
from evidssl.learning.runs import MODEL_FILE, stretch_means, train
from evidssl.learning.training import CHECKPOINT, first_network, fit, make_batch
from evidssl.models.baselines.pairwise import PairwiseSteerNet
from evidssl.models.contract import Backbone, Scores
from evidssl.scenes.corpora import Sounds

TINY = {
    "batch": 2,
    "frames": 2,
    "options": {"width": 8, "memory": 8, "head": 4, "smoother": 2},
    "calibration_scenes": 16,
}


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


def torchrun(folder, words):
    port = free_port()
    launch = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port} {words}"
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    subprocess.run([sys.executable, *launch.split()], cwd=folder, env=os.environ | loopback, check=True, timeout=300)


def test_two_processes_under_torchrun_end_where_one_does(tmp_path):
    recipe, both = Recipe(steps=3, **TINY | {"batch": 4}), tmp_path / "both"
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe.model_dump()))
    torchrun(tmp_path, "-m evidssl train both --recipe recipe.yaml --processes 2 --workers 0 --device cpu")

    alone = fit(recipe, Sounds(), tmp_path / "alone", workers=0, device="cpu")
    assert load_model(both / "model.safetensors").card["loss curve"] == pytest.approx(alone.losses, abs=0.02)
    with pytest.raises(InputError, match="evenly"):
        fit(recipe, Sounds(), both, processes=3)


def test_batch_norm_is_shared_between_processes(tmp_path):
    settings = {"model": "tcrnn", "array": "pair-8cm", "options": {"width": 8}, "protocol": "paper-still", "batch": 4}
    recipe = Recipe(steps=1, frames=2, **settings)
    (tmp_path / "run.py").write_text(f"""
from pathlib import Path
from evidssl.learning.training import Recipe, Sounds, fit
fit({recipe!r}, Sounds(), Path("both"), workers=0, device="cpu", processes=2)
""")
    torchrun(tmp_path, "run.py")
    alone = fit(recipe, Sounds(), tmp_path / "alone", workers=0, device="cpu").state_dict()
    both = torch.load(tmp_path / "both" / CHECKPOINT)["state_dict"]
    for name in (name for name in alone if "running" in name):
        torch.testing.assert_close(both[name], alone[name], atol=0.01, rtol=0.01)


def test_a_second_run_is_refused_and_sigterm_is_no_success(tmp_path, run):
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(TINY | {"steps": 100_000}))
    words = ["train", tmp_path / "run", "--recipe", tmp_path / "recipe.yaml", "--workers", "0"]
    with subprocess.Popen([sys.executable, "-m", "evidssl", *words], stderr=subprocess.PIPE, text=True) as process:
        try:
            while not (tmp_path / "run" / CHECKPOINT).exists() and process.poll() is None:
                time.sleep(0.05)
            status, out, err = run(*words)
        finally:
            process.terminate()
        assert "resume" in process.communicate(timeout=60)[1] and process.returncode == 143
    assert (status, out) == (1, "") and "Another run" in err and not (tmp_path / "run" / MODEL_FILE).exists()


def test_a_backbone_from_another_package_trains_and_locates(tmp_path, recording):
    (tmp_path / "mine.py").write_text("""
from evidssl.models.baselines.classical import GCCPHAT

class Mine(GCCPHAT):
    name = "mine"
""")
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[evidssl.backbones]\nmine = mine:Mine\n")
    (tmp_path / "recipe.yaml").write_text("{model: mine, steps: 2, batch: 2, frames: 4, calibration_scenes: 16}")
    commands = (
        "train run --recipe recipe.yaml --workers 0",
        f"locate {recording} --array respeaker-usb --model run --format csv",
    )
    for words in commands:  # `python -m` puts the working folder on the path, which installs the package
        done = subprocess.run(
            [sys.executable, "-m", "evidssl", *words.split()], cwd=tmp_path, capture_output=True, check=True
        )
    assert float(done.stdout.splitlines()[-1].split(b",")[2]) == pytest.approx(200, abs=5)
    with pytest.raises(InputError, match="no backbone called 'mine'"):
        load_model(tmp_path / "run")


def test_a_folder_of_another_run_is_refused(tmp_path):
    fit(Recipe(steps=1, **TINY), Sounds(), tmp_path, workers=0)
    content = (tmp_path / CHECKPOINT).read_bytes()
    with pytest.raises(InputError, match="different seed"):
        fit(Recipe(steps=1, seed=1, **TINY), Sounds(), tmp_path, workers=0)
    assert (tmp_path / CHECKPOINT).read_bytes() == content
    (tmp_path / CHECKPOINT).write_bytes(content[:1000])
    with pytest.raises(InputError, match="damaged"):
        fit(Recipe(steps=1, **TINY), Sounds(), tmp_path, workers=0)


@pytest.mark.parametrize("loss", ["presence", *PairwiseSteerNet.losses])
def test_the_train_command_makes_a_usable_model(tmp_path, run, loss):
    pairwise = {"model": "steernet-pairwise", "options": {"width": 8, "tracker": 8, "head": 4}, "loss": loss}
    (tmp_path / "recipe.yaml").write_text(
        yaml.safe_dump(TINY | (pairwise if loss != "presence" else {})) + "learning_rate: 1e-3\n"
    )
    status, out, err = run("train", tmp_path, "--recipe", tmp_path / "recipe.yaml", "--steps", 3, "--workers", 0)
    assert status == 0 and "3/3" in err and "synthetic" in err
    model = load_model(out.strip())
    assert (model.card["loss"], model.evidence, model.card["recipe"]["steps"]) == (loss, LOSSES[loss].evidence, 3)
    track = locate(plane_wave("pair-8cm", 60), "pair-8cm", model=model)
    expected = np.nan if loss == "softmax" else Opinion(track.evidence).uncertainty
    assert loss == "presence" or np.allclose(track.uncertainty, expected, equal_nan=True)
    assert np.isfinite(track.margin).all() and np.isfinite(track.speech).all() == (loss == "presence")


def test_a_finished_run_is_reused_and_a_loss_must_fit(tmp_path):
    recipe = Recipe(steps=2, half=True, **TINY)
    first, written = train(recipe, tmp_path, workers=0), (tmp_path / MODEL_FILE).stat().st_mtime_ns
    assert train(recipe, tmp_path).card == first.card and (tmp_path / MODEL_FILE).stat().st_mtime_ns == written
    assert {weight.dtype for weight in load_file(tmp_path / MODEL_FILE).values()} == {torch.float16}
    with pytest.raises(InputError, match="'presence' does not fit seldnet"):
        train(Recipe(model="seldnet", array="pair-8cm", loss="presence"), tmp_path / "other")


def test_ranks_get_different_scenes_and_a_fixed_set_comes_round():
    recipe = Recipe(protocol="paper-still", batch=4, frames=1, scenes=8)
    batch = partial(make_batch, recipe.simulator(Sounds(), "train"), recipe)
    sums = [[clip.sum().item() for clip in batch(rank, 2, step)[0]] for step in range(3) for rank in range(2)]
    assert len({value for part in sums[:4] for value in part}) == 8 and sums[4:] == sums[:2]


def test_ranks_end_with_equal_weights(tmp_path):
    (tmp_path / "run.py").write_text(f"""
from pathlib import Path
import torch
from evidssl.learning.training import Recipe, Sounds, fit
module = fit({Recipe(steps=3, **TINY)!r}, Sounds(), Path("run"), workers=0, device="cpu", processes=2)
torch.save(module.state_dict(), f"rank{{module.global_rank}}.pt")
""")
    torchrun(tmp_path, "run.py")
    torch.testing.assert_close(torch.load(tmp_path / "rank0.pt"), torch.load(tmp_path / "rank1.pt"), atol=0, rtol=0)


def test_a_recipe_may_calibrate_on_other_scenes_than_it_trains_on():
    recipe = Recipe(protocol="hard", calibration_protocol="ordinary")
    assert [recipe.simulator(Sounds(), split).protocol for split in ("train", "calibration")] == ["hard", "ordinary"]


def small_recipe(model, **settings):
    scenes = {"array": "pair-8cm", "protocol": "paper-still", "batch": 2, "frames": 2, "calibration_scenes": 8}
    return Recipe(**{"model": model, "options": {"width": 8}, "steps": 2} | scenes | settings)


@pytest.mark.parametrize("loss", Backbone.losses)
@pytest.mark.parametrize("name", ["seldnet", "srp-dnn", "fn-ssl"])
def test_a_regression_trains_with_an_evidential_head_and_streams_like_the_file(tmp_path, name, loss):
    train(small_recipe(name, loss=loss), tmp_path, workers=0, device="cpu")
    model, audio = load_model(tmp_path), plane_wave("pair-8cm", 60, frames=4)
    assert model.network.options["evidential"] and model.evidence == LOSSES[loss].evidence
    track, locator = locate(audio, "pair-8cm", model=model), Locator("pair-8cm", 16_000, model=model)
    live = Track.join([locator.process(chunk) for chunk in np.split(audio, 6, 1)])
    assert np.allclose(live.evidence, track.evidence, rtol=0.01, atol=1e-4)
    assert gap(live.azimuth, track.azimuth).max() < 0.1
    u = track.uncertainty
    if loss == "softmax":
        assert np.isnan(u).all()
    else:  # only a ReLU can give no evidence at all
        has_evidence = track.evidence.any(axis=-1) if loss == "paper" else True
        assert np.where(has_evidence, (u > 0) & (u < 1), u == 1).all()
    assert len(model.card["error curve"]) == 2 and all(0 <= error <= 180 for error in model.card["error curve"])


@pytest.mark.parametrize("name", ["seldnet", "srp-dnn", "fn-ssl"])
def test_an_evidential_head_starts_from_a_model_of_the_published_loss(tmp_path, name):
    own = train(small_recipe(name), tmp_path / "own", workers=0, device="cpu")
    assert own.card["loss"] == "own" and not own.network.options["evidential"]
    recipe = small_recipe(name, loss="ordinal", start=str(tmp_path / "own"), options={})
    weights = first_network(recipe).state_dict()
    trunk = {key: value for key, value in weights.items() if not key.startswith("evidential.")}
    torch.testing.assert_close(trunk, dict(own.network.state_dict()), atol=0, rtol=0)
    assert len(trunk) < len(weights)
    assert train(recipe, tmp_path / "head", workers=0, device="cpu").card["started from"] == own.card


@pytest.mark.parametrize("teacher", ["steernet", "steernet-pairwise"])
def test_a_teacher_changes_the_loss_but_not_the_error_and_is_not_stored(tmp_path, teacher):
    alone, taught = (
        fit(small_recipe("tcrnn", steps=1, teacher=name), Sounds(), tmp_path / str(name), workers=0, device="cpu")
        for name in (None, teacher)
    )
    assert taught.losses != alone.losses and taught.errors == alone.errors
    assert taught.state_dict().keys() == alone.state_dict().keys()
    assert not taught.teacher.network.training
    torch.testing.assert_close(taught.teacher.network.state_dict(), load_model(teacher).network.state_dict())


def test_a_teacher_gives_three_quarters_of_the_target_and_short_frames_are_averaged():
    truth = LOSSES["ordinal"].targets(small_recipe("tcrnn").simulator(Sounds(), "train")[0])
    logits = 50 * torch.eye(91)[[10, 10, 20, 30, 30, 30]]
    added = distilled(truth, Scores(logits, torch.zeros(6))).direction - truth.direction / 4
    torch.testing.assert_close(added[[0, 0, 1], [10, 20, 30]], torch.tensor([0.5, 0.25, 0.75]))
    torch.testing.assert_close(added.sum(-1), torch.full((2,), 0.75))


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("steernet", {}, "'presence' cannot learn from a teacher. Leave out the teacher.$"),
        ("seldnet", {}, "'own' cannot learn from a teacher.*choose the loss ordinal"),
        ("tcrnn", {"array": "cross-4cm"}, "teacher tcrnn cannot serve the array 'cross-4cm'"),
        ("srp-dnn", {"loss": "ordinal", "array": None, "protocol": "ordinary"}, "teacher tcrnn cannot serve"),
    ],
)
def test_a_teacher_that_cannot_teach_is_refused_and_leaves_no_folder(tmp_path, model, settings, message):
    with pytest.raises(InputError, match=message):
        train(small_recipe(model, teacher="tcrnn", **settings), tmp_path / "run", workers=0, device="cpu")
    assert not (tmp_path / "run").exists()


def test_the_error_curve_goes_the_short_way_round_and_skips_silence():
    cells, truth = torch.eye(180), LOSSES["ordinal"].targets(small_recipe("tcrnn").simulator(Sounds(), "train")[0])
    truth = truth._replace(direction=cells[[179, 50, 0]], present=torch.tensor([1.0, 1, 0]))
    scores = Scores(cells[[1, 45, 90]], torch.zeros(3))
    assert peak_error([scores], [truth]) == (4 + 10) / 2
    assert np.isnan(peak_error([scores], [truth._replace(present=torch.zeros(3))]))
    assert stretch_means([1.0, 3.0, 5.0, np.nan] + [np.nan] * 96) == [2, 5] + [None] * 48


@pytest.mark.parametrize("ignore_index", [-100, 2])
@pytest.mark.parametrize("junk", [1.0, -1.0, np.nan, np.inf])
def test_the_evidential_loss_reduces_and_ignores_as_cross_entropy_does(ignore_index, junk):
    target = torch.tensor([[0, ignore_index, 3], [ignore_index, 1, 1]])
    counted, evidence = target != ignore_index, 5 * torch.rand(2, 3, 4, generator=torch.Generator().manual_seed(0))
    evidence[~counted] = junk
    loss = partial(evidential_loss, evidence.requires_grad_(), target, 0.5, ignore_index=ignore_index)
    each = loss(reduction="none")
    alone = [evidential_loss(row, label, 0.5) for row, label in zip(evidence[counted], target[counted], strict=True)]
    torch.testing.assert_close(each[counted], torch.stack(alone))
    theirs = torch.nn.functional.cross_entropy(
        torch.zeros(2, 4, 3), target, ignore_index=ignore_index, reduction="none"
    )
    assert torch.equal(each == 0, theirs == 0)
    torch.testing.assert_close([loss(reduction="sum"), loss()], [each.sum(), each.sum() / 4])
    for reduction in ("mean", "sum", "none"):
        (gradient,) = torch.autograd.grad(loss(reduction=reduction).sum(), evidence)
        assert gradient.isfinite().all() and gradient[counted].all() and not gradient[~counted].any()


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("rows", [(), (2,), (0,)])
def test_the_evidential_loss_of_nothing_but_ignored_rows_is_zero(reduction, rows):
    evidence = torch.ones(*rows, 3, requires_grad=True)
    loss = evidential_loss(evidence, torch.full(rows, -100), reduction=reduction)
    loss.sum().backward()
    assert loss.shape == (rows if reduction == "none" else ()) and not loss.any() and not evidence.grad.any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"reduction": "average"}, "reduction"),
        ({"ignore_index": 0.5}, "ignore_index"),
        ({"ignore_index": None}, "ignore_index"),
        ({"kl_weight": "sum"}, "kl_weight"),
        ({"kl_weight": -1}, "kl_weight"),
        ({"target": [-100], "ignore_index": 0}, "not a class number"),
        ({"target": [0.5], "ignore_index": 0}, "not a class number"),
        ({"evidence": [[1.0, np.nan]]}, "finite"),
        ({"evidence": 1.0, "target": 0}, "shaped"),
    ],
)
def test_the_evidential_loss_refuses_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        evidential_loss(**{"evidence": [[1.0, 2.0]], "target": [0]} | arguments)


@pytest.mark.parametrize(("kl_steps", "shares"), [(None, [0, 0.5, 1, 1]), (400, [0, 0.025, 0.05, 0.25])])
def test_the_kl_weight_rises_over_a_fifth_of_the_run_or_over_kl_steps(kl_steps, shares):
    assert list(map(Recipe(steps=100, kl_steps=kl_steps).kl_share, [0, 10, 20, 100])) == pytest.approx(shares)


def test_a_slower_kl_weight_lowers_the_loss_after_the_first_step_and_is_another_run(tmp_path):
    fast, slow = (
        fit(small_recipe("tcrnn", loss="paper", kl_steps=steps), Sounds(), tmp_path / str(steps), workers=0).losses
        for steps in (1, 1000)
    )
    assert slow[0] == pytest.approx(fast[0]) and slow[1] < fast[1]
    with pytest.raises(InputError, match="different kl_steps"):
        fit(small_recipe("tcrnn", loss="paper"), Sounds(), tmp_path / "1000", workers=0)


def test_kl_steps_is_stored_only_if_it_is_given():
    assert "kl_steps" not in Recipe().model_dump_json() and Recipe(kl_steps=9).model_dump()["kl_steps"] == 9
