"""The tutorial in docs/how-to/extend.md, built and run as it is printed."""

import os
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[2]
TRAIN_BY_NAME = """
from classifiers.model import Model
from classifiers.training import train
from tests.classifiers.samples import JAZZ, directory, page, words_about

model = Model.from_bytes(train(directory(), "neighbours", {"k": "7"}).model.to_bytes())
print(model.plugin.k, *model.predict([page(words_about(JAZZ))])[0][0].path)
"""


def python(*arguments, folder, path=()):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    tutorial = (ROOT / "docs/how-to/extend.md").read_text(encoding="utf-8")
    for name, code in re.findall(r'^```\w+ title="(.+?)"\n(.*?)^```', tutorial, re.MULTILINE | re.DOTALL):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(code, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def installed(project, tmp_path_factory):
    """A pure wheel is installed by unpacking it, which needs neither an installer nor a network."""
    target = tmp_path_factory.mktemp("installed")
    python("-m", "hatchling", "build", "--target", "wheel", folder=project)
    with ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        wheel.extractall(target)
    return target


def test_the_example_passes_the_conformance_suite(project, installed):
    assert re.search(r"^\d+ passed", python("-m", "pytest", "-q", folder=project, path=[installed]), re.MULTILINE)


def test_the_example_trains_by_name(installed, tmp_path):
    assert python("-c", TRAIN_BY_NAME, folder=tmp_path, path=[installed, ROOT]) == "7 Arts Jazz\n"
