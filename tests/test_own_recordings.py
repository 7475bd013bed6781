"""Tables of labels, and scoring, calibrating and fine-tuning on what they list."""

import json

import h5py
import numpy as np
import pytest
import soundfile
import yaml
from batches import watch_batches
from signals import plane_wave

import evidssl
from evidssl import InputError, load_array, load_model
from evidssl.basics.angles import direction
from evidssl.scenes.corpora import Sounds
from evidssl.scenes.labels import read_labels
from evidssl.scenes.protocols.measured import Responses

ANGLES = range(15, 360, 30)


@pytest.fixture
def labels(tmp_path):
    for angle in ANGLES:
        soundfile.write(tmp_path / f"={angle}.wav", plane_wave("cross-4cm", angle, frames=4, seed=angle).T, 16_000)
    (tmp_path / "labels.csv").write_text("file,azimuth\n" + "".join(f"={a}.wav,{a + 6}\n" for a in ANGLES))
    return tmp_path / "labels.csv"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "file,azimuth\nRéunion 1.wav,-30.5\n",
        'Tuesday\r\n\r\nnote;AZIMUTH (deg);File name\r\n;;\r\nx;-30,5;"Réunion 1.wav"\r\n;;\r\n',
        "Filename\tAngle\tStart (s)\tEnd (s)\nRéunion 1.wav\t\u221230.5°\t\t\n",
        'path,bearing\n.\\Réunion 1.wav,"-30,5"\n',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text, encoding):
    (tmp_path / "Réunion 1.wav").touch()
    (tmp_path / "labels.csv").write_text(text, encoding)
    (row,) = read_labels(tmp_path / "labels.csv")
    assert row.path.exists() and row.spans.tolist() == [[-30.5, 0, np.inf]]


def test_a_windows_code_page_a_row_of_units_a_total_and_a_name_like_a_comment(tmp_path):
    for name in ("Réunion [1].wav", "#2.wav"):
        (tmp_path / name).touch()
    (tmp_path / "labels.csv").write_text("file;angle\n;°\nRéunion [1].wav;10\n#2.wav;20\n# a note\nTotal;30", "cp1252")
    assert [(row.name, row.spans[0, 0]) for row in read_labels(tmp_path / "labels.csv")] == [
        ("Réunion [1].wav", 10),
        ("#2.wav", 20),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,azimuth\n", "no rows"),
        ("file,azimuth (rad)\na.wav,1\n", "in degrees"),
        ("file,azimuth\na.wav,30,5\n", "more cells"),
        ("file,azimuth\na.wav,left\n", "line 2"),
        ("file,azimuth\nb.wav,3\n", "not there"),
        ("file,azimuth,angle\na.wav,3,4\n", "two columns"),
        ("file,azimuth,start,end\na.wav,3,4,2\n", "before its end"),
        ("file,azimuth,time\na.wav,3,4\n", "'time' may change"),
        ("file,azimuth,start frame,end frame\na.wav,3,4,9\n", "'start frame' may change"),
        ("file,azimuth,offset\na.wav,3,4\n", "'offset' may change"),
        ("file,azimuth,unit\na.wav,3,rad\n", "'unit' may change"),
        ("file,azimuth,von,bis\na.wav,3,0,4\na.wav,90,4,8\n", "'von' may change"),
    ],
)
def test_tables_that_cannot_be_read(tmp_path, text, cause):
    (tmp_path / "a.wav").touch()
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "labels.csv")


@pytest.mark.parametrize(
    "text",
    [
        "start,end\n1.5,64",
        "Start time (s),End time (s)\n1.5,64",
        "onset,offset\n1.5,64",
        "t_start,t_end\n1.5,64",
        "startTime,stopTime\n1.5 s,64 s",
        "From,To\n0:01.5,1:04",
        "begin [ms],end [ms]\n1500,64000",
        "start,duration,speaker,distance (m),sample rate\n1.5,62.5,7,2,48000",
    ],
)
def test_times_under_their_usual_names(tmp_path, text):
    (tmp_path / "録音（１）.wav").touch()  # noqa: RUF001
    header, row = text.split("\n")
    (tmp_path / "labels.csv").write_text(f"file,azimuth,{header}\n録音（１）.wav,30,{row}\n", "utf-8")  # noqa: RUF001
    assert read_labels(tmp_path / "labels.csv")[0].spans.tolist() == [[30, 1.5, 64]]


