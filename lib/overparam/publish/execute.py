"""Executes one notebook with papermill."""

import builtins
import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from overparam.errors import InputError, OverparamError, RunError
from overparam.publish.kernels import LOG, kernel_manager
from overparam.publish.places import line_of, traced
from overparam.publish.sources import Sources
from overparam.studies import loaded_modules

_LAST_CELL = f"__import__('runpy').run_path({loaded_modules.__file__!r})['note_modules']()"
# Jupyter's classes set themselves up on first use, in a way that two threads can corrupt.
_STARTING = threading.Lock()


def execute(
    sources: Sources,
    chapter: str,
    parameters: Mapping[str, object],
    *,
    scratch: Path,
    variables: Mapping[str, str],
    on_cell: Callable[[NotebookNode], None],
    stop: threading.Event,
) -> NotebookNode:
    """Run a chapter in the folder `scratch`, with extra environment `variables`, until `stop`."""
    notebook, text = sources.notebook(chapter), sources.text(chapter)

    def begin(cell: NotebookNode, **_: Any) -> None:
        begun.append(cell)

    def end(cell: NotebookNode, execute_reply: dict[str, Any], **_: Any) -> None:
        # papermill takes a cell that exits with status 0 for the end of a whole run.
        reply = execute_reply["content"]
        asks_to_exit = any(each["source"] == "ask_exit" for each in reply.get("payload", []))
        if asks_to_exit or reply.get("ename") == "SystemExit":
            raise RunError(
                f"{_place(chapter, text, begun)} ended the run early, with SystemExit or "
                f"exit():\n\n{cell.source}"
            )
        if cell.source != _LAST_CELL:
            on_cell(cell)

    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it logs what it also raises
    notebook.cells.append(new_code_cell(_LAST_CELL))
    begun: list[NotebookNode] = []
    with ExitStack() as starting:
        starting.enter_context(_STARTING)
        try:
            executed: NotebookNode = papermill.execute_notebook(
                notebook,
                None,
                parameters=dict(parameters),
                progress_bar=False,
                start_timeout=300,
                kernel_manager_class=kernel_manager(scratch, variables, stop),
                on_notebook_start=lambda **_: starting.close(),
                on_cell_execute=begin,
                on_cell_executed=end,
            )
        except papermill.PapermillExecutionError as error:
            raise _explained(chapter, text, begun, error) from None
        except DeadKernelError as error:
            raise RunError(
                f"{_place(chapter, text, begun)} killed the kernel, perhaps for lack of memory."
            ) from error
        except RuntimeError as error:
            said = (scratch / LOG).read_text(encoding="utf-8", errors="replace")[-2000:]
            raise RunError(f"{chapter}: the kernel could not run it: {error}\n{said}") from error
    executed.cells.pop()
    return executed


def _explained(chapter: str, text: str, begun: list[NotebookNode], error: Any) -> OverparamError:
    if error.ename in ("InputError", "RefusedValuesError"):
        return InputError(f"{chapter}: {error.evalue}")
    kind = getattr(builtins, error.ename, None)
    if isinstance(kind, type) and issubclass(kind, OSError):
        return RunError(f"{chapter}: a file could not be read or written: {error.evalue}")
    trace = traced(error.traceback, chapter, text, [cell.source for cell in begun])
    return RunError(
        f"{_place(chapter, text, begun)} raised {error.ename}: {error.evalue}\n\n{trace}"
    )


def _place(chapter: str, text: str, begun: list[NotebookNode]) -> str:
    line = line_of(text, [cell.source for cell in begun], len(begun), 1)
    return f"{chapter}: the cell at line {line}" if line else f"{chapter}: code cell {len(begun)}"
