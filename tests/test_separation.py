"""Each talker comes out alone, in step, and with nothing overwritten."""

import numpy as np
import pytest
import soundfile
import soxr
from batches import watch_batches
from scipy import signal
from signals import in_a_room, plane_wave, voice, with_hiss

import evidssl
from evidssl.basics.angles import direction
from evidssl.scenes.rooms import Room
from evidssl.scenes.scene import Source, render
from evidssl.separation import separate as separation
from evidssl.use.demo import conversation


def separate(audio, array, **options):
    return evidssl.separate(audio, array, **{"sample_rate": 16_000} | options)


def sdr(reference, estimate):
    """Scale-invariant, and with no allowance for a delay."""
    kept = reference * (reference @ estimate) / (reference @ reference)
    return 10 * np.log10(kept @ kept / np.sum((estimate - kept) ** 2))


def two_talkers(array):
    voices = np.pad(voice(5), (0, 48_000)), np.pad(voice(5, seed=1), (48_000, 0))
    return [
        0.05 * in_a_room(array, sound, azimuth, distance=0.7) for sound, azimuth in zip(voices, (40, 130), strict=True)
    ]


@pytest.mark.parametrize(("array", "gain"), [("pair-8cm", 4), ("respeaker-usb", 7), ("uma-16", 7)])
def test_overlapping_talkers_come_apart(array, gain):
    alone, both = two_talkers(array), slice(52_000, 76_000)
    talkers = separate(with_hiss(sum(alone)), array)
    assert talkers.sources == [0, 1] == sorted({turn.source for turn in talkers.track.turns})
    for own, output in zip(alone, talkers.audio, strict=True):
        assert sdr(own[0, both], output[both]) > sdr(own[0, both], sum(alone)[0, both]) + gain
    assert not talkers.audio[0, 96_000:].any() and not talkers.audio[1, :40_000].any()


@pytest.mark.parametrize(("rate", "samples"), [(16_000, 40_001), (48_000, 100_000), (8000, 20_480)])
def test_one_talker_is_no_worse_than_the_first_microphone(rate, samples):
    clean = plane_wave("respeaker-usb", 70, frames=16, noise=0)
    recorded = soxr.resample(with_hiss(clean, -15).T, 16_000, rate).T[:, :samples]
    talkers = separate(30_000 * recorded, "respeaker-usb", sample_rate=rate)
    assert talkers.sample_rate == 16_000 and talkers.audio.shape == (1, round(samples * 16_000 / rate))
    reference, first = clean[0, : talkers.audio.shape[1]], soxr.resample(recorded[0], rate, 16_000)
    assert sdr(reference, talkers.audio[0]) > sdr(reference, first) and np.abs(talkers.audio).max() < 1


def test_blocks_meet_with_no_seam(monkeypatch):
    audio = with_hiss(plane_wave("cross-4cm", 70, frames=80), -40)
    monkeypatch.setattr(separation, "BLOCK", 250)
    monkeypatch.setattr(separation, "CONTEXT", 60)
    monkeypatch.setattr(separation, "separated", lambda points, *_: points[None, :, 0])
    assert np.allclose(separate(audio, "cross-4cm").audio[0], audio[0], atol=1e-3)


def test_a_walker_stays_in_their_own_file():
    rng, centre, array = np.random.default_rng(0), np.array([3.0, 2.5, 1.0]), evidssl.load_array("uma-8")
    paths = centre + direction(np.linspace(20, 150, 80)), centre + direction([270])
    sounds = voice(7.68), voice(7.68, seed=1) * (np.arange(122_880) > 60_000)
    alone = [
        render(rng, Room((6.5, 5.0, 2.8), 0.2), array, centre, [Source(*both)], frames=40, snr=35).audio
        for both in zip(sounds, paths, strict=True)
    ]
    talkers = separate(sum(alone), array)
    assert len(talkers.audio) == 2 and sdr(alone[0][0, 64_000:], talkers.audio[0, 64_000:]) > 7


