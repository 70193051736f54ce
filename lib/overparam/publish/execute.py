"""Executes one notebook with papermill, in a kernel that nothing on the machine can redirect."""

import builtins
import logging
import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import papermill
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from overparam.errors import InputError, OverparamError, RunError
from overparam.studies import loaded_modules

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# glibc would hand each freed matrix back to the system, and then fault its pages in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
# Imports and plots make millions of objects, which the collector would scan again and again.
_KERNEL_OPTIONS = [
    "--HistoryManager.enabled=False",
    "--IPKernelApp.exec_PYTHONSTARTUP=False",
    "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)",
]
_LAST_CELL = f"__import__('runpy').run_path({loaded_modules.__file__!r})['note_modules']()"
# Jupyter's classes set themselves up on first use, in a way that two threads can corrupt.
_STARTING = threading.Lock()


def execute(
    chapter: str,
    notebook: NotebookNode,
    parameters: Mapping[str, object],
    *,
    scratch: Path,
    variables: Mapping[str, str],
    on_cell: Callable[[], None],
    stop: threading.Event,
) -> NotebookNode:
    """Run `notebook` in the folder `scratch`, with extra environment `variables`, until `stop`."""
    # A private IPython folder keeps the reader's start-up files and history out of the run.
    environment = {
        **_KEEP_MEMORY,
        **os.environ,
        **_ONE_THREAD,
        "IPYTHONDIR": str(scratch),
        **variables,
    }

    class Kernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" can only mean this interpreter.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": log}
            private = {"env": environment, "cwd": scratch, "extra_arguments": _KERNEL_OPTIONS}
            await super().start_kernel(**options | quiet | private)
            process = psutil.Process(self.provisioner.pid)  # type: ignore[union-attr]
            threading.Thread(target=_kill_on, args=[stop, process], daemon=True).start()

    def begin(cell: NotebookNode, **_: Any) -> None:
        begun.append(cell)

    def end(cell: NotebookNode, execute_reply: dict[str, Any], **_: Any) -> None:
        # papermill takes a cell that exits with status 0 for the end of a whole run.
        reply = execute_reply["content"]
        asks_to_exit = any(each["source"] == "ask_exit" for each in reply.get("payload", []))
        if asks_to_exit or reply.get("ename") == "SystemExit":
            raise RunError(
                f"{chapter}: code cell {len(begun)} ended the run early, with SystemExit or "
                f"exit():\n\n{cell.source}"
            )
        if cell.source != _LAST_CELL:
            on_cell()

    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it logs what it also raises
    notebook.cells.append(new_code_cell(_LAST_CELL))
    begun: list[NotebookNode] = []
    with tempfile.TemporaryFile() as log, ExitStack() as starting:
        starting.enter_context(_STARTING)
        try:
            executed: NotebookNode = papermill.execute_notebook(
                notebook,
                None,
                parameters=dict(parameters),
                progress_bar=False,
                start_timeout=300,
                kernel_manager_class=Kernel,
                on_notebook_start=lambda **_: starting.close(),
                on_cell_execute=begin,
                on_cell_executed=end,
            )
        except papermill.PapermillExecutionError as error:
            raise _explained(chapter, error) from None
        except DeadKernelError as error:
            raise RunError(
                f"{chapter}: the kernel died in code cell {len(begun)}, perhaps for lack of memory."
            ) from error
        except RuntimeError as error:
            log.seek(0)
            said = log.read().decode(errors="replace")[-2000:]
            raise RunError(f"{chapter}: the kernel could not run it: {error}\n{said}") from error
    executed.cells.pop()
    return executed


def _kill_on(stop: threading.Event, kernel: psutil.Process) -> None:
    """End a kernel and its workers, on any platform. psutil knows if its number was reused."""
    stop.wait()
    with suppress(psutil.Error):
        for process in [kernel, *kernel.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()


def _explained(chapter: str, error: Any) -> OverparamError:
    if error.ename in ("InputError", "RefusedValuesError"):
        return InputError(f"{chapter}: {error.evalue}")
    kind = getattr(builtins, error.ename, None)
    if isinstance(kind, type) and issubclass(kind, OSError):
        return RunError(f"{chapter}: a file could not be read or written: {error.evalue}")
    trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
    return RunError(
        f"{chapter}: code cell {error.exec_count} raised {error.ename}: {error.evalue}\n\n{trace}"
    )
