"""The one runner through which all repeated trials go."""

import functools
import os
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import joblib
import numpy as np
import pandas as pd
from numpy.random import Generator
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from overparam.models.arrays import as_count
from overparam.studies.workers import workers

Row: TypeAlias = Mapping[str, object]
Trial: TypeAlias = Callable[[Generator], Iterable[Row]]

PROGRESS_VARIABLE = "OVERPARAM_PROGRESS"  # a file that the command watches

_CHUNKS = 50  # enough to balance workers and draw progress, and few enough to cost nothing


def stream(seed: int, name: str, trial: int = 0) -> Generator:
    """The random stream of one trial of one experiment. It depends on nothing else."""
    key = (zlib.crc32(name.encode()), trial)
    seed = as_count(seed, name="seed", least=0)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def sweep(trial: Trial, *, name: str, trials: int, seed: int) -> pd.DataFrame:
    """Run `trial` once on each of `trials` streams, and stack its rows under a `trial` column.

    Every trial has its own stream and one BLAS thread, so neither more trials nor more workers
    change a row. `name` keeps the streams of different experiments apart.
    """
    trials, seed = as_count(trials, name="trials"), as_count(seed, name="seed", least=0)
    size = -(-trials // _CHUNKS)
    chunks = [range(start, min(start + size, trials)) for start in range(0, trials, size)]
    # Not every backend can send a function that was written inside another, or in a notebook.
    trial = joblib.wrap_non_picklable_objects(trial, keep_wrapper=False)
    tasks = (joblib.delayed(_run_chunk)(trial, name, seed, chunk) for chunk in chunks)
    rows: list[Row] = []
    # The bar appears only in a terminal, and only for a sweep that is slow.
    with workers(), tqdm(desc=name, total=trials, delay=3, leave=False, disable=None) as bar:
        streams = joblib.parallel.get_active_backend()[0].supports_return_generator
        results = joblib.Parallel(return_as="generator" if streams else "list")(tasks)
        for finished, chunk in zip(results, chunks, strict=True):
            rows += finished
            bar.update(len(chunk))
            _report(f"{name}: {chunk.stop}/{trials} trials" if chunk.stop < trials else "")
    return pd.DataFrame(rows)


def _run_chunk(trial: Trial, name: str, seed: int, chunk: range) -> list[Row]:
    with _thread_pools().limit(limits=1):
        return [{"trial": i, **row} for i in chunk for row in trial(stream(seed, name, i))]


def complete(frame: pd.DataFrame, column: str, trials: int) -> pd.DataFrame:
    """The rows of those values of `column` that every trial has, so that no mean is biased."""
    if frame.empty:
        return frame
    return frame[frame.groupby(column)["trial"].transform("size") == trials].reset_index(drop=True)


@functools.cache
def _thread_pools() -> ThreadpoolController:
    """Finding the loaded libraries takes longer than many a chunk."""
    return ThreadpoolController()


def _report(status: str) -> None:
    if path := os.environ.get(PROGRESS_VARIABLE):
        Path(path).write_text(status, encoding="utf-8")
