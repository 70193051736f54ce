"""Kernels that nothing on the machine can redirect, and one that is ready before it is needed."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from overparam.publish.standby import send, standby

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
_LIBRARIES = (
    __name__,
    "ipykernel.kernelapp",
    "overparam.report.show",
    "overparam.report.style",
    "overparam.chapters.parameters",
    "sklearn.linear_model",
)
# ipykernel would choose this itself, but only after matplotlib has been imported here.
_BACKEND = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}


class Spare(NamedTuple):
    process: "subprocess.Popen[str]"
    log: IO[bytes]


_spares: list[Spare] = []


def warm_up() -> None:
    """Start a process that loads the libraries now, and will become the next kernel."""
    log = tempfile.TemporaryFile()  # noqa: SIM115, since its kernel's run closes it
    variables = {**_KEEP_MEMORY, **_BACKEND, **os.environ, **_ONE_THREAD}
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": log, "start_new_session": True}
    _spares.append(
        Spare(standby(f"{__name__}:become", _LIBRARIES, variables=variables, **quiet), log)
    )


def become(request: dict[str, Any]) -> None:
    """What ``python -m ipykernel_launcher`` does, in a process that is already running."""
    from ipykernel import kernelapp

    os.environ.update(request["environment"])
    os.chdir(request["folder"])
    sys.argv[1:] = request["arguments"]
    kernelapp.launch_new_instance()


def kernel_manager(
    scratch: Path, variables: Mapping[str, str], stop: threading.Event
) -> tuple[type[AsyncKernelManager], IO[bytes]]:
    """The class of a kernel that works in `scratch` until `stop`, and the log of its errors."""
    # A private IPython folder keeps the reader's start-up files and history out of the run.
    own = {"IPYTHONDIR": str(scratch), **variables}
    environment = {**_KEEP_MEMORY, **os.environ, **_ONE_THREAD, **own}
    spare = _spares.pop() if _spares else None
    log = spare.log if spare else tempfile.TemporaryFile()  # noqa: SIM115, since the caller closes it

    class Ready(LocalProvisioner):
        async def launch_kernel(self, cmd: list[str], **_: Any) -> Any:
            assert spare is not None
            self.process, self.pid = spare.process, spare.process.pid
            # The kernel ends if this process does, as one that Jupyter started would.
            parent = {"JPY_PARENT_PID": str(os.getpid())} if os.name == "posix" else {}
            request = {"environment": own | parent, "folder": str(scratch), "arguments": cmd[3:]}
            send(spare.process, request)
            return self.connection_info

    class Kernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" can only mean this interpreter.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            if spare and spare.process.poll() is None:
                self.provisioner = Ready(kernel_spec=self.kernel_spec, parent=self)
            quiet = {"stdout": subprocess.DEVNULL, "stderr": log}
            private = {"env": environment, "cwd": scratch, "extra_arguments": _OPTIONS}
            await super().start_kernel(**options | quiet | private)
            process = psutil.Process(self.provisioner.pid)  # type: ignore[union-attr]
            threading.Thread(target=_kill_on, args=[stop, process], daemon=True).start()

    return Kernel, log


def _kill_on(stop: threading.Event, kernel: psutil.Process) -> None:
    """End a kernel and its workers, on any platform. psutil knows if its number was reused."""
    stop.wait()
    with suppress(psutil.Error):
        for process in [kernel, *kernel.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
