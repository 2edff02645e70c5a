"""Writing users' files, so that no failure, second process or `--force` loses what cannot be made again."""

import os
import secrets
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from drills.support.errors import DrillsError
from drills.support.files import explained

ASIDE = "replaced-"
_REMADE = (".pdf", ".html", ".htm", ".xml", ".zip")  # any other file may hold keys, answers or someone's edits
_WAIT_SECONDS = 120

Moves = dict[Path, Path]  # what was set aside, and where it is now


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise DrillsError(f"{path} already exists. Choose another name, or add --force to replace it.")


def differs(path: Path, content: bytes) -> bool:
    """Whether something else stands at `path`."""
    with explained("write", path):
        return path.exists() and not (path.is_file() and path.read_bytes() == content)


def write_files(
    contents: Mapping[Path, bytes],
    *,
    force: bool,
    private: Collection[Path] = (),
    updated: Collection[Path] = (),
    stale: Iterable[Path] = (),
) -> Moves:
    """Writes every file in full beside its place before any of them takes its name.

    `private` files are for their owner alone. `updated` ones are replaced without `force`, as their new contents hold
    the old. `stale` ones are set aside, together with whatever `force` would destroy.
    """
    drafts = {path: path.parent / f".drills-{secrets.token_hex(6)}.tmp" for path in contents}
    with locked(*contents):
        replaced = [path for path, content in contents.items() if path not in updated and differs(path, content)]
        for path in () if force else replaced:
            refuse_existing(path)
        try:
            for path, draft in drafts.items():
                with explained("write", path):
                    _write_draft(draft, contents[path], path, private=path in private)
            moves = set_aside({*stale, *(p for p in replaced if p.suffix.lower() not in _REMADE and p.is_file())})
            for path, draft in drafts.items():
                with explained("write", path):
                    draft.replace(path)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    return moves


def update_private(path: Path, content: bytes) -> None:
    """A file that a server keeps up to date, for its owner alone."""
    write_files({path: content}, force=False, private=[path], updated=[path])


def _prefixed(path: Path, prefix: str) -> Path:
    """Keeps the names of a paper, its PDFs and its regrade file in step."""
    return path.with_name(prefix + path.name)


def set_aside(paths: Collection[Path], renamed: Callable[[Path, str], Path] = _prefixed) -> Moves:
    """Under the first of the prefixes `replaced-1-`, `replaced-2-` and so on that is free for them all."""
    ordered = sorted(paths, key=lambda path: (path.suffix.lower() in _REMADE, path))
    plans = ({path: renamed(path, f"{ASIDE}{number}-") for path in ordered} for number in count(1))
    moves = next(plan for plan in plans if not any(map(os.path.lexists, plan.values())))
    for old, new in moves.items():
        with explained("move aside", old):
            new.parent.mkdir(exist_ok=True)
            old.rename(new)
    return moves


@contextmanager
def locked(*paths: Path) -> Iterator[None]:
    """Keeps every other `drills` from writing in these files' folders, so that what is checked inside stays true."""
    from filelock import SoftFileLock, Timeout

    with ExitStack() as locks:
        for folder, path in sorted({path.parent.absolute(): path for path in paths}.items()):
            with explained("write", path):
                folder.mkdir(parents=True, exist_ok=True)
                lock = SoftFileLock(folder.resolve() / ".drills.lock", _WAIT_SECONDS, is_singleton=True)
                try:
                    locks.enter_context(lock)
                except Timeout as error:
                    raise DrillsError(f"another drills is writing here. If not, delete {lock.lock_file}.") from error
        yield


def _write_draft(draft: Path, content: bytes, final: Path, *, private: bool) -> None:
    def opener(path: str, flags: int) -> int:
        return os.open(path, flags, 0o600 if private or final.exists() else 0o666)

    with open(draft, "xb", opener=opener) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if final.is_file() and not (private and final.stat().st_mode & stat.S_IROTH):
        _copy_access(final, draft)


def _copy_access(old: Path, new: Path) -> None:
    """A file stays shared with the group that its owner chose. Where that cannot be done, it is private."""
    with suppress(OSError):
        if old.stat().st_gid != new.stat().st_gid:
            shutil.chown(new, group=old.stat().st_gid)
        shutil.copymode(old, new)
