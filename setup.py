"""Build the package from the metadata in settings.ini."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]

extras: dict[str, list[str]] = {}
so_far: list[str] = []
for extra in ("torch", "onnx", "train", "book", "dev"):
    so_far = extras[extra] = so_far + settings[f"{extra}_requirements"].strip().splitlines()

setup(
    version=settings["version"],
    description=settings["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    author=settings["author"],
    license_expression=settings["license"],
    keywords=settings["keywords"].split(),
    python_requires=f">={settings['min_python']}",
    install_requires=settings["requirements"].split(),
    extras_require=extras,
    entry_points={"console_scripts": settings["console_scripts"].split()},
    packages=find_packages(include=["evidssl*"]),
    package_data={"evidssl": ["py.typed", "__init__.pyi", "weights/*"]},
    include_package_data=False,
)
