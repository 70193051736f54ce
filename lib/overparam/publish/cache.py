"""The results of earlier runs, by their keys. What is not exactly as written counts as absent."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from overparam.publish import digests
from overparam.publish.keys import Key, what_changed
from overparam.publish.outside import edited

FOLDER = ".overparam-cache"

_KEPT = 4  # runs of each chapter, so that going back to earlier parameters costs nothing
_RECORD = "record.json"


@dataclass(frozen=True)
class Cache:
    root: Path

    def is_current(self, chapter: str, key: Key) -> bool:
        """Whether there is such a run, and the reader's modules are still as it loaded them."""
        record = read_record(self._entry(chapter, key) / _RECORD)
        return bool(record and record["key"] == key and not edited(record["modules"]))

    def restore(self, chapter: str, key: Key, results: Path) -> bool:
        """Copy a current run's files to `results`, if they are all there and unchanged."""
        entry = self._entry(chapter, key)
        with suppress(OSError):
            if (record := read_record(entry / _RECORD)) and self.is_current(chapter, key):
                shutil.copytree(entry / "results", results)
                if record["files"] == digests.of_folder(results):
                    os.utime(entry)
                    return True
        remove(results)
        return False

    def store(self, chapter: str, key: Key, results: Path, modules: Iterable[Path] = ()) -> None:
        entry = self._entry(chapter, key)
        with suppress(OSError):  # a run that cannot be kept is run again
            loaded = {str(path): digests.of_file(path) for path in modules}
            record = {"key": key, "files": digests.of_folder(results), "modules": loaded}
            make_folder(entry.parent)
            draft = Path(tempfile.mkdtemp(dir=entry.parent))
            shutil.copytree(results, draft / "results")
            write_record(draft / _RECORD, record)
            remove(entry)
            draft.rename(entry)
            for old in self._latest(chapter)[_KEPT:]:
                remove(old)

    def why_absent(self, chapter: str, key: Key) -> str:
        record = read_record(self._entry(chapter, key) / _RECORD)
        if record and (modules := edited(record["modules"])):
            return f"a module that it imports changed: {', '.join(modules)}"
        if self._entry(chapter, key).exists():
            return "its cached results are damaged"
        with suppress(OSError):
            for entry in self._latest(chapter):
                if record := read_record(entry / _RECORD):
                    return what_changed(record["key"], key)
        return "it has no cached results"

    def _entry(self, chapter: str, key: Key) -> Path:
        return self.root / "chapters" / chapter / digests.of_data(key)[:24]

    def _latest(self, chapter: str) -> list[Path]:
        entries = (self.root / "chapters" / chapter).iterdir()
        return sorted(entries, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def write_record(path: Path, content: Any) -> None:
    remove(path)
    path.write_text(json.dumps([digests.of_data(content), content]), encoding="utf-8")


def read_record(path: Path) -> Any:
    """What `write_record` wrote, or None if it is missing or damaged."""
    try:
        digest, content = json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return None
    return content if digest == digests.of_data(content) else None


def make_folder(path: Path) -> None:
    """Within the cache, a file in the place of a folder is damage like any other."""
    for each in (path, *path.parents):
        if each.is_file() and FOLDER in each.parts:
            each.unlink()
    path.mkdir(parents=True, exist_ok=True)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
