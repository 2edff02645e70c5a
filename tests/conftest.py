import gc
import os
import random
import secrets
import tempfile
import zlib
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["OMP_NUM_THREADS"] = "1"  # as the command sets it; with a worker on each core, torch's threads only wait
gc.set_threshold(2_000_000, 50)  # likewise, since torch and the templates make a million objects and no garbage

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def is_sampled(id):
    """The same third of the skills in every sweep, so that they share their draws."""
    return zlib.crc32(id.encode()) % 3 == 0


def is_usual(item):
    if item.get_closest_marker("sampled"):
        return is_sampled(item.callspec.params["id"])
    return not item.get_closest_marker("slow")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="run the slow tests, and the whole of each large sweep")


def pytest_collection_modifyitems(config, items):
    """A template's tests run together, so that one worker draws its samples, and its compiled texts stay cached."""
    if not config.getoption("thorough"):
        items[:] = filter(is_usual, items)

    def place_of(item):
        params = item.callspec.params if hasattr(item, "callspec") else {}
        return (0, params["id"]) if params.keys() == {"id"} else (1, "")

    items.sort(key=place_of)


@pytest.fixture(scope="session")
def thorough(pytestconfig):
    return pytestconfig.getoption("thorough")


@pytest.fixture(scope="session")
def sampled(thorough):
    return lambda ids: [id for id in ids if thorough or is_sampled(id)]


@pytest.fixture
def swept(request, thorough):
    """Picks so many of the cases, the same ones in every run; with --thorough, all."""
    stream = random.Random(request.node.name)
    return lambda cases, count: cases if thorough else stream.sample(cases, min(count, len(cases)))


@pytest.fixture(autouse=True)
def own_folder(tmp_path_factory, monkeypatch):
    """Each test works in an empty folder, on an 80-column screen, with data of its own."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))  # `tmp_path` lists every earlier test's folder
    monkeypatch.chdir(folder)
    monkeypatch.setenv("DRILLS_HOME", str(folder / ".home"))
    stream = random.Random(0)  # so that a paper made with no seed is the same in every run
    monkeypatch.setattr(secrets, "token_hex", lambda size=32: stream.randbytes(size).hex())
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("DRILLS_PATH", raising=False)
