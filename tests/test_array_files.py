import numpy as np
import pytest

from evidssl import InputError, load_array
from evidssl.basics.array_files import write_array
from evidssl.basics.presets import PRESETS

TRIANGLE = [[0.04, 0, 0], [-0.02, 0.035, 0], [-0.02, -0.035, 0]]
SAME = {
    "plain": "x,y,z\n0.04,0,0\n-0.02,0.035,0\n-0.02,-0.035,0\n",
    "no z, no last newline": "x,y\n0.04,0\n-0.02,0.035\n-0.02,-0.035",
    "other columns and order": 'name,Z,Y,X,note\nA,0,0,0.04,"a, b; c"\nB,0,0.035,-0.02,é\nC,0,-0.035,-0.02,\n',
    "semicolons": "sep=;\r\nX;Y;Z\r\n0,04;0;0\r\n-0,02;0,035;0\r\n-0,02;-0,035;0\r\n",
    "quoted decimal commas": 'x,y\n"0,04",0\n"-0,02","0,035"\n"-0,02","-0,035"\n',
    "title and empty rows": "Desk array,,\n,,\n\nx,y,z\n\n0.04,0,0\n,,\n-0.02,0.035,0\n-0.02,-0.035,0\n,,\n",
    "a title that names x and y": "Positions, x, y\nx,y\n0.04,0\n-0.02,0.035\n-0.02,-0.035\n",
    "tabs": "x\ty\tz\r0.04\t0\t0\r-0.02\t0.035\t0\r-0.02\t-0.035\t0\r",
    "typed": "  x (cm)   y (cm)\n  4    0\n -2    3.5\n# the last one\n -2   -3.5\n",
    "units": "mic,x_mm,y [Millimetres]\n1,40,0\n2,-20,35\n3,-20,-35\n",
    "a unit on one heading": "x (mm),y\n40,0\n-20,35\n-20,-35\n",
    "numpy's header": "# x y z\n4.0e-02 0 0\n-2.0e-02 3.5e-02 0\n-2.0e-02 -3.5e-02 0\n",
    "no header": "0.04, 0, 0\n-0.02, 0.035, 0\n-0.02, -0.035, 0\n",
    "an index from pandas": ",x,y\n0,0.04,0\n1,-0.02,0.035\n2,-0.02,-0.035\n",
    "a row of units": "mic,x,y\n,[mm],[mm]\nA,40,0\nB,-20,35\nC,-20,-35\n",
    "units in cells": "x,y\n40 mm,0\n-2cm,3.5 CM\n-0.02 m,-35 millimetres\n",
    "a total and a fence": "```csv\nmic,x,y\nA,0.04,0\nB,-0.02,0.035\nC,-0.02,-0.035\nTotal,0,0\n```\n",
    "a row commented out": "mic,x,y\nA,0.04,0\n#2,0.1,0.1\nB,-0.02,0.035\nC,-0.02,-0.035\n",
    "labels with hashes": "mic,x,y\n#1,0.04,0\n#2,-0.02,0.035\n#3,-0.02,-0.035\n",
    "z left empty": "x,y,z\n0.04,0,\n-0.02,0.035\n-0.02,-0.035,\n",
    "trailing separators": "x,y,\n0.04,0,\n-0.02,0.035,\n-0.02,-0.035,\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_files_as_people_save_them(tmp_path, text, encoding):
    path = tmp_path / "My Array.CSV"
    path.write_bytes(text.encode(encoding))
    assert np.allclose(load_array(path).positions, TRIANGLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x,y\n", "0 microphone"),
        ("a,b\n0,0\n0.1,0\n", "no header"),
        ("1,0.04,0\n2,-0.04,0\n", "no header"),
        ("x,y\n0.04,0\n-0.04,\n", "line 3 has '' for y"),
        ("x,y\n0.04,0\noops,0\n-0.04,0\n", "line 3 has 'oops' for x"),
        ("x,y,z\n0,04,0,0\n-0,04,0,0\n", "line 2 has more cells"),
        ("x,y\n0.04,0\n#DIV/0!,0\n-0.04,0\n", "line 3 has '#DIV/0!' for x"),
        ("# front: south\nx,y\n0,0\n0.1,0\n", "has no number"),
        ("x,y,x\n0,0,0\n0.1,0,0.2\n", "two columns"),
        ("x (ft),y (ft)\n0,0\n0.3,0\n", "no unit called 'ft'"),
        ("x,y\n-40,0\n40,0\n", "millimetres"),
        ("# format: 2\nx,y\n0,0\n0.1,0\n", "newer"),
        pytest.param("x,y\n" + "0,0\n" * 300_000, "too large", id="huge"),
    ],
)
def test_doubtful_files_name_the_cause(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause) as error:
        load_array(tmp_path / "a.csv")
    assert "a.csv" in str(error.value) and "\n" not in str(error.value)


def test_unicode_signs_and_a_front_with_old_line_ends(tmp_path):
    (tmp_path / "a.csv").write_bytes("# Front: 270°,\rx,y\r\u22120.04,0\r\uff10.04,0\r".encode())
    array = load_array(tmp_path / "a.csv")
    assert array.front == 270 and array.positions[:, 0].tolist() == [-0.04, 0.04]


def test_unit_option(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("x,y\n40,0\n-20,35\n-20,-35\n")
    assert np.allclose(load_array(path, unit="mm").positions, TRIANGLE)
    path.write_text(SAME["units"])
    with pytest.raises(InputError, match="says mm"):
        load_array(path, unit="cm")


@pytest.mark.parametrize("name", PRESETS)
def test_round_trip(tmp_path, name):
    array = load_array(name, front=250)
    write_array(array, tmp_path / "a.csv")
    again = load_array(str(tmp_path / "a.csv"))
    assert np.allclose(again.positions, array.positions, atol=1e-9) and np.array_equal(again.grid, array.grid)


@pytest.mark.parametrize(
    "text",
    [
        "x,y,height\n0.02,0,0.01\n0,0.02,0\n-0.02,0,0.03\n",
        "x,y,z,unit\n2,0,1,cm\n0,20,0,mm\n-2,0,3,centimetres\n",
        "x;y;Height;Units\n2;0;1;cm\n0;2;0;\n-2;0;3;\n",
        "# unit: cm\nx,y,z\n2,0,1\n0,2,0\n-2,0,3\n",
        "All positions in cm\nchannel,x,y,z,gain\n1,2,0,1,0.5\n2,0,2,0,1\n3,-2,0,3,2\n",
    ],
)
def test_heights_and_units_under_their_usual_names(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert np.allclose(load_array(tmp_path / "a.csv").positions, [[0.02, 0, 0.01], [0, 0.02, 0], [-0.02, 0, 0.03]])


@pytest.mark.parametrize(("column", "values"), [("Hoehe", (0, 0.03)), ("scale", (0.1, 0.1)), ("channel", (1, 0))])
def test_a_column_that_may_matter_is_named(tmp_path, column, values):
    (tmp_path / "a.csv").write_text("x,y,{}\n0.02,0,{}\n-0.02,0,{}\n".format(column, *values))
    with pytest.raises(InputError, match=f"'{column}'"):
        load_array(tmp_path / "a.csv")
