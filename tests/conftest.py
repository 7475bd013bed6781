import os
from pathlib import Path

import matplotlib
import pytest
import soundfile
from hypothesis import settings
from signals import plane_wave

from evidssl.cli.main import main

matplotlib.use("Agg")
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """Start with the site, which takes minutes to build, so that the other worker is not left idle at the end."""
    items.sort(key=lambda item: item.path.name != "test_site.py")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("EVIDSSL_DATA"):
        pytest.skip("needs public recordings: set EVIDSSL_DATA to their folder")
    return Path(os.environ["EVIDSSL_DATA"])


@pytest.fixture
def recording(tmp_path):
    """A ReSpeaker USB's raw channels, with a talker at 200 degrees."""
    path = tmp_path / "talk.wav"
    soundfile.write(path, plane_wave("respeaker-usb", 200).T, 16_000)
    return path


@pytest.fixture
def run(capsys):
    """Run the command line in this process; gives its status, standard output and standard error."""

    def call(*words):
        return main([str(word) for word in words]), *capsys.readouterr()

    return call
