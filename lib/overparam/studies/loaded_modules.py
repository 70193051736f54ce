"""Tells the command which modules a run loaded, so that an edit to any of them is seen.

A kernel runs this file by its path, so it imports nothing from the package.
"""

import functools
import json
import os
import sys
from pathlib import Path

MODULES_VARIABLE = "OVERPARAM_MODULES"  # a folder, with a list of files for each process


def note_modules() -> None:
    if folder := os.environ.get(MODULES_VARIABLE):
        _write(Path(folder, f"{os.getpid()}.json"), len(sys.modules))


def noted_modules(folder: Path) -> set[Path]:
    return {Path(file) for notes in folder.iterdir() for file in json.loads(notes.read_bytes())}


@functools.cache
def _write(notes: Path, count: int) -> None:
    """Again only when the `count` of modules has changed."""
    # Asking a lazy module for an attribute that it lacks can start an import.
    files = [getattr(each, "__dict__", {}).get("__file__") for each in sys.modules.copy().values()]
    notes.write_text(json.dumps([file for file in files if isinstance(file, str)]), "utf-8")
