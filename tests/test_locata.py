import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from scipy.spatial.transform import Rotation
from signals import plane_wave

import evidssl
from evidssl.basics.angles import direction, gap
from evidssl.basics.arrays import line
from evidssl.scenes.locata import DICIT_PAIR, ROTATION, find_locata, read_locata
from evidssl.studies.uncertainty import clip_of
from evidssl.use.scoring import score_in_noise

BAR = line([0.96, 0.64, 0.32, 0.16, 0.08, 0.04, 0, 0.96, -0.04, -0.08])
BAR[7, 2] = 0.32


@pytest.fixture
def folder(tmp_path):
    """A turning bar with a talker at 70 degrees, across a change of minute; cameras and voice each have a gap."""
    folder = tmp_path / "eval/task5/recording2/dicit"
    folder.mkdir(parents=True)
    seconds = np.arange(240) / 120
    clock = pd.DataFrame({"year": 2017, "month": 1, "day": 26, "hour": 12, "minute": 53 + (seconds >= 1)})
    clock["second"] = (59 + seconds) % 60
    turns = Rotation.from_euler("z", 40 + 30 * seconds[:, None], degrees=True).as_matrix()
    in_room = np.einsum("tij,mj->tmi", turns, np.vstack([BAR, 2 * direction(70)])) + np.array([3, 2, 1])
    lost = (seconds > 0.4) & (seconds < 0.55)
    in_room[lost] = 0
    pose = dict(zip(ROTATION, turns.reshape(-1, 9).T, strict=True))
    pose |= {f"mic{n + 1}_{axis}": in_room[:, n, i] for n in range(len(BAR)) for i, axis in enumerate("xyz")}
    tables = {
        "required_time": clock.assign(valid_flag=1 - lost),
        "position_array_dicit": clock.assign(**pose),
        "position_source_talker1": clock.assign(**dict(zip("xyz", in_room[:, -1].T, strict=True))),
        "VAD_dicit_talker1": pd.DataFrame({"VAD": np.repeat([1] * 8 + [0] * 2, 9216)}),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.txt", sep="\t", index=False, lineterminator="\r\n")
    audio = plane_wave(BAR, 70, frames=10)
    soundfile.write(folder / "audio_array_dicit.wav", soxr.resample(audio.T, 16_000, 48_000), 48_000)
    return folder


def test_a_rendered_corpus_from_folder_to_error(tmp_path, folder):
    assert find_locata(tmp_path) == [folder]
    recording = read_locata(folder, DICIT_PAIR)
    assert np.allclose(recording.array.positions, line([-0.04, 0.04]))
    assert np.allclose(recording.azimuth, 70) and np.flatnonzero(~recording.active[0]).tolist() == [2, 8, 9]
    track = evidssl.locate(recording.audio, recording.array, channels=recording.channels)
    assert gap(track.azimuth, recording.azimuth[0]).mean() < 2
    rows = score_in_noise({"SteerNet": evidssl.load_model()}, [clip_of(recording)], [-15]).groupby("snr")
    assert rows.error.mean()[np.inf] < 2 and rows.uncertainty.mean().is_monotonic_decreasing


def test_a_damaged_corpus_names_the_file(tmp_path, folder):
    with pytest.raises(evidssl.InputError, match="no eigenmike recordings"):
        find_locata(tmp_path, "eigenmike")
    with pytest.raises(evidssl.InputError, match="mic13"):
        read_locata(folder, [0, 12])
    source = folder / "position_source_talker1.txt"
    source.write_text("\n".join(source.read_text().splitlines()[:50]))
    with pytest.raises(evidssl.InputError, match="cut short"):
        read_locata(folder, DICIT_PAIR)
    source.unlink()
    with pytest.raises(evidssl.InputError, match="no tracked source"):
        read_locata(folder, DICIT_PAIR)


def test_the_real_corpus_text(data, tmp_path):
    recording = read_locata(shutil.copytree(data / "locata-text", tmp_path / "dummy"), range(4))
    published = np.array([[-79, 0, 0], [-79, -9, 0], [79, 0, 0], [79, -9, 0]]) / 1000
    assert np.allclose(recording.array.offsets, published - published.mean(axis=0), atol=0.001)
    assert recording.azimuth.shape == (1, 26) and 0 < recording.active.mean() < 1
    # From the first rows: the talker is 2.94 m in front of the head and 0.40 m towards its -x.
    assert recording.azimuth[0, 0] == pytest.approx(97.9, abs=0.5)


def test_a_talker_behind_the_bar_is_left_out_although_the_pair_folds_its_bearing(tmp_path, folder):
    def with_talker_behind(name, rows):
        copy = shutil.copytree(folder, tmp_path / f"{name}/task3/recording1/dicit")
        source, device = (
            pd.read_csv(copy / f"position_{part}.txt", sep="\t") for part in ("source_talker1", "array_dicit")
        )
        for axis in "xyz":  # through the pair's centre, from 70 to 250 degrees
            source.loc[rows, axis] = (2 * device[f"mic7_{axis}"] - source[axis]).loc[rows]
        source.to_csv(copy / "position_source_talker1.txt", sep="\t", index=False)
        return copy

    behind, silent = with_talker_behind("dev", slice(120, 150)), with_talker_behind("silent", slice(190, None))
    recording = read_locata(behind, DICIT_PAIR)
    assert recording.true_azimuth[0, 5] == pytest.approx(250) and recording.azimuth[0, 5] == pytest.approx(110)
    assert find_locata(tmp_path) == [behind, folder, silent]
    assert find_locata(tmp_path, in_front_of=DICIT_PAIR) == [folder, silent]
    with pytest.raises(evidssl.InputError, match="within 0 to 180"):
        find_locata(tmp_path / "dev", in_front_of=DICIT_PAIR)
