"""Runs chapters side by side, draws their progress, and writes their result files."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from overparam.publish.execute import execute
from overparam.publish.kernels import shared_imports
from overparam.publish.listener import Listener
from overparam.publish.notebooks import with_prose, write_notebook
from overparam.publish.outside import own_modules
from overparam.publish.overrides import run_record
from overparam.publish.sources import Sources
from overparam.report.outputs import RESULTS_VARIABLE, all_outputs, attached, claims_of
from overparam.studies.loaded_modules import MODULES_VARIABLE, noted_modules
from overparam.studies.sweep import PROGRESS_VARIABLE
from overparam.studies.workers import JOBS_VARIABLE, SCHEDULER_VARIABLE

_LOG_EVERY = 20  # seconds


@dataclass(frozen=True)
class Workers:
    """How many processes a command may use in all, and a Dask cluster for its trials."""

    jobs: int = 1
    scheduler: str | None = None


class Executed(NamedTuple):
    notebook: NotebookNode
    series: dict[str, Any]  # what each figure plots


def run_chapters(
    sources: Sources,
    plan: Mapping[str, dict[str, Any]],
    stage: Path,
    workers: Workers,
    listener: Listener,
    on_finished: Callable[[str, list[Path]], None] | None = None,
) -> dict[str, Executed]:
    """Run each chapter of `plan` with its checked parameters, into `stage`/results/CHAPTER.

    `on_finished` is told each chapter that is whole, and the reader's own modules that it loaded.
    """
    side_by_side = min(workers.jobs, len(plan))
    stop = threading.Event()
    progress = Progress(
        TextColumn("{task.description}"),
        BarColumn(bar_width=20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[sweep]}", markup=False),
        console=(console := Console(stderr=True)),
        auto_refresh=console.is_terminal,
        refresh_per_second=4,
    )
    tasks = {chapter: progress.add_task(chapter, start=False, sweep="") for chapter in plan}
    status_files = {chapter: stage / f"{chapter}.progress" for chapter in plan}

    def run(chapter: str) -> Executed:
        notebook, task = sources.notebook(chapter), tasks[chapter]
        changed = sources.changes(chapter, plan[chapter])
        cells = sum(cell.cell_type == "code" for cell in notebook.cells) + bool(changed)
        progress.update(task, total=cells)
        progress.start_task(task)
        results, scratch, notes = (stage / use / chapter for use in ("results", "scratch", "notes"))
        for folder in (results, scratch, notes):
            folder.mkdir(parents=True)
        variables = {
            RESULTS_VARIABLE: str(results),
            PROGRESS_VARIABLE: str(status_files[chapter]),
            MODULES_VARIABLE: str(notes),
            JOBS_VARIABLE: str(workers.jobs // side_by_side),
            SCHEDULER_VARIABLE: workers.scheduler or "",
        }

        def ended(cell: NotebookNode) -> None:
            progress.advance(task)
            listener.outputs(chapter, cell)

        executed = execute(
            sources,
            chapter,
            changed,
            scratch=scratch,
            variables=variables,
            on_cell=ended,
            stop=stop,
        )
        notebook = with_prose(executed, notebook)
        figures = attached(all_outputs(notebook), "figure")
        series = {figure["figure"]: figure.pop("series") for figure in figures}
        write_notebook(notebook, results / f"{chapter}.ipynb")
        _write_json(claims_of(notebook), results / "claims.json")
        _write_json(run_record(chapter, plan[chapter]), results / "run.json")
        if on_finished:
            on_finished(chapter, own_modules(noted_modules(notes)))
        return Executed(notebook, series)

    with progress, shared_imports(len(plan) > 1), ThreadPoolExecutor(side_by_side) as pool:
        futures = {chapter: pool.submit(run, chapter) for chapter in plan}
        try:
            pending, logged = set(futures.values()), time.monotonic()
            while pending:
                finished, pending = wait(pending, timeout=0.25, return_when=FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                for chapter, path in status_files.items():
                    if path.exists():
                        progress.update(tasks[chapter], sweep=path.read_text(encoding="utf-8"))
                running = [task for task in progress.tasks if task.started and not task.finished]
                for task in running:
                    listener.progress(task.description, task.percentage / 100, task.fields["sweep"])
                if not console.is_terminal and time.monotonic() > logged + _LOG_EVERY:
                    # A log file cannot be redrawn, so it gets the running chapters now and then.
                    console.print(progress.make_tasks_table(running))
                    logged = time.monotonic()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return {chapter: future.result() for chapter, future in futures.items()}


def _write_json(content: object, path: Path) -> None:
    path.write_bytes(f"{json.dumps(content, indent=2, ensure_ascii=False)}\n".encode())
