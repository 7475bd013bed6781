"""Many recordings, in threads, in processes and on a cluster; and a stream that does not grow."""

import gc
import json
import threading
import tracemalloc

import joblib
import numpy as np
import pytest
import soundfile
from dask.distributed import Client
from signals import plane_wave

import evidssl
from evidssl.inference.locate import for_each
from evidssl.use.demo import conversation

AZIMUTHS = range(10, 360, 40)


@pytest.fixture
def folder(tmp_path):
    for azimuth in AZIMUTHS:
        soundfile.write(tmp_path / f"take {azimuth}.wav", plane_wave("cross-4cm", azimuth, frames=4).T, 16_000)
    (tmp_path / "take 100.wav").write_text("no sound")
    return tmp_path


def assert_in_order(outcomes):
    assert [bool(outcome.error) for outcome in outcomes] == [n == 3 for n in range(10)]
    assert [o.result.bearings[0] for o in outcomes if o.result] == pytest.approx(list(AZIMUTHS), abs=3)


def test_two_workers_keep_the_order_and_survive_a_bad_file(folder, run):
    assert_in_order(list(evidssl.locate_many(folder, "cross-4cm", jobs=2)))
    status, out, err = run("locate", folder, "--array", "cross-4cm", "--format", "json", "--jobs", 2)
    assert status == 1 and "take 100.wav" in err and len(json.loads(out)) == 9
    assert run("separate", folder, "--array", "cross-4cm", "--output", folder / "out", "--jobs", 2)[0] == 1
    assert len(list(folder.glob("out/take */talker-0.wav"))) == 9


def with_a_dead_channel(channel):
    """A talker at 70 degrees; channel 4 is none of the four."""
    return plane_wave("cross-4cm", 70, seed=channel) * (np.arange(4) != channel)[:, None]


def test_threads_and_processes_give_each_recording_its_own_warnings_and_track():
    dead = [0, 4, 1, 2, 4, 3]
    recordings = list(map(with_a_dead_channel, dead))

    def outcomes(jobs):
        return list(evidssl.locate_many(recordings, "cross-4cm", sample_rate=16_000, jobs=jobs))

    alone, threads = outcomes(1), outcomes(3)
    with joblib.parallel_config("loky"):
        processes = outcomes(2)
    named = [[text[:9] for text in outcome.warnings] for outcome in alone]
    assert named == [[f"Channel {channel}"] * (channel < 4) for channel in dead]
    for expected, *others in zip(alone, threads, processes, strict=True):
        for outcome in others:
            assert (outcome.name, outcome.error, outcome.warnings) == (expected.name, "", expected.warnings)
            assert outcome.result.to_dataframe().equals(expected.result.to_dataframe())


def test_warnings_stay_apart_while_threads_overlap_and_are_raised_again_afterwards():
    together = threading.Barrier(2, timeout=60)

    def job(channel):
        together.wait()  # both threads are collecting before either warns, and until both have
        evidssl.locate(with_a_dead_channel(channel), "cross-4cm", sample_rate=16_000)
        together.wait()

    outcomes = for_each(job, [("first", 1), ("second", 3)], jobs=2, thread_safe=True)
    assert [[text[:9] for text in outcome.warnings] for outcome in outcomes] == [["Channel 1"], ["Channel 3"]]
    assert next(evidssl.locate_many([with_a_dead_channel(0)], "cross-4cm", sample_rate=16_000)).warnings
    with pytest.warns(UserWarning, match="Channel 2"):
        evidssl.locate(with_a_dead_channel(2), "cross-4cm", sample_rate=16_000)


def test_the_options_reach_each_recording():
    audio = plane_wave("cross-4cm", 70)[::-1]
    options = {"sample_rate": 16_000, "sources": 2, "smooth": True, "level": 0.8, "channels": [3, 2, 1, 0]}
    options |= {"ignore": (200, 240), "hop": 0.064, "kind": "speech", "band": (200, 6000), "speed_of_sound": 350}
    (outcome,) = evidssl.locate_many([audio], "cross-4cm", **options)
    assert outcome.result.to_dataframe().equals(evidssl.locate(audio, "cross-4cm", **options).to_dataframe())


@pytest.mark.filterwarnings("always:.*take 100")
def test_evaluate_scores_the_rest(folder, run):
    (folder / "labels.csv").write_text("file,azimuth\n" + "".join(f"take {a}.wav,{a}\n" for a in [100, *AZIMUTHS]))
    status, out, err = run("evaluate", folder / "labels.csv", "--array", "cross-4cm", "--format", "json", "--jobs", 2)
    assert status == 1 and "take 100.wav" in err and json.loads(out)["overall"]["clips"] == 9


def test_the_same_call_on_a_local_dask_cluster(folder):
    with (
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None),
        joblib.parallel_config("dask"),
    ):
        assert_in_order(list(evidssl.locate_many(folder, "cross-4cm", jobs=2)))


def test_a_stream_does_not_grow():
    talk, sizes = conversation(), []
    locator = evidssl.Locator(talk.array, 16_000, sources="auto")
    tracemalloc.start()
    for _ in range(8):
        for chunk in np.split(talk.audio, 20, axis=1):
            locator.process(chunk)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[2] < 30_000
