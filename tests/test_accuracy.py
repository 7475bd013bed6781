"""The shipped model's accuracy and coverage on small fixed sets. The limits lie a little past what it measures."""

import pytest

import evidssl
from evidssl.scenes.corpora import Sounds
from evidssl.scenes.simulator import Simulator
from evidssl.use.scoring import score_scenes, summary


@pytest.mark.parametrize(
    ("protocol", "is_real", "mae", "coverage"),
    [
        ("paper-moving", False, 3.7, 89),
        ("ordinary", False, 4.0, 89),
        ("paper-still", True, 2.2, 97),
        ("conversation", True, 5.4, 94),
    ],
)
def test_accuracy_and_coverage(request, protocol, is_real, mae, coverage):
    data = is_real and request.getfixturevalue("data")
    sounds = Sounds.from_folders(data / "speech/dev", data / "noise/train") if is_real else Sounds()
    scenes = Simulator(protocol, sounds, seed=7, split="validation", frames=16)
    found = summary(score_scenes({"shipped": evidssl.load_model()}, (scenes[number] for number in range(40))))
    assert found["mae"] < mae and found["coverage"] > coverage, found
