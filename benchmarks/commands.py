"""The command, from start to finish, as a user waits for it."""

import os
import shutil
import statistics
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
_ROUNDS = 3


class Cost(NamedTuple):
    wall: float
    site: float  # from "Building the site." to the end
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
    costs: dict[str, tuple[list[Cost], list[Cost]]] = {}
    with tempfile.TemporaryDirectory() as name:
        folders = Path(name, "then"), checkout(Path(name))
        archive = ["git", "archive", f"--output={name}/then.tar", _LAST_RELEASE]
        subprocess.run(archive, cwd=Sources.find().root, check=True)
        shutil.unpack_archive(f"{name}/then.tar", folders[0])

        def compare(case: str, options: str = "") -> None:
            for folder, found in zip(folders, costs.setdefault(case, ([], [])), strict=True):
                found.append(measure(folder, f"build --jobs 2 {options}"))

        for _ in range(_ROUNDS):
            for folder in folders:
                shutil.rmtree(folder / "_build", ignore_errors=True)
            compare("cold")
            compare("no change")
            for chapter in (folder / "book" / "bridges.py" for folder in folders):
                text = chapter.read_text(encoding="utf-8")
                chapter.write_text(text.replace(" be right?", " still be right?"), encoding="utf-8")
            compare("one sentence changed")
            compare("one chapter rerun", "-p bridges.seed=1")

    header("`build --jobs 2`", "0.2", "today", "ratio", "Sphinx's part in 0.2", "today", "ratio")
    for case, both in costs.items():
        row(case, *_medians(both, "wall"), *_medians(both, "site"))


def _medians(both: tuple[list[Cost], list[Cost]], part: str) -> list[str]:
    old, new = (statistics.median(getattr(cost, part) for cost in costs) for costs in both)
    return [f"{old:.1f} s", f"{new:.1f} s", f"{new / old:.2f}"] if old else [""] * 3


def checkout(folder: Path) -> Path:
    """A copy of the book and the library that may be edited."""
    copy = Sources.find().copy_to(folder / "checkout").root
    shutil.copytree(PACKAGE, copy / "lib" / "overparam")
    return copy


def measure(folder: Path, command: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "overparam", *command.split()],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder / "lib")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said = {line.strip(): time.perf_counter() for line in process.stdout or ()}
        _, status, usage = os.wait4(process.pid, 0)
    end = time.perf_counter()
    if status:
        raise SystemExit(f"`overparam {command}` failed.")
    site = end - said.get(b"Building the site.", end)
    return Cost(end - start, site, usage.ru_maxrss * _BYTES_A_UNIT / 1e6)
