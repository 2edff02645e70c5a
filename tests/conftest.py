import os
import random
import secrets

import pytest
from hypothesis import settings

os.environ["OMP_NUM_THREADS"] = "1"  # as the command sets it; with a worker on each core, torch's threads only wait

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, on an 80-column screen, with data of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRILLS_HOME", str(tmp_path / ".home"))
    stream = random.Random(0)  # so that a paper made with no seed is the same in every run
    monkeypatch.setattr(secrets, "token_hex", lambda size=32: stream.randbytes(size).hex())
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("DRILLS_PATH", raising=False)