def test_200_000_rows(tmp_path):
    (tmp_path / "a.wav").touch()
    rows = "".join(f"a.wav,{n % 360},{n / 50},{(n + 1) / 50}\n" for n in range(200_000))
    (tmp_path / "labels.csv").write_text(f"file,azimuth,start,end\n{rows}")
    truth = read_labels(tmp_path / "labels.csv")[0].truth(load_array("uma-8"), np.ones(20_833))
    assert truth.azimuth.shape == (1, 20_833) and truth.azimuth[0, 100] == pytest.approx(int(100.5 * 0.192 * 50) % 360)


def test_evaluate_leads_with_what_it_detected_and_scores_elevation(tmp_path, run):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, (32_000, 7)), 16_000)
    (tmp_path / "labels.csv").write_text("file,azimuth,elevation\na.wav,30,44\n")
    words = "evaluate", tmp_path / "labels.csv", "--array", "uma-8"
    assert (out := run(*words)[1]).startswith("Detected 0 %") and "covered" not in out
    soundfile.write(tmp_path / "a.wav", plane_wave("uma-8", 30, elevation=34).T, 16_000)
    overall = json.loads(run(*words, "--format", "json")[1])["overall"]
    errors = np.abs(evidssl.locate(tmp_path / "a.wav", "uma-8").elevation - 44)
    assert overall["detected"] > 90 and overall["elevation_mae"] == pytest.approx(errors.mean(), abs=0.5)


def test_evaluate_then_calibrate(tmp_path, labels, run):
    words, model = [labels, "--array", "cross-4cm"], tmp_path / "room.safetensors"
    before = json.loads(run("evaluate", *words, "--format", "json", "--plot", tmp_path / "errors.svg")[1])
    assert before["overall"]["mae"] == pytest.approx(6, abs=1) and before["overall"]["coverage"] < 50
    assert run("evaluate", *words, "--format", "csv")[1].splitlines()[1].startswith("'=15.wav,")
    assert run("calibrate", *words, "--output", labels)[0] == 1
    assert run("calibrate", *words, "--output", model)[0] == 0
    after = evidssl.evaluate(labels, "cross-4cm", model=model).overall
    assert after["coverage"] >= 88 and after["margin"] < 12
    labels.write_text("\n".join(labels.read_text().splitlines()[:6]))
    with pytest.raises(InputError, match="at least 10"):
        evidssl.calibrate(labels, "cross-4cm")


def test_evaluate_uses_processes_keeps_the_order_and_scores_the_rest(tmp_path, labels, monkeypatch, capsys):
    pools = watch_batches(monkeypatch)
    (tmp_path / "=45.wav").write_text("not audio")
    soundfile.write(tmp_path / "=105.wav", plane_wave("pair-8cm", 105).T, 16_000)
    with pytest.warns(UserWarning) as caught:
        result = evidssl.evaluate(labels, "cross-4cm")
    assert pools == [-1] and "12/12" in capsys.readouterr().err
    assert list(result.by_file.file) == [f"={angle}.wav" for angle in ANGLES if angle not in (45, 105)]
    assert [str(warning.message) for warning in caught] == result.errors
    assert "=45.wav" in result.errors[0] and "=105.wav" in result.errors[1]
    with pytest.warns(UserWarning):
        quiet = evidssl.evaluate(labels, "cross-4cm", jobs=1, progress=False)
    assert pools == [-1] and not capsys.readouterr().err
    assert np.allclose(quiet.by_file.mae, result.by_file.mae, atol=1e-3)


def test_one_recording_has_its_own_bar_and_calibrate_can_have_none(labels, monkeypatch, capsys):
    watch_batches(monkeypatch)
    monkeypatch.setenv("HOME", str(labels.parent))
    evidssl.calibrate("~/labels.csv", "cross-4cm", progress=False)
    assert not capsys.readouterr().err
    labels.write_text("file,azimuth\n=15.wav,15\n")
    evidssl.evaluate(labels, "cross-4cm")
    assert "Locating" in capsys.readouterr().err


@pytest.mark.filterwarnings("always:.*(gone|=45)")
def test_a_missing_or_bad_recording_in_an_rttm_file_costs_only_itself(tmp_path, labels, run, monkeypatch):
    pools, turns = watch_batches(monkeypatch), tmp_path / "turns.rttm"
    (tmp_path / "=45.wav").write_text("not audio")
    turns.write_text("".join(f"SPEAKER {name} 1 0 0.7 <NA> <NA> A\n" for name in ("=75", "gone", "=45", "=15")))
    status, out, err = run("evaluate", turns, "--array", "cross-4cm", "--format", "json")
    assert (status, pools) == (1, [-1]) and "'gone'" in err and "=45.wav" in err and "4/4" in err
    assert [row["file"] for row in json.loads(out)["files"]] == ["=75.wav", "=15.wav"]
    turns.write_text("SPEAKER gone 1 0 0.7 <NA> <NA> A\n")
    with pytest.raises(InputError, match="'gone', which is not in its folder"):
        evidssl.evaluate(turns, "cross-4cm")


