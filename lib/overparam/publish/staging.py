"""Work happens in a staging folder, and replaces earlier output only when it is whole.

Each folder that the command writes lists its files, with their hashes, in a manifest. Whatever
else is found there belongs to the user, and survives the replacement.
"""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from overparam.errors import InputError, RunError
from overparam.publish import digests

MANIFEST = ".overparam-files.json"

_STAGING = ".overparam-staging-"


@contextmanager
def staging(out: Path, folders: Sequence[str]) -> Iterator[Path]:
    """A scratch folder inside `out`, from which `folders` can later be moved by renaming."""
    for folder in folders:
        for path in (out / folder, (out / folder).parent):
            if path.exists() and not path.is_dir():
                raise InputError(f"{path} is a file, and the output needs a folder there.")
        if (out / folder).is_symlink():
            raise InputError(f"{out / folder} is a link; give --out a folder of its own.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(out)
        scratch = tempfile.TemporaryDirectory(prefix=_STAGING, dir=out, ignore_cleanup_errors=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror}.") from None
    with scratch as stage, FileLock(Path(stage, "lock")):
        Path(stage, "started").touch()
        yield Path(stage).resolve()


def as_written(folder: Path) -> str | None:
    """A hash of the files that the command wrote in `folder`, if they are all still unchanged."""
    with suppress(OSError, ValueError, AttributeError):
        written = json.loads((folder / MANIFEST).read_bytes())
        if all(digests.of_file(folder / name) == digest for name, digest in written.items()):
            return digests.of_data(written)
    return None


def swap_in(stage: Path, out: Path, folders: Sequence[str]) -> Path | None:
    """Replace all of `folders` in `out` by the staged ones, or none of them.

    Returns the folder that holds the user's files whose names the new output took, if any.
    """
    with FileLock(out / ".overparam.lock"):
        displaced: list[Path] = []
        for folder in folders:
            written = {
                name: digests.of_file(stage / folder / name) for name in _files(stage / folder)
            }
            displaced += _carry_over(out / folder, stage / folder)
            (stage / folder / MANIFEST).write_text(json.dumps(written), encoding="utf-8")
        kept = Path(tempfile.mkdtemp(prefix="kept-", dir=out)) if displaced else None
        if kept:
            for path in displaced:
                _copy(path, kept / path.relative_to(out))
        moves = []
        for index, folder in enumerate(folders):
            (out / folder).parent.mkdir(exist_ok=True)
            if (out / folder).exists():
                moves.append((out / folder, stage / f"replaced-{index}"))
            moves.append((stage / folder, out / folder))
        try:
            _rename_all(moves)
        except PermissionError as error:  # Windows moves no folder in which a file is open
            raise RunError(
                f"Cannot replace {error.filename}. Close any of its files that are open, and "
                "repeat the command: the finished run is in the cache."
            ) from None
    return kept


def _remove_abandoned(out: Path) -> None:
    """A command that was killed leaves its folder, but cannot keep its lock."""
    for started in out.glob(f"{_STAGING}*/started"):
        with suppress(Timeout, OSError):
            with FileLock(started.with_name("lock"), timeout=0):
                # Killed in mid-swap, it may hold the only copy of a user's files.
                swapping = any(started.parent.glob("replaced-*"))
            if not swapping:
                shutil.rmtree(started.parent)


def _rename_all(moves: Sequence[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:  # an interrupt too
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        raise


def _carry_over(old: Path, new: Path) -> list[Path]:
    """Copy the user's files from `old` to `new`, and return those whose place is taken."""
    try:
        ours = json.loads((old / MANIFEST).read_bytes())
    except (OSError, ValueError):
        ours = {}  # without a record, nothing there may be deleted
    displaced = []
    for name in _files(old):
        path, target = old / name, new / name
        if name in ours and path.is_file() and ours[name] == digests.of_file(path):
            continue
        if not (target.exists() or any(parent.is_file() for parent in target.parents)):
            _copy(path, target)
        elif not (
            path.is_file() and target.is_file() and digests.of_file(path) == digests.of_file(target)
        ):
            displaced.append(path)
    return displaced


def _files(folder: Path) -> list[str]:
    paths = [path for path in folder.rglob("*") if path.is_file() or path.is_symlink()]
    return sorted({path.relative_to(folder).as_posix() for path in paths} - {MANIFEST})


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)
