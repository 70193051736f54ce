"""The command, from start to finish, as a user waits for it."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from overparam.publish.sources import PACKAGE, Sources
from timing import header, row

_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024  # of ru_maxrss
_LAST_RELEASE = "e9b45a8"


class Cost(NamedTuple):
    wall: float
    megabytes: float


def run() -> None:
    header("Command", "wall time", "largest process")
    with tempfile.TemporaryDirectory() as name:
        folder, commands = checkout(Path(name)), []
        for n, d in ((100, 20_000), (100_000, 20)):
            X = np.random.default_rng(0).standard_normal((n, d)).round(6)
            pd.DataFrame(X).add_prefix("x").assign(y=X[:, 0] > 0).to_csv(folder / f"{n}x{d}.csv")
            commands.append(f"check {n}x{d}.csv --label y")
        for command in commands:
            cost = measure(folder, command)
            row(f"`{command}`", f"{cost.wall:.1f} s", f"{cost.megabytes:,.0f} MB")


def builds() -> None:
    """In turns with release 0.2, which the history must hold."""
    header("`build --jobs 2`", "release 0.2", "today", "ratio")
    with tempfile.TemporaryDirectory() as name:
        folders, build = (Path(name, "then"), checkout(Path(name))), "build --jobs 2"
        archive = ["git", "archive", f"--output={name}/then.tar", _LAST_RELEASE]
        subprocess.run(archive, cwd=Sources.find().root, check=True)
        shutil.unpack_archive(f"{name}/then.tar", folders[0])

        def compare(case: str, command: str) -> None:
            old, new = (measure(folder, command).wall for folder in folders)
            row(case, f"{old:.1f} s", f"{new:.1f} s", f"{new / old:.2f}")

        compare("cold", build)
        compare("no change", build)
        for chapter in (folder / "book" / "bridges.py" for folder in folders):
            text = chapter.read_text(encoding="utf-8")
            edited = text.replace("How can both be right?", "Can both be right?")
            chapter.write_text(edited, encoding="utf-8")
        compare("one sentence changed", build)
        for folder in folders:  # so that only Sphinx's part is left
            measure(folder, "run bridges -p seed=1")
        compare("one chapter's results changed", f"{build} -p bridges.seed=1")


def checkout(folder: Path) -> Path:
    """A copy of the book and the library that may be edited."""
    copy = Sources.find().copy_to(folder / "checkout").root
    shutil.copytree(PACKAGE, copy / "lib" / "overparam")
    return copy


def measure(folder: Path, command: str) -> Cost:
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-m", "overparam", *command.split()],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder / "lib")},
        stdout=quiet,
        stderr=quiet,
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"`overparam {command}` failed.")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * _BYTES_A_UNIT / 1e6)
