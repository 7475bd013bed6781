import json

import numpy as np
import pytest
import torch
import yaml
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from signals import locate, plane_wave

import evidssl
from evidssl import InputError, build_model, load_array, load_model
from evidssl.inference.model_files import SHIPPED, save_model
from evidssl.learning.recipes import Recipe


def test_clips_in_a_batch_do_not_affect_each_other():
    network, arrays = load_model().network, [load_array(name) for name in ("uma-16", "pair-8cm", "cross-4cm")]
    clips = [torch.from_numpy(plane_wave(array, 70, frames=2)) for array in arrays]
    with torch.no_grad():
        for clip, array, together in zip(clips, arrays, network(clips, arrays), strict=True):
            assert torch.allclose(network([clip], [array])[0].logits, together.logits, atol=0.01)


def test_every_weight_learns_even_after_inference_on_the_same_array():
    array, audio = load_array("cross-4cm"), plane_wave("cross-4cm", 70, frames=3)
    locate(audio, array)
    network = build_model("steernet")
    torch.nn.init.normal_(network.head.shape.weight)
    (scores,) = network([torch.from_numpy(audio)], [array])
    (scores.logits[:, 35].sum() + scores.activity.sum()).backward()
    assert all(weight.grad.isfinite().all() for weight in network.parameters())
    assert network.weigher.stem.weight.grad.any()


def test_the_shipped_model_is_small_and_was_made_by_the_committed_recipe(root):
    settings = yaml.safe_load((root / "nbs/experiments/params/training.second.yaml").read_text())
    recipe = Recipe(**{name: value for name, value in settings.items() if name in Recipe.model_fields})
    model = load_model()
    assert SHIPPED["steernet"].stat().st_size < 2_000_000
    assert (Recipe(**model.card["recipe"]), model.card["loss"], model.evidence) == (recipe, "ordinal", "exp")
    listed = (root / "nbs/experiments/training-data.csv").read_text(encoding="utf-8")
    first = Recipe(**yaml.safe_load((root / "nbs/experiments/params/training.yaml").read_text()))
    assert Recipe(**model.card["started from"]["recipe"]) == first
    assert listed.count("\nspeech/train/") == model.card["data"]["speech"]["files"]


@pytest.mark.parametrize("name", sorted(SHIPPED.keys() - {"steernet"}))
def test_the_other_shipped_models_were_made_by_their_recipes(root, name):
    recipe = Recipe(**yaml.safe_load((root / f"nbs/experiments/recipes/shipped/{name}.yaml").read_text()))
    assert Recipe(**load_model(name).card["recipe"]) == recipe and SHIPPED[name].stat().st_size < 3_100_000


def test_a_saved_model_gives_the_same_track_and_leaves_the_random_stream_alone(tmp_path):
    save_model(load_model(), tmp_path / "copy.safetensors")
    audio, state = plane_wave("pair-8cm", 70), torch.get_rng_state()
    copy, original = (locate(audio, "pair-8cm", model=m) for m in (tmp_path / "copy.safetensors", "SteerNet"))
    assert copy.to_dataframe().equals(original.to_dataframe()) and torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "newer"),
        ({"backbone": "os.system"}, "no backbone"),
        ({"evidence": "eval"}, "no evidence function"),
        ({"options": {"width": 16}}, "damaged"),
        ({"options": {"width": 10**6}}, "out of range"),
        ({"options": None}, "damaged"),
        ({"calibration": {"causal": {"format": 1}}}, "calibration"),
        ({"calibration": []}, "damaged"),
    ],
)
def test_damaged_headers(tmp_path, change, cause):
    with safe_open(SHIPPED["steernet"], "pt") as file:
        header = json.loads(file.metadata()["evidssl"]) | change
    save_file(load_file(SHIPPED["steernet"]), tmp_path / "m", {"evidssl": json.dumps(header)})
    with pytest.raises(InputError, match=cause):
        evidssl.Locator("pair-8cm", 16_000, model=tmp_path / "m")


def test_other_files_are_refused_and_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save(Trap(), tmp_path / "pickled")
    save_file({"weight": torch.ones(1)}, tmp_path / "foreign")
    (tmp_path / "cut").write_bytes(SHIPPED["steernet"].read_bytes()[:-100])
    for name in ("pickled", "foreign", "cut"):
        with pytest.raises(InputError, match="not an evidssl model"):
            load_model(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_processor():
    network, array = build_model("steernet"), load_array("uma-8")
    clip = torch.from_numpy(plane_wave(array, 70))
    with torch.no_grad():
        expected = network([clip], [array])[0].logits
        assert np.allclose(network.cuda()([clip.cuda()], [array])[0].logits.cpu(), expected, atol=0.05)
