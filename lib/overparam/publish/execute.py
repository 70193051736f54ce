"""Executes one notebook with papermill, in a kernel that nothing on the machine can redirect."""

import builtins
import logging
import os
import re
import subprocess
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

from overparam.errors import InputError, OverparamError, RunError

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# glibc would hand each freed matrix back to the system, and then fault its pages in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
# Imports and plots make millions of objects, which the collector would scan again and again.
_KERNEL_OPTIONS = [
    "--HistoryManager.enabled=False",
    "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)",
]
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
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            private = {"env": environment, "cwd": scratch, "extra_arguments": _KERNEL_OPTIONS}
            await super().start_kernel(**options | quiet | private)
            process = psutil.Process(self.provisioner.pid)  # type: ignore[union-attr]
            threading.Thread(target=_kill_on, args=[stop, process], daemon=True).start()

    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it logs what it also raises
    starting = ExitStack()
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
            on_cell_executed=lambda **_: on_cell(),
        )
    except papermill.PapermillExecutionError as error:
        raise _explained(chapter, error) from None
    except DeadKernelError as error:
        raise RunError(f"{chapter}: the kernel died, perhaps for lack of memory.") from error
    except RuntimeError as error:
        raise RunError(f"{chapter}: the kernel could not run it: {error}") from error
    finally:
        starting.close()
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
