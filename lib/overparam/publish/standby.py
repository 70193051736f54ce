"""A process that loads its libraries now, and is told what to do later."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

# Collecting garbage seldom, and not at the exit, makes imports and Sphinx a third faster. A name
# with a colon is a function, which is called.
_PROGRAM = """\
import atexit, gc, json, os, pkgutil, sys
gc.set_threshold(100_000)
atexit.register(gc.freeze)
for name in sys.argv[2:]:
    found = pkgutil.resolve_name(name)
    if ":" in name:
        found()
gc.freeze()
if line := sys.stdin.readline():
    request, variables = json.loads(line)
    os.environ.update(variables)
    pkgutil.resolve_name(sys.argv[1])(request)
"""


def standby(function: str, libraries: Sequence[str], **options: Any) -> "subprocess.Popen[str]":
    """Start a process that will call ``module:function`` with what `send` sends it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, function, *libraries],
        stdin=subprocess.PIPE,
        env=os.environ | {"NO_COLOR": "1", "PYTHONUTF8": "1"} | options.pop("variables", {}),
        encoding="utf-8",
        errors="replace",
        **options,
    )


def send(
    process: "subprocess.Popen[str]", request: object, variables: Mapping[str, str] | None = None
) -> None:
    """With any environment `variables` that were not known when it started."""
    assert process.stdin is not None
    process.stdin.write(json.dumps([request, variables or {}]) + "\n")
    process.stdin.flush()


def end(process: "subprocess.Popen[str]") -> None:
    with suppress(BrokenPipeError), process:  # it may have died with a request unread
        process.kill()
