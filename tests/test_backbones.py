"""Every backbone in the registry keeps the one contract."""

import inspect
import json
import re

import numpy as np
import pytest
import soundfile
import torch
from signals import assert_found, locate, plane_wave

from evidssl import InputError, Locator, Track, build_model, load_array, load_model
from evidssl.basics.angles import gap
from evidssl.basics.arrays import Array, turned
from evidssl.basics.audio import FRAME
from evidssl.inference.model_files import Model, save_model
from evidssl.learning.objectives import LOSSES
from evidssl.models.baselines.layers import Convolutions
from evidssl.models.contract import OneArray
from evidssl.models.registry import BACKBONES
from evidssl.scenes.simulator import Simulator

CLASSICAL = ["gcc-phat", "srp-phat", "music"]
REGRESSIONS = ["seldnet", "srp-dnn", "fn-ssl"]


def small(name, array="cross-4cm", **options):
    torch.manual_seed(0)
    return build_model(name, array, **({} if name in CLASSICAL else {"width": 8}), **options)


@pytest.mark.parametrize(
    ("name", "array", "millions"),
    [
        *(("tcrnn", array, 1.45) for array in ("pair-8cm", "ring4-8cm", "ring8-8cm")),
        *(("tlstm", array, 1.86) for array in ("pair-8cm", "ring4-8cm", "ring8-8cm")),
        ("fn-ssl", None, 2.51),
        ("srp-dnn", None, 0.86),
        ("seldnet", "pair-8cm", 0.49),
    ],
)
def test_sizes_as_published(name, array, millions):
    assert sum(w.numel() for w in build_model(name, array).parameters()) / 1e6 == pytest.approx(millions, rel=0.015)


