"""`check` names faults, and two known directions recover a geometry."""

import tracemalloc

import numpy as np
import pytest
import soundfile

import evidssl
from evidssl import Array, InputError, load_array
from evidssl.basics.angles import direction, gap
from evidssl.basics.arrays import moved
from evidssl.basics.audio import FRAME
from evidssl.scenes.rooms import Room
from evidssl.scenes.scene import Source, render
from evidssl.scenes.synthetic import synthetic_speech
from evidssl.use.demo import demo_scene


def in_a_room(array, azimuth):
    rng, centre = np.random.default_rng(azimuth), np.array([3.1, 2.4, 0.9])
    talker = Source(synthetic_speech(rng, 16 * FRAME), centre + 1.5 * direction([azimuth], 0 if array.is_line else 20))
    return render(rng, Room((6.5, 5.2, 2.8), 0.45), array, centre, [talker], frames=16, snr=18).audio


def faults(audio, array):
    return [fault[:2] for fault in evidssl.check(audio, array, sample_rate=16_000)]


@pytest.mark.parametrize("array", ["pair-8cm", "ps3-eye", "cross-4cm", "uma-8", "ami-array1"])
def test_a_fault_free_recording_has_no_fault(array):
    assert faults(in_a_room(load_array(array), 70) * 1e-3 + 0.01, array) == []


@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("dead", lambda channel: 0 * channel),
        ("dead", lambda channel: np.random.default_rng(0).normal(0, channel.std() / 3, len(channel))),
        ("clipped", lambda channel: channel.clip(-2 * channel.std(), 2 * channel.std())),
        ("inverted", np.negative),
        ("unsynchronised", lambda channel: np.roll(channel, 12)),
        ("unsynchronised", lambda channel: np.roll(channel, -900)),
    ],
)
def test_a_fault_is_named_by_its_channel_in_the_stream(kind, spoil, row):
    audio = in_a_room(load_array("respeaker-usb"), 70)
    audio[row] = spoil(audio[row])
    assert faults(np.pad(audio, [(1, 1), (0, 0)]), "respeaker-usb") == [(kind, [row + 1])]


@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("dead", lambda part: part * (np.arange(len(part)) % 64_000 > 8000)),
        ("dead", lambda part: 1e-3 * part),
        ("inverted", np.negative),
        ("unsynchronised", lambda part: np.roll(part, 30)),
    ],
)
def test_a_late_fault_is_found_with_its_time(kind, spoil):
    audio = np.tile(in_a_room(load_array("cross-4cm"), 70), 16)
    audio[2, 640_000:] = spoil(audio[2, 640_000:])
    (fault,) = evidssl.check(audio, "cross-4cm", sample_rate=16_000)
    assert fault[:2] == (kind, [2]) and "between 40 and 50 s" in fault.advice


def test_a_burst_of_noise_is_no_fault():
    scene = demo_scene()
    assert not faults(scene.audio[:, :80_000], scene.array)


def test_a_long_silence_is_no_fault_and_memory_stays_flat(tmp_path):
    talk, peaks = in_a_room(load_array("cross-4cm"), 70) / 20, []
    hush = np.random.default_rng(0).normal(0, 1e-3, (4, 480_000))
    for repeats in (1, 5):
        soundfile.write(tmp_path / "a.wav", np.tile(np.hstack([talk, hush]), repeats).T, 16_000)
        tracemalloc.start()
        assert evidssl.check(tmp_path / "a.wav", "cross-4cm") == []
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_the_scale_that_fits_is_reported_and_written(tmp_path, run):
    array = Array(load_array("dcase-mic").positions * 1.2)
    soundfile.write(tmp_path / "a.wav", in_a_room(array, 70).T / 20, 16_000)
    status, out, _ = run("check", tmp_path / "a.wav", "--array", "dcase-mic", "--output", tmp_path / "a.csv")
    assert status == 0 and "scale that fits best is 1." in out
    assert load_array(tmp_path / "a.csv").gaps.max() == pytest.approx(array.gaps.max(), rel=0.05)


def test_copies_and_geometries_that_do_not_fit():
    array = load_array("uma-8")
    audio = in_a_room(array, 70)
    assert faults(audio[[0, 1, 2, 3, 4, 5, 1]], array) == [("duplicated", [1, 6])]
    assert faults(audio[[0, 4, 2, 3, 1, 5, 6]], array) == faults(audio, array.offsets / 2) == [("geometry", [])]


@pytest.mark.parametrize(
    ("name", "order", "mirror", "angle"),
    [
        ("respeaker-usb", [0, 1, 2, 3], False, 0),
        ("respeaker-usb", [2, 3, 0, 1], False, 0),
        ("respeaker-usb", [0, 1, 2, 3], False, 135),
        ("respeaker-usb", [0, 2, 1, 3], False, 0),
        ("matrix-voice", range(8), True, 40),
        ("matrix-voice", [3, 1, 7, 0, 4, 6, 5, 2], False, 0),
        ("pair-8cm", [1, 0], False, 0),
        ("ps3-eye", [0, 2, 1, 3], False, 0),
    ],
)
def test_two_known_directions_recover_the_geometry(name, order, mirror, angle):
    real = Array(moved(load_array(name).offsets[list(order)], mirror, angle))
    found = evidssl.orient([in_a_room(real, a) for a in (40, 120)], [40, 120], name, sample_rate=16_000)
    assert found.changed == (not np.allclose(real.offsets, load_array(name).offsets))
    assert gap(evidssl.locate(in_a_room(real, 75), found.array, sample_rate=16_000).bearings[0], 75) < 4