@pytest.mark.filterwarnings("ignore:Channel")
def test_a_dead_first_microphone_loses_no_talker():
    alone = two_talkers("uma-8")
    talkers = separate(with_hiss(sum(alone)) * (np.arange(7) > 0)[:, None], "uma-8")
    assert min(sdr(own[1], output) for own, output in zip(alone, talkers.audio, strict=True)) > 5


def test_a_fan_is_removed_or_kept_as_a_source():
    talk = conversation(burst=False)
    speech, every = separate(talk.audio, talk.array), separate(talk.audio, talk.array, kind="any")
    assert (speech.sources, every.sources) == ([0, 1, 2], [0, 1, 2, 3]) and not speech.audio[:, :8000].any()
    assert signal.correlate(every.audio[3, 2000:10_000], talk.audio[0, 2000:10_000]).argmax() == 7999


def test_the_command_writes_files_and_clips_once(tmp_path, run):
    soundfile.write(tmp_path / "talk.wav", with_hiss(sum(two_talkers("cross-4cm"))).T, 16_000)
    words = "separate", tmp_path / "talk.wav", "--array", "cross-4cm", "--output", tmp_path / "out", "--clips"
    status, _, err = run(*words)
    written = {path.name: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}
    assert status == 0 and "16 kHz" in err and len(written) == 5 and written["turns.rttm"].count(b"SPEAKER talk 1") == 2
    sound, rate = soundfile.read(tmp_path / "out/talker-1.wav")
    assert rate == 16_000 and np.allclose(
        sound, evidssl.separate(tmp_path / "talk.wav", "cross-4cm").audio[1], atol=1e-4
    )
    assert "exists already" in run(*words)[2]
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")} == written


def test_no_talker_writes_nothing_and_says_so(tmp_path, run):
    soundfile.write(tmp_path / "hush.wav", np.random.default_rng(0).normal(0, 0.01, (32_000, 4)), 16_000)
    status, out, err = run("separate", tmp_path / "hush.wav", "--array", "cross-4cm", "--output", tmp_path / "out")
    assert (status, out) == (0, "") and "no talker" in err and not (tmp_path / "out").exists()
    assert evidssl.separate(tmp_path / "hush.wav", "cross-4cm").audio.shape == (0, 32_000)


def test_a_folder_is_separated_in_processes_in_order_and_a_bad_file_costs_only_itself(tmp_path, run, monkeypatch):
    pools = watch_batches(monkeypatch)
    for number, frames in {1: 40, 2: 6, 10: 8}.items():  # the first is the last to finish
        soundfile.write(tmp_path / f"{number}.wav", plane_wave("cross-4cm", 70, frames=frames).T, 16_000)
    (tmp_path / "3.wav").write_bytes((tmp_path / "1.wav").read_bytes()[:500_000])
    status, out, err = run("separate", tmp_path, "--array", "cross-4cm", "--output", tmp_path / "out")
    assert (status, pools) == (1, [-1]) and "3.wav" in err and "truncated" in err and "4/4" in err
    assert out.splitlines() == [str(tmp_path / "out" / name) for name in ("1", "2", "10")]
    assert not (tmp_path / "out/3").exists()
    alone = evidssl.separate(tmp_path / "10.wav", "cross-4cm").audio[0]
    assert np.allclose(soundfile.read(tmp_path / "out/10/talker-0.wav")[0], alone, atol=1e-4)


def test_folders_of_mono_files_keep_their_whole_names(tmp_path, run):
    takes = [tmp_path / "take.1", tmp_path / "take.2"]
    for take in takes:
        take.mkdir()
        for number, channel in enumerate(plane_wave("cross-4cm", 70), 1):
            soundfile.write(take / f"mic{number}.wav", channel, 16_000)
    assert run("separate", *takes, "--array", "cross-4cm", "--output", tmp_path / "out")[0] == 0
    assert sorted(path.parent.name for path in tmp_path.glob("out/*/talker-0.wav")) == ["take.1", "take.2"]
