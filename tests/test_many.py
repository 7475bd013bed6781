"""Many recordings, in processes and on a cluster; and a stream that does not grow."""

import gc
import json
import tracemalloc

import joblib
import numpy as np
import pytest
import soundfile
from dask.distributed import Client
from signals import plane_wave

import evidssl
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


def test_two_processes_keep_the_order_and_survive_a_bad_file(folder, run):
    assert_in_order(list(evidssl.locate_many(folder, "cross-4cm", jobs=2)))
    status, out, err = run("locate", folder, "--array", "cross-4cm", "--format", "json", "--jobs", 2)
    assert status == 1 and "take 100.wav" in err and len(json.loads(out)) == 9
    assert run("separate", folder, "--array", "cross-4cm", "--output", folder / "out", "--jobs", 2)[0] == 1
    assert len(list(folder.glob("out/take */talker-0.wav"))) == 9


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