def test_sources_that_overlap_and_follow_each_other(tmp_path):
    audio = np.hstack([plane_wave("uma-8", 40), plane_wave("uma-8", 150) + plane_wave("uma-8", 280, seed=1)])
    soundfile.write(tmp_path / "a.wav", audio.T / 2, 16_000)
    (tmp_path / "labels.csv").write_text("file,azimuth,start,end\na.wav,40,0,1.5\na.wav,150,1.9,\na.wav,280,1.9,\n")
    result = evidssl.evaluate(tmp_path / "labels.csv", "uma-8")
    assert set(result.bearings.truth.round()) == {40, 150, 280} and result.bearings.miss.abs().median() < 2


def write_sofa(path, array, label=lambda azimuth: azimuth):
    places = np.array([[angle, 0, 1.5] for angle in ANGLES] + [[0, 60, 1.5]])
    click = np.eye(200)[50]
    with h5py.File(path, "w") as file:
        file["Data.IR"] = [plane_wave(array, angle, sound=click, noise=0) for angle in places[:, 0]]
        file["SourcePosition"], file["Data.SamplingRate"] = np.c_[label(places[:, 0]), places[:, 1:]], [16_000.0]
        file["SourcePosition"].attrs["Type"] = b"spherical"


def test_scenes_from_responses_have_their_source_where_the_label_says(tmp_path):
    write_sofa(tmp_path / "device.sofa", "cross-4cm")
    responses = Responses.read(tmp_path / "device.sofa", load_array("cross-4cm"))
    assert np.allclose(responses.azimuths, ANGLES)
    scenes = [responses.scene(np.random.default_rng(seed), Sounds(), 8) for seed in range(8)]
    found = [(evidssl.locate(s.audio, s.array, sample_rate=16_000).bearings, s.azimuth[:, 0]) for s in scenes]
    assert np.median([abs(bearing - truth) for bearing, truth in found if len(truth) == 1]) < 3
    with pytest.raises(InputError, match="2 receivers"):
        Responses.read(tmp_path / "device.sofa", load_array("pair-8cm"))


def test_a_sofa_file_is_read_as_its_listener_sees_it(tmp_path):
    write_sofa(tmp_path / "device.sofa", "cross-4cm")
    with h5py.File(tmp_path / "device.sofa", "r+") as file:
        places = file["SourcePosition"]
        places[...] = [2, 3, 1] + 1.5 * direction(places[:, 0] + 90, places[:, 1])
        places.attrs["Type"] = b"cartesian"
        file["ListenerPosition"], file["ListenerView"] = [[2, 3, 1]], [[90, 0, 1]]
        file["ListenerView"].attrs["Type"] = b"spherical"
    assert np.allclose(Responses.read(tmp_path / "device.sofa", load_array("cross-4cm")).azimuths, ANGLES)


@pytest.mark.parametrize("array", ["cross-4cm", "pair-8cm"])
@pytest.mark.parametrize("label", [lambda a: a + 90, lambda a: a - 20, lambda a: 180 - a], ids=["90", "20", "mirrored"])
def test_a_turned_or_mirrored_set_is_never_taught(tmp_path, array, label):
    write_sofa(tmp_path / "device.sofa", array, label)
    with pytest.raises(InputError, match="not those of the array"):
        Responses.read(tmp_path / "device.sofa", load_array(array))


@pytest.mark.parametrize("kind", ["responses", "recordings"])
def test_fine_tuning_starts_from_the_shipped_weights_and_binds_the_array(tmp_path, labels, run, kind):
    write_sofa(tmp_path / "device.sofa", "cross-4cm")
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump({"batch": 2, "frames": 3, "calibration_scenes": 12}))
    table = labels if kind == "recordings" else tmp_path / "device.sofa"
    words = "train", tmp_path / "run", f"--{kind}", table, "--recipe", tmp_path / "recipe.yaml", "--steps", 2
    assert "their array" in run(*words)[2]
    status, out, _ = run(*words, "--array", "cross-4cm", "--workers", 0)
    model = load_model(out.strip())
    assert status == 0 and model.card["data"]["measured"]["files"] == 9
    assert evidssl.evaluate(labels, "cross-4cm", model=model).overall["mae"] < 8
    with pytest.raises(InputError, match="made for the array 'cross-4cm'"):
        evidssl.Locator("respeaker-usb", 16_000, model=model)
