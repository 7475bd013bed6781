"""Files that earlier releases wrote still open whole. Never regenerate the files in released/."""

import pandas as pd
import pytest
import soundfile

import evidssl
from evidssl.inference.model_files import SHIPPED
from evidssl.scenes.simulator import read_set


@pytest.fixture
def released(root):
    return root / "tests/released"


def test_array_format_1(released):
    array = evidssl.load_array(released / "array-1.csv")
    assert array.positions.tolist() == [[-0.04, 0, 0], [0.04, 0, 0]] and array.front == 270


def test_set_format_1(released):
    (scene,) = read_set(released / "set-1")
    assert soundfile.read(scene.audio)[0].shape == (3 * 3072, len(scene.array))
    assert scene.labels.time.tolist() == [0.096, 0.288, 0.48] and scene.labels.azimuth.between(180, 360).all()


@pytest.mark.parametrize("mode", ["causal", "smooth"])
@pytest.mark.parametrize("name", ["model-1", "model-1-hindsight"])
def test_model_and_calibration_format_1(released, mode, name):
    (scene,), model = read_set(released / "set-1"), evidssl.load_model(released / f"{name}.safetensors")
    track = evidssl.locate(scene.audio, scene.array, model=model, smooth=mode == "smooth")
    expected = pd.read_csv(released / f"{name}.{mode}.csv")
    pd.testing.assert_frame_equal(track.to_dataframe(), expected, rtol=0.002, atol=0.01, check_dtype=False)
    assert model.card["recipe"]["steps"] == 60


@pytest.mark.parametrize("name", ["2", "auto", "smooth"])
def test_the_default_weights_of_format_1_give_the_answers_that_they_gave(released, name):
    options = {"2": {"sources": 2}, "auto": {"sources": "auto"}, "smooth": {"smooth": True}}[name]
    assert SHIPPED["steernet-pairwise"].read_bytes()[8:200].count(b'\\"format\\": 1') == 1
    track = evidssl.locate(released / "two-talkers.flac", "respeaker-usb", model="steernet-pairwise", **options)
    expected = pd.read_csv(released / f"two-talkers.{name}.csv")
    pd.testing.assert_frame_equal(track.to_dataframe(), expected, rtol=0.002, atol=0.07, check_dtype=False)
