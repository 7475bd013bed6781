import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from scipy.io import savemat

from evidssl import InputError, load_array
from evidssl.basics.arrays import line, ring
from evidssl.learning.targets import targets
from evidssl.scenes.corpora import Corpus, Sounds
from evidssl.scenes.simulator import PROTOCOLS, Simulator, read_set, write_set


def tone(rate, seconds=1.0):
    return 0.5 * np.sin(2 * np.pi * 500 * np.arange(int(rate * seconds)) / rate)


def pitch(sound):
    return np.abs(np.fft.rfft(sound)).argmax() * 16_000 / len(sound)


@pytest.mark.parametrize(
    ("names", "rate", "kind", "speakers"),
    [
        (["a/19/198/19-198-0000.flac", "a/19/227/19-227-0001.flac", "a/26/495/26-495-0000.flac"], 16_000, "FLAC", 2),
        (["TRAIN/DR1/FCJF0/SA1.WAV", "TRAIN/DR1/FCJF0/SA2.WAV", "TRAIN/DR2/MJAR0/SA1.WAV"], 16_000, "NIST", 2),
        (["babble.wav", "factory1.wav"], 19_980, "WAV", 1),
    ],
    ids=["LibriSpeech", "TIMIT", "NOISEX-92"],
)
def test_corpora_as_distributed(tmp_path, names, rate, kind, speakers):
    for path in (tmp_path / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, tone(rate), rate, format=kind)
        path.with_suffix(".TXT").write_text("a transcript")
        path.with_name(f"._{path.name}").write_text("what macOS leaves behind")
    corpus = Corpus(tmp_path)
    assert (len(corpus.files), len(corpus.speakers)) == (len(names), speakers)
    assert pitch(corpus.draw(np.random.default_rng(0), 40_000)) == pytest.approx(500, abs=1)


def test_noisex_as_matlab_files(tmp_path):
    savemat(tmp_path / "babble.mat", {"babble": (20_000 * tone(19_980, 70))[:, None]})
    assert pitch(Corpus(tmp_path).draw(np.random.default_rng(0), 16_000)) == pytest.approx(500, abs=1)


def test_useless_corpora_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        Corpus(tmp_path / "missing")
    with pytest.raises(InputError, match="no sound files"):
        Corpus(tmp_path)
    soundfile.write(tmp_path / "hush.wav", np.zeros(8000), 16_000)
    with pytest.raises(InputError, match="silent"):
        Corpus(tmp_path).draw(np.random.default_rng(0), 4000)
    (tmp_path / "text.wav").write_text("not audio")
    with pytest.raises(InputError, match="not audio"):
        Corpus(tmp_path)


@pytest.mark.parametrize("frames", [1, 5])
@pytest.mark.parametrize("protocol", sorted(PROTOCOLS.keys() - {"measured"}))
def test_scenes_and_their_targets_are_well_formed(protocol, frames):
    simulator = Simulator(protocol, frames=frames)
    for index in range(60 if protocol == "wide" else 5):
        scene = simulator[index]
        assert scene.audio.shape == (len(scene.array), frames * 3072) and scene.audio.dtype == np.float32
        assert np.abs(scene.audio).max() <= 0.5001
        assert scene.azimuth.shape == scene.activity.shape == (len(scene.levels), frames)
        truth = targets(scene)
        assert np.allclose(truth.direction.sum(-1), 1, atol=1e-4) and np.allclose(truth.pairs.sum(-1), 1, atol=1e-4)


@pytest.mark.parametrize(("protocol", "size"), [("wide", 2.9), ("paper-moving", 1.9), ("paper-turned", 1.9)])
@pytest.mark.parametrize(
    "shape", [line([0, 0.05, 1]), ring(0.5, [0, 90, 180]), [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0.5]]]
)
def test_the_largest_arrays_fit_in_their_rooms(protocol, size, shape):
    simulator = Simulator(protocol, frames=1, array=load_array(np.multiply(shape, size)))
    assert all(np.isfinite(simulator[index].audio).all() for index in range(12))


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_one_seed_gives_one_set_with_any_workers_and_after_an_interruption(tmp_path):
    simulator = Simulator("wide", seed=3, frames=3)
    write_set(simulator, 6, tmp_path / "alone")
    write_set(simulator, 3, tmp_path / "team", workers=2)
    (tmp_path / "team/000/000001.wav").unlink()
    with pytest.raises(InputError, match="missing"):
        list(read_set(tmp_path / "team"))
    write_set(simulator, 6, tmp_path / "team", workers=2)
    assert files(tmp_path / "alone") == files(tmp_path / "team")
    for index, stored in enumerate(read_set(tmp_path / "team")):
        assert np.allclose(stored.labels.azimuth.to_numpy(float), simulator[index].azimuth.T.ravel(), atol=1e-3)


def test_a_set_never_overwrites_or_mixes(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a simulated set"):
        write_set(Simulator(frames=1), 1, tmp_path)
    write_set(Simulator(frames=1), 1, tmp_path / "set")
    before = files(tmp_path)
    with pytest.raises(InputError, match="different seed"):
        write_set(Simulator(frames=1, seed=1), 2, tmp_path / "set")
    assert files(tmp_path) == before
    (tmp_path / "set/set.json").write_text(json.dumps({"format": 2, "count": 1, "settings": {}}))
    with pytest.raises(InputError, match="newer"):
        list(read_set(tmp_path / "set"))


@pytest.mark.parametrize("workers", [0, 1])
def test_a_damaged_corpus_file_is_one_line_from_any_process(tmp_path, run, workers):
    (tmp_path / "speech").mkdir()
    soundfile.write(tmp_path / "speech/bad.wav", np.full(100, np.nan), 16_000, "FLOAT")
    for command in (["simulate", "--protocol", "paper-still"], ["train", "--steps", 1]):
        status, _, err = run(*command, tmp_path / command[0], "--speech", tmp_path / "speech", "--workers", workers)
        assert status == 1 and "Traceback" not in err
        assert err.splitlines()[-1].startswith(f"Error: {tmp_path / 'speech/bad.wav'}")


def test_public_speech_is_grouped_by_speaker(data):
    sounds = Sounds.from_folders(data / "speech/dev", data / "noise/train")
    assert len(sounds.speech.speakers) == len(list((data / "speech/dev").iterdir()))
    assert Simulator("paper-still", sounds)[0].active.mean() > 0.5


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Python runs the script again in each worker")
def test_a_plain_script_can_use_workers(tmp_path):
    (tmp_path / "script.py").write_text(
        "from evidssl.scenes.simulator import Simulator, write_set\nwrite_set(Simulator(frames=1), 2, 'set', workers=1)"
    )
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True, timeout=120)
    assert len(list(read_set(tmp_path / "set"))) == 2