@pytest.mark.parametrize("name", BACKBONES)
def test_a_stream_a_batch_and_a_quiet_copy_give_the_same_scores(name):
    network, array = small(name).eval(), load_array("cross-4cm")
    clip, other = (torch.from_numpy(plane_wave(array, azimuth, frames=7)) for azimuth in (70, 200))
    with torch.no_grad():
        whole, state = network([clip], [array])[0], {}
        pieces = [network([piece], [array], state)[0] for piece in clip.split([FRAME, 4 * FRAME, 2 * FRAME], 1)]
        quiet = network([other, clip / 64], [array, array])[1]
    assert whole.logits.shape == (7 * FRAME // network.frame, 180) and whole.activity.shape == whole.logits.shape[:1]
    for logits in (torch.cat([piece.logits for piece in pieces]), quiet.logits):
        torch.testing.assert_close(logits, whole.logits, atol=0.02, rtol=0)


@pytest.mark.parametrize(("name", "loss"), [(name, loss) for name, kind in BACKBONES.items() for loss in kind.losses])
def test_every_loss_that_fits_reaches_every_weight(name, loss):
    network = small(name, **({"evidential": loss != "own"} if name in REGRESSIONS else {}))
    scene = Simulator("paper-turned", frames=3, array=load_array("cross-4cm"))[1]
    (scores,) = network([torch.from_numpy(scene.audio)], [scene.array])
    LOSSES[loss](scores, LOSSES[loss].targets(scene)).backward()
    assert all(weight.grad.isfinite().all() for weight in network.parameters())
    assert any(weight.grad.any() for weight in network.parameters())


@pytest.mark.parametrize("name", BACKBONES)
def test_a_saved_model_keeps_its_evidence_and_its_array_and_survives_silence(tmp_path, name):
    evidence = LOSSES[BACKBONES[name].losses[0]].evidence
    model, audio = (
        Model(small(name).eval(), evidence, load_model("tcrnn").calibration),
        plane_wave("cross-4cm", 70, frames=3),
    )
    audio[:, :FRAME] = 0
    save_model(model, tmp_path / "model")
    before, after = (locate(audio, "cross-4cm", model=source) for source in (model, tmp_path / "model"))
    assert before.to_dataframe().equals(after.to_dataframe()) and not after.active[0]
    assert np.isfinite([after.azimuth, after.margin, after.confidence]).all()
    assert np.isnan(after.uncertainty).all() == (evidence == "none")
    if isinstance(model.network, OneArray):
        with pytest.raises(InputError, match=r"'cross-4cm'.*'respeaker-usb'"):
            Locator("respeaker-usb", 16_000, model=tmp_path / "model")


def test_a_model_for_one_array_needs_it():
    with pytest.raises(InputError, match="Name it"):
        build_model("tcrnn")
    with pytest.raises(InputError, match="'cross-4cm', not 'pair-8cm'"):
        build_model("si-cnn", "pair-8cm")
    with pytest.raises(InputError, match="order"):
        small("tcrnn").check(Array(load_array("cross-4cm").positions[[0, 2, 1, 3]]))
    with pytest.raises(InputError, match="No trained tlstm is shipped"):
        load_model("tlstm")


@pytest.mark.parametrize(
    ("angle", "front", "azimuth"), [(0, None, 50), (0, 270, 310), (180, None, 50), (60, None, 130)]
)
def test_the_shipped_tcrnn_follows_a_turned_or_mirrored_pair(angle, front, azimuth):
    array = Array(turned(load_array("pair-8cm"), angle).positions + 1, front=front)
    assert_found(locate(plane_wave(array, azimuth), array, model="tcrnn"), azimuth, within=5)


@pytest.mark.parametrize("name", CLASSICAL)
@pytest.mark.parametrize(("array", "front", "azimuth"), [("pair-8cm", 270, 300), ("uma-8", None, 211)])
def test_classical_methods_find_a_talker_and_stream(name, array, front, azimuth):
    array = load_array(array, front=front)
    audio, locator = plane_wave(array, azimuth, noise=0.003), Locator(array, 16_000, model=name)
    track, live = locate(audio, array, model=name), Track.join([locator.process(c) for c in np.split(audio, 16, 1)])
    assert_found(track, azimuth)
    assert gap(live.azimuth, track.azimuth).max() < 0.1 and np.median(track.margin) < 45


def test_no_u_is_null_in_json_and_nan_in_csv(run, recording):
    words = "locate", recording, "--array", "respeaker-usb", "--model", "gcc-phat", "--format"
    assert json.loads(run(*words, "json")[1], parse_constant=pytest.fail)[0]["rows"][0]["uncertainty"] is None
    assert ",nan," in run(*words, "csv")[1]


def test_srp_dnn_with_its_authors_weights(data):
    speech = soundfile.read(min((data / "speech/dev").rglob("*.ogg")), frames=12 * FRAME)[0]
    audio = plane_wave("pair-8cm", 55, sound=speech, noise=0.3)
    assert_found(locate(audio, "pair-8cm", model=data / "srp-dnn"), 55)


def test_build_model_lists_the_options_and_defaults_of_every_constructor():
    listed = {}
    for names, text in re.findall(r"(?m)^- ([^:]+):(.*(?:\n  .*)*)", inspect.getdoc(build_model)):
        listed |= {name: dict(re.findall(r"`(\w+)=(.+?)`", text)) for name in re.findall(r"`(.+?)`", names)}
    assert listed == {
        name: {key: repr(value.default) for key, value in inspect.signature(kind).parameters.items() if key != "array"}
        for name, kind in BACKBONES.items()
    }


@pytest.mark.parametrize("relu_first", [False, True])
def test_both_orders_of_relu_and_batch_norm_match_plain_torch(relu_first):
    torch.manual_seed(0)
    block, planes = Convolutions(4, 8, 2, (2, 2), "block", relu_first=relu_first), torch.randn(3, 4, 6, 8)
    layers = []
    for conv in block.convs:
        after = [torch.nn.ReLU(), torch.nn.BatchNorm2d(8)]
        layers += [torch.nn.ZeroPad2d((0, 0, 2, 0)), conv, *(after if relu_first else reversed(after))]
    expected = torch.nn.Sequential(*layers, torch.nn.MaxPool2d(2))(planes)
    torch.testing.assert_close(block(planes.permute(0, 2, 3, 1), {}).permute(0, 3, 1, 2), expected, atol=1e-4, rtol=0)


def test_a_stored_tcrnn_that_does_not_name_its_order_keeps_batch_norm_first(tmp_path):
    old, new = small("tcrnn", relu_first=False).eval(), small("tcrnn").eval()
    del old.options["relu_first"]
    audio, logits = torch.from_numpy(plane_wave("cross-4cm", 70, frames=2)), []
    for network, relu_first in ((old, False), (new, True)):
        for block in network.stack:  # untrained, a batch norm only scales, and the order would not matter
            for norm in block.norms:
                norm.running_mean.fill_(0.5)
        save_model(Model(network, "exp", load_model("tcrnn").calibration), tmp_path / f"{relu_first}")
        loaded = load_model(tmp_path / f"{relu_first}").network
        assert {block.relu_first for block in loaded.stack} == {relu_first}
        logits.append(loaded([audio], [loaded.array])[0].logits)
        torch.testing.assert_close(logits[-1], network([audio], [network.array])[0].logits)
    assert not torch.allclose(*logits, atol=1e-3)
