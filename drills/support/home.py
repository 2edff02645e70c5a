"""The user's data folder, and the secret in it that keeps a class's papers from being made again by others."""

import hmac
import os
import secrets
from pathlib import Path

from platformdirs import user_data_path

from drills.support.errors import DrillsError
from drills.support.files import read_bytes
from drills.support.writing import locked, write_files

_SECRET_BYTES = 32


def data_folder() -> Path:
    return Path(os.environ.get("DRILLS_HOME") or user_data_path("drills", appauthor=False))


def private_seed(seed: str) -> str:
    """The same for one user each time, and unguessable however short `seed` is."""
    path = data_folder() / "secret"
    with locked(path):
        if not path.exists():
            write_files({path: secrets.token_hex(_SECRET_BYTES).encode()}, force=False, private=[path])
    secret = read_bytes(path, 1).strip()
    if len(secret) < _SECRET_BYTES:
        raise DrillsError(f"{path} is too short to be a secret. Delete it, and a new one is made.")
    return hmac.new(secret, seed.encode(errors="replace"), "sha256").hexdigest()[:32]
