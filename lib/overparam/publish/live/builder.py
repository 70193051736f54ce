"""Runs one build at a time in a process of its own, and keeps how it went.

A new process sees the library as last saved, and can be cancelled without harm to the server.
"""

import asyncio
import json
import secrets
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from overparam.publish import keys
from overparam.publish.live.forms import Forms
from overparam.publish.standby import end, send, standby


@dataclass
class Builder:
    out: Path
    quick: bool
    # The build that is running, or else the last one.
    run: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.forms = Forms(self.out / "html")
        self._spare, self._saved = _Spare(), False
        self.outputs: dict[str, list[dict[str, Any]]] = {}  # of the running build, by chapter
        self._process: subprocess.Popen[str] | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def edition(self) -> str:
        """Changes whenever open pages should reload. Empty while there is no site."""
        if not self.busy:  # our own build announces itself when it ends
            self.forms.follow_disk()
        return self.forms.edition

    def start(self, chapter: str | None = None, values: dict[str, str] | None = None) -> None:
        """Build with new `values` for `chapter`, or as before if a source was saved."""
        request = {"out": str(self.out), "quick": self.quick, "first": not self.run}
        request |= {"chapter": chapter, "values": values or {}}
        self.run = {"id": secrets.token_hex(4), "chapter": chapter, "status": "running"}
        self.outputs = {chapter: []} if chapter else {}
        self._process = self._spare.current()
        self._task = asyncio.create_task(self._build(self._process, request))

    def sources_saved(self) -> None:
        self._saved = self.busy
        if not self.busy:
            self.start()

    def cancel(self) -> None:
        """The process stops when its input ends, which it also does if this one is killed."""
        if self._process and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()

    async def idle(self) -> None:
        while self._task and not self._task.done():
            await asyncio.shield(self._task)

    async def close(self) -> None:
        self._saved = False
        self.cancel()
        await self.idle()
        self._spare.end()

    async def _build(self, process: "subprocess.Popen[str]", request: dict[str, Any]) -> None:
        assert process.stdout is not None
        outcome = {"status": "failed", "message": "The build stopped. See the terminal."}
        with suppress(OSError, ValueError):  # it has died, or was cancelled before it began
            send(process, request)
        if process.stdin and process.stdin.closed:
            outcome = {"status": "cancelled", "message": ""}
        while line := await asyncio.to_thread(process.stdout.readline):
            news = json.loads(line)
            if "status" in news:
                outcome = news
            elif "declared" in news:
                self.forms.declared |= news["declared"]
            elif "outputs" in news:
                self.outputs.setdefault(news["of"], []).extend(news["outputs"])
            else:
                self.run |= news
        self.cancel()
        await asyncio.to_thread(process.wait)
        process.stdout.close()
        self._finish(outcome)
        self._spare = _Spare()
        if self._saved:
            self._saved = False
            self.start()

    def _finish(self, outcome: dict[str, Any]) -> None:
        if outcome["status"] == "done":
            self.forms.announce(self.run["id"], rerun=self.run["chapter"])
        elif outcome["status"] == "failed" or outcome.get("about", "") not in (
            "",
            self.run["chapter"],
        ):
            click.echo(f"Error: {outcome['message']}", err=True)
        self.run |= outcome
        self.outputs = {}


class _Spare:
    """A build's process, which loads the library and starts a kernel before anyone asks."""

    def __init__(self) -> None:
        self._start()

    def current(self) -> "subprocess.Popen[str]":
        """The process, or a new one if the library or a package has changed since it started."""
        if self._loaded != _on_disk():
            self.end()
            self._start()
        return self._process

    def end(self) -> None:
        end(self._process)

    def _start(self) -> None:
        self._loaded = _on_disk()
        # In its own session, a Ctrl-C reaches only the server, which then ends it in good order.
        options: dict[str, Any] = {"stdout": subprocess.PIPE, "start_new_session": True}
        self._process = standby("overparam.job:main", ["overparam.job:prepare"], **options)


def _on_disk() -> object:
    return keys.library(), keys.installed()
