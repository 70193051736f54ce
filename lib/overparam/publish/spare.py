"""A process that loads a chapter's libraries once, so that kernels start without that wait.

On Linux it forks for each kernel. Elsewhere forking is unsafe, and it becomes the first kernel.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from overparam.publish.standby import end, send, standby

FORKS = sys.platform == "linux"

_LIBRARIES = (
    "ipykernel.kernelapp",
    "overparam.report.show",
    "overparam.report.style",
    "overparam.chapters.parameters",
    "sklearn.linear_model",
)
# ipykernel would choose this itself, but only after matplotlib has been imported here.
_BACKEND = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}


class KernelProcess(psutil.Process):  # type: ignore[misc]
    """As much of `subprocess.Popen` as Jupyter uses, for a process that is not our child."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        with suppress(psutil.TimeoutExpired):
            return self.wait(0) or 0
        return None

    def send_signal(self, sig: int) -> None:
        with suppress(psutil.NoSuchProcess):
            super().send_signal(sig)


class Spare:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._used_up = False
        self._process = standby(
            f"{__name__}:become_kernels",
            _LIBRARIES,
            variables={**_BACKEND, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def kernel(
        self, arguments: Sequence[str], variables: Mapping[str, str], folder: Path, log: Path
    ) -> KernelProcess | None:
        """None if there is no more to be had here. An ordinary start will then say what broke."""
        assert self._process.stdout is not None
        if self._used_up:
            return None
        self._used_up = not FORKS
        with suppress(OSError, ValueError, psutil.NoSuchProcess):
            send(self._process, [arguments, variables, str(folder), str(log)])
            return KernelProcess(int(self._process.stdout.readline()))
        return None

    def end(self) -> None:
        end(self._process)


def become_kernels(request: list[Any]) -> None:
    """What ``python -m ipykernel_launcher`` does, for this request and any that follow."""
    from ipykernel import kernelapp

    # A kernel ends if its parent does, as one that Jupyter started would.
    parent = os.getpid() if FORKS else os.getppid() if os.name == "posix" else 0
    if FORKS:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that a kernel that ends is no zombie
        while os.fork():
            request, _ = json.loads(sys.stdin.readline() or os._exit(0))
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    sys.argv[1:], variables, folder, log = request
    print(os.getpid(), flush=True)
    for number, path in enumerate([os.devnull, os.devnull, log]):
        with Path(path).open("ab+") as file:
            os.dup2(file.fileno(), number)
    os.environ.update(variables)
    os.chdir(folder)
    kernelapp.launch_new_instance(parent_handle=parent)
