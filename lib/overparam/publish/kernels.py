"""Kernels that nothing on the machine can redirect."""

import os
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from overparam.publish.spare import FORKS, Spare

LOG = ".kernel.log"  # in its folder: what it could not send as a cell's output

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# glibc would hand each freed matrix back to the system, and then fault its pages in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
# Imports and plots make millions of objects, which the collector would scan again and again.
_OPTIONS = [
    "--HistoryManager.enabled=False",
    "--IPKernelApp.exec_PYTHONSTARTUP=False",
    "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)",
]

_spares: list[Spare] = []


def warm_up() -> None:
    """Load the libraries now, for the next chapters to run."""
    _spares.append(Spare(environment()))


@contextmanager
def shared_imports(worthwhile: bool) -> Iterator[None]:
    """Kernels that start in here pay for their imports together, where the platform allows it."""
    if worthwhile and FORKS and not _spares:
        warm_up()
    try:
        yield
    finally:
        while _spares:
            _spares.pop().end()


def kernel_manager(
    scratch: Path, variables: Mapping[str, str], stop: threading.Event
) -> type[AsyncKernelManager]:
    """The class of a kernel that works in `scratch` until `stop`."""
    # A private IPython folder keeps the reader's start-up files and history out of the run.
    own = {"IPYTHONDIR": str(scratch), **variables}

    class Provisioner(LocalProvisioner):
        async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
            if _spares and (ready := _spares[0].kernel(cmd[3:], own, scratch, scratch / LOG)):
                self.process, self.pid = ready, ready.pid
                return self.connection_info
            with (scratch / LOG).open("ab") as log:
                quiet = {"stdout": subprocess.DEVNULL, "stderr": log}
                return await super().launch_kernel(cmd, **options | quiet)

    class Kernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" can only mean this interpreter.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            self.provisioner = launched = Provisioner(kernel_spec=self.kernel_spec, parent=self)
            private = {"env": environment() | own, "cwd": scratch, "extra_arguments": _OPTIONS}
            await super().start_kernel(**options | private)
            process = psutil.Process(launched.pid)
            threading.Thread(target=_kill_on, args=[stop, process], daemon=True).start()

    return Kernel


def environment() -> dict[str, str]:
    """Of a process that computes beside others."""
    return {**_KEEP_MEMORY, **os.environ, **_ONE_THREAD}


def _kill_on(stop: threading.Event, kernel: psutil.Process) -> None:
    """End a kernel and its workers, on any platform. psutil knows if its number was reused."""
    stop.wait()
    with suppress(psutil.Error):
        for process in [kernel, *kernel.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
