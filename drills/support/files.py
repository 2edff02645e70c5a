"""Reading users' files, so that a failure names its cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drills.support.errors import DrillsError


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DrillsError(f"cannot {action} {path}: {error.strerror or error}.") from error


def read_bytes(path: Path, limit_mb: int) -> bytes:
    limit = limit_mb * 2**20
    with explained("read", path), path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise DrillsError(f"{path} is too large; the limit is {limit_mb:,} MB.")
    return content


def read_text(path: Path, limit_mb: int) -> str:
    try:
        return read_bytes(path, limit_mb).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DrillsError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error


def signature(path: Path) -> tuple[int, ...] | None:
    """Differs once the file has changed. None while there is none."""
    with explained("read", path):
        status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