@pytest.mark.filterwarnings("ignore:No bearing is given")
@pytest.mark.parametrize("azimuth", [25, 70, 115])
@pytest.mark.parametrize(
    ("name", "order", "scale"),
    [
        ("respeaker-usb", [1, 0, 2, 3], 1),
        ("ami-array1", [3, 6, 0, 5, 1, 7, 4, 2], 1),
        ("respeaker-6mic", range(6), 0.5),
    ],
)
def test_locate_is_never_sure_and_wrong_on_a_geometry_that_does_not_fit(name, order, scale, azimuth):
    array = load_array(name)
    track = evidssl.locate(in_a_room(array, azimuth)[list(order)], scale * array.offsets, sample_rate=16_000)
    assert not (track.active & (track.confidence > 0.7) & (gap(track.azimuth, azimuth) > 15)).any()


def test_directions_that_cannot_settle_it():
    clips = [in_a_room(load_array("uma-8"), azimuth) for azimuth in (40, 85)]
    for azimuths, cause in [([0, 180], "right angle"), ([40], "two clips"), ([40, 170], "No rotation")]:
        with pytest.raises(InputError, match=cause):
            evidssl.orient(clips, azimuths, "uma-8", sample_rate=16_000)


def test_orient_refuses_ambisonics_and_an_unknown_azimuth():
    clips = [in_a_room(load_array("cross-4cm"), 40)] * 3
    with pytest.raises(InputError, match="ambisonic"):
        evidssl.orient(clips[:2], [40, 130], "ambix", sample_rate=16_000)
    with pytest.raises(InputError, match="NaN"):
        evidssl.orient(clips, [40, 130, np.nan], "cross-4cm", sample_rate=16_000)


def test_talkers_on_both_sides_of_a_line_leave_it_facing_one():
    array = load_array("pair-8cm")
    found = evidssl.orient([in_a_room(array, a) for a in (60, 300)], [60, -60], array, sample_rate=16_000)
    assert not found.changed and found.array.front == 90


def test_the_command_checks_the_rest_after_a_bad_file_and_then_corrects_nothing(tmp_path, run):
    (tmp_path / "a.wav").write_text("not audio")
    soundfile.write(tmp_path / "b.wav", in_a_room(load_array("cross-4cm"), 70).T / 20, 16_000)
    status, out, err = run("check", tmp_path, "--array", "cross-4cm", "--output", tmp_path / "a.csv")
    assert status == 1 and "b.wav: No fault found" in out and "a.wav" in err and "not corrected" in err
    assert not (tmp_path / "a.csv").exists()


def test_a_fault_gives_status_1_though_the_known_directions_agree(tmp_path, run):
    for azimuth in (0, 90):
        audio = in_a_room(load_array("cross-4cm"), azimuth)
        soundfile.write(tmp_path / f"{azimuth}.wav", (audio / (3 * audio.std())).clip(-1, 1).T / 2, 16_000)
    status, out, _ = run("check", tmp_path, "--array", "cross-4cm", "--azimuth", 0, "--azimuth", 90)
    assert status == 1 and "Clipped" in out and "right as it is" in out


def test_the_command_corrects_a_devices_whole_stream(tmp_path, run):
    paths, corrected = [tmp_path / "a.wav", tmp_path / "b.wav"], tmp_path / "corrected.csv"
    for path, azimuth in zip(paths, (0, 90), strict=True):
        audio = np.roll(in_a_room(load_array("respeaker-usb"), azimuth), 2, axis=0)
        soundfile.write(path, np.pad(0.1 * audio, [(1, 1), (0, 0)]).T, 16_000)
    words = "check", *paths, "--array", "respeaker-usb"
    assert run(*words)[0] == 0
    status, out, _ = run(*words, "--azimuth", 0, "--azimuth", 90)
    assert status == 1 and "180°" in out
    assert run(*words, "--azimuth", 0, "--azimuth", 90, "--output", paths[0])[0] == 1
    status, _, err = run(*words, "--azimuth", 0, "--azimuth", 90, "--output", corrected)
    assert status == 0 and "--channels 1,2,3,4" in err
    assert gap(evidssl.locate(paths[1], corrected, channels=[1, 2, 3, 4]).bearings[0], 90) < 4


def test_real_recordings_have_no_fault_but_clipping(data):
    for path in (data / "real/respeaker").glob("*.flac"):
        assert {fault.kind for fault in evidssl.check(path, "respeaker-usb")} <= {"clipped"}, path.name
