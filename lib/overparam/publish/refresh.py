"""Rewrites the committed notebooks and the baselines of their figures."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat

from overparam.errors import InputError
from overparam.publish.baselines import write_baselines
from overparam.publish.listener import Listener
from overparam.publish.notebooks import fingerprint, write_notebook
from overparam.publish.runs import Workers, run_chapters
from overparam.publish.sources import Sources
from overparam.report.outputs import METADATA_KEY


def refresh(sources: Sources, plan: Mapping[str, dict[str, Any]], workers: Workers) -> None:
    if not sources.is_checkout:
        raise InputError("refresh rewrites a checkout's notebooks, and this is an installed copy.")
    for chapter in plan:
        _require_no_edits(sources, chapter)
    with tempfile.TemporaryDirectory() as stage:
        executed = run_chapters(sources, plan, Path(stage), workers, Listener())
    for chapter in plan:
        _require_no_edits(sources, chapter)  # again: the run took a while
    for chapter, (notebook, series) in executed.items():
        notebook.metadata[METADATA_KEY] = {"cells": fingerprint(notebook)}
        write_notebook(notebook, sources.path(chapter, ".ipynb"))
        write_baselines(sources, chapter, series)


def _require_no_edits(sources: Sources, chapter: str) -> None:
    path = sources.path(chapter, ".ipynb")
    if not path.exists():
        return
    try:
        committed = nbformat.read(path, as_version=4)
    except ValueError as error:
        raise InputError(f"{path} is no notebook ({error}). Delete it to start anew.") from None
    as_written = committed.metadata.get(METADATA_KEY, {}).get("cells")
    if fingerprint(committed) not in (as_written, fingerprint(sources.notebook(chapter))):
        raise InputError(
            f"{path} has edits that {chapter}.py lacks, and refresh would overwrite them. "
            "Copy them into the .py, then delete the .ipynb."
        )
