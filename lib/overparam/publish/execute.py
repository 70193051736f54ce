"""Executes one notebook with papermill, in a kernel that nothing on the machine can redirect."""

import asyncio
import os
import re
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.provisioner_base import KernelProvisionerBase
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from overparam.errors import InputError, OverparamError, RunError

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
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
    environment = {**os.environ, **_ONE_THREAD, "IPYTHONDIR": str(scratch), **variables}

    class Kernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" can only mean this interpreter.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            await super().start_kernel(**options | quiet | {"env": environment, "cwd": scratch})
            threading.Thread(target=kill_on_stop, args=[self.provisioner], daemon=True).start()

    def kill_on_stop(provisioner: KernelProvisionerBase) -> None:
        stop.wait()
        asyncio.run(provisioner.kill())  # its workers too; nothing, if it has already ended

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
    except (DeadKernelError, RuntimeError) as error:
        raise RunError(f"{chapter}: the kernel died, perhaps for lack of memory.") from error
    finally:
        starting.close()
    return _reproducible(executed)


def _explained(chapter: str, error: Any) -> OverparamError:
    if error.ename == InputError.__name__:
        return InputError(f"{chapter}: {error.evalue}")
    trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
    return RunError(
        f"{chapter}: code cell {error.exec_count} raised {error.ename}: {error.evalue}\n\n{trace}"
    )


def _reproducible(notebook: NotebookNode) -> NotebookNode:
    """Drop times, versions and random ids, so that equal runs give equal bytes."""
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python", "pygments_lexer": "ipython3", "file_extension": ".py"},
    }
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if cell.get("outputs"):
            cell.outputs = _joined(cell.outputs)
    return notebook


def _joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Where a kernel cuts printed text into pieces depends on its timing."""
    joined = outputs[:1]
    for output in outputs[1:]:
        if output.output_type == "stream" and output.name == joined[-1].get("name"):
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
