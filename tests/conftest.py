from types import SimpleNamespace

import pytest
from hypothesis import settings

from drills import home

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, on an 80-column screen, with data of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRILLS_HOME", str(tmp_path / ".home"))
    monkeypatch.setattr(home, "secrets", SimpleNamespace(token_hex=lambda size: "7" * 2 * size))  # seeded rosters
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("DRILLS_PATH", raising=False)
