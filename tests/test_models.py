import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import yaml
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from signals import locate, plane_wave

import evidssl
from evidssl import InputError, build_model, load_array, load_model
from evidssl.basics.angles import gap
from evidssl.inference.backends import OnnxBackend
from evidssl.inference.model_files import SHIPPED, digest, read_stored, save_model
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
    (scores,) = network([torch.from_numpy(audio)], [array])
    (scores.logits[:, 35].sum() + scores.misfit.sum() + scores.smoothed[:, :, 35].sum()).backward()
    assert all(weight.grad.isfinite().all() for weight in network.parameters())
    assert network.weigher.stem.weight.grad.any()


def test_the_shipped_model_is_small_and_was_made_by_the_committed_recipes(root):
    card = load_model().card
    listed = (root / "nbs/experiments/training-data.csv").read_text(encoding="utf-8")
    assert listed.count("\nspeech/train/") == card["data"]["speech"]["files"]
    assert SHIPPED["steernet"].stat().st_size < 2_000_000
    for stage in ("training.third", "training.second", "training"):
        settings = yaml.safe_load((root / f"nbs/experiments/params/{stage}.yaml").read_text())
        assert Recipe(**card["recipe"]) == Recipe(**settings)
        card = card["started from"]


@pytest.mark.parametrize("name", sorted(SHIPPED.keys() - {"steernet", "steernet-pairwise"}))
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
        ({"format": 3}, "newer"),
        ({"backbone": "os.system"}, "no backbone"),
        ({"evidence": "eval"}, "no evidence function"),
        ({"options": {"width": 16}}, "damaged"),
        ({"options": {"width": 10**6}}, "out of range"),
        ({"options": None}, "damaged"),
        ({"calibration": {"causal": {"format": 2}}}, "calibration"),
        ({"calibration": []}, "damaged"),
    ],
)
def test_damaged_headers(tmp_path, change, cause):
    with safe_open(SHIPPED["steernet"], "pt") as file:
        header = json.loads(file.metadata()["evidssl"]) | change
    del header["digest"]
    header["digest"] = digest(read_stored(SHIPPED["steernet"])[1], header)
    save_file(load_file(SHIPPED["steernet"]), tmp_path / "m", {"evidssl": json.dumps(header)})
    with pytest.raises(InputError, match=cause):
        evidssl.Locator("pair-8cm", 16_000, model=tmp_path / "m")


@pytest.mark.parametrize("name", ["steernet", "steernet-pairwise", "tcrnn"])
@pytest.mark.parametrize("part", [slice(-4096, None), slice(200_000, 204_096)], ids=["end", "middle"])
def test_a_file_with_a_zeroed_block_is_refused(tmp_path, name, part):
    content = bytearray(SHIPPED[name].read_bytes())
    content[part] = bytes(4096)
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "m")


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("array", ["pair-8cm", "ps3-eye", "respeaker-usb", "uma-16", "dcase-mic"])
def test_the_shipped_graphs_agree_with_torch(array, smooth):
    model, audio = load_model(), plane_wave(array, 70, frames=12, noise=0.3)
    ours, theirs = (
        locate(audio, array, model=replace(model, backend=b), smooth=smooth) for b in (model.backend, model.network)
    )
    assert isinstance(model.backend, OnnxBackend), "run `make graphs`"
    assert gap(ours.azimuth, theirs.azimuth).max() < 0.1 and np.allclose(ours.confidence, theirs.confidence, atol=0.002)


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
