from contextlib import chdir
from pathlib import Path

from drills.app import library, uploads


def run_jobs_here(monkeypatch):
    """So that none waits for a fork, and a fault in one is a 500."""

    def here(job, seconds, within=Path()):
        with chdir(within):
            return job()

    for module in (uploads, library):
        monkeypatch.setattr(module, "apart", here)
