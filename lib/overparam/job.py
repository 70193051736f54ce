"""One build for the local server. It reports in lines of JSON, and stops when its input ends."""

import _thread
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import joblib

from overparam.chapters import parameters_model
from overparam.chapters.parameters import RefusedValuesError
from overparam.chapters.plan import unchecked
from overparam.errors import InputError, OverparamError
from overparam.publish.build import Build
from overparam.publish.listener import Listener
from overparam.publish.sources import Sources, as_typed
from overparam.publish.stored import stored_changes


class Page(Listener):
    def __init__(self) -> None:
        # Nothing else that prints may reach the server's end of the pipe.
        self._pipe, sys.stdout = sys.stdout, sys.stderr

    def tell(self, **news: object) -> None:
        print(json.dumps(news), file=self._pipe, flush=True)

    def say(self, message: str) -> None:
        super().say(message)
        if not message.startswith("Reused"):
            self.tell(message=message, share=None)

    def progress(self, chapter: str, share: float, sweep: str) -> None:
        self.tell(message=f"Running {chapter}. {sweep}".strip(), share=share)

    def finishing(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is too late to cancel


def main(request: dict[str, Any]) -> None:
    page = Page()
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_interrupt_when_input_ends, daemon=True).start()
        sources, build = Sources.find(), Build(Path(request["out"]), page, joblib.cpu_count())
        page.tell(declared=_declared(sources))
        with build.turn():
            plan = {name: _parameters(sources, name, request) for name in sources.chapters()}
            build.book(sources, plan)
        outcome: dict[str, Any] = {"status": "done", "message": ""}
    except RefusedValuesError as error:
        outcome = {"status": "refused", "message": str(error), "fields": error.by_name}
    except (OverparamError, OSError) as error:
        outcome = {"status": "failed", "message": str(error)}
    except KeyboardInterrupt:
        outcome = {"status": "cancelled", "message": ""}
    page.finishing()
    page.tell(**outcome)
    os._exit(0)  # the reading thread still holds the input


def _parameters(sources: Sources, chapter: str, request: dict[str, Any]) -> dict[str, Any]:
    """What the form sent for its own chapter, and what is on disk for any other."""
    model = parameters_model(chapter)
    if chapter == request["chapter"]:
        return model.checked(unchecked(sources, chapter, False, request["values"])).model_dump()
    changes = stored_changes(sources, Path(request["out"]), chapter)
    # --quick never replaces her own values, nor later on the defaults that she went back to.
    quick = request["quick"] and (changes is None or (request["first"] and not changes))
    try:
        return model.checked(unchecked(sources, chapter, quick, changes or {})).model_dump()
    except InputError as error:
        raise InputError(f"{chapter}: {error}") from None


def _declared(sources: Sources) -> dict[str, list[dict[str, Any]]]:
    """Each chapter's parameters, as the sources and the library now have them."""
    declared = {}
    for chapter in sources.chapters():
        with suppress(InputError):  # the build will report it, and other chapters keep their forms
            model = parameters_model(chapter)
            declared[chapter] = [
                {
                    "name": name,
                    "meaning": default.comment,
                    "takes": model.takes(name),
                    "default": default.value,
                    "quick": as_typed(model.quick[name]) if name in model.quick else None,
                }
                for name, default in sources.defaults(chapter).items()
                if name in model.model_fields
            ]
    return declared


def _interrupt_when_input_ends() -> None:
    sys.stdin.read()
    _thread.interrupt_main()
