"""One build for the local server. It reports in lines of JSON, and stops when its input ends."""

import _thread
import importlib
import json
import os
import signal
import sys
import threading
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import joblib

from overparam.chapters import parameters_model
from overparam.chapters.parameters import ChapterParameters, RefusedValuesError
from overparam.chapters.plan import unchecked
from overparam.errors import InputError, OverparamError
from overparam.publish import kernels, keys
from overparam.publish.build import Build
from overparam.publish.listener import Listener
from overparam.publish.live.previews import previews
from overparam.publish.site import Sphinx
from overparam.publish.sources import Sources, as_typed
from overparam.publish.stored import stored_changes


class _Refusal(Exception):
    def __init__(self, chapter: str, fields: dict[str, str]) -> None:
        self.about, self.fields = chapter, fields
        self.message = f"{chapter}: " + "\n".join(dict.fromkeys(fields.values()))


class Page(Listener):
    def __init__(self, chapter: str | None) -> None:
        self._chapter, self._telling = chapter, threading.Lock()  # chapters run side by side
        # Nothing else that prints may reach the server's end of the pipe.
        self._pipe, sys.stdout = sys.stdout, sys.stderr

    def tell(self, **news: object) -> None:
        with self._telling:
            print(json.dumps(news), file=self._pipe, flush=True)

    def say(self, message: str) -> None:
        super().say(message)
        if not message.startswith("Reused"):
            self.tell(message=message, share=None)

    def progress(self, chapter: str, share: float, sweep: str) -> None:
        self.tell(message=f"Running {chapter}. {sweep}".strip(), share=share)

    def outputs(self, chapter: str, cell: Any) -> None:
        self.tell(of=chapter, outputs=list(previews(cell)))

    def restored(self, chapter: str, notebook: Any) -> None:
        if chapter == self._chapter:
            for cell in notebook.cells:
                if cell.cell_type == "code":
                    self.outputs(chapter, cell)

    def finishing(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is too late to cancel


def prepare() -> None:
    """All that can be done before the request. The server checks that the library is current."""
    kernels.warm_up()
    with suppress(Exception), redirect_stdout(sys.stderr):  # the build will report it
        _declared(Sources.find())
        keys.installed()
        importlib.import_module("overparam.publish.runs")


def main(request: dict[str, Any]) -> None:
    page = Page(request["chapter"])
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_interrupt_when_input_ends, daemon=True).start()
        sources, build = Sources.find(), Build(Path(request["out"]), page, joblib.cpu_count())
        page.tell(declared=_declared(sources))
        with Sphinx() as sphinx, build.turn():
            plan = {name: _parameters(sources, name, request) for name in sources.chapters()}
            build.book(sources, plan, sphinx)
        outcome: dict[str, Any] = {"status": "done", "message": ""}
    except _Refusal as error:
        outcome = {"status": "refused", **vars(error)}
    except (OverparamError, OSError) as error:
        outcome = {"status": "failed", "message": str(error)}
    except KeyboardInterrupt:
        outcome = {"status": "cancelled", "message": ""}
    page.finishing()
    page.tell(**outcome)
    os._exit(0)  # the reading thread still holds the input


def _parameters(sources: Sources, chapter: str, request: dict[str, Any]) -> dict[str, Any]:
    """What the form sent for its own chapter, and what is on disk for any other."""
    if chapter == request["chapter"]:
        return _checked(sources, chapter, False, request["values"])
    changes = stored_changes(sources, Path(request["out"]), chapter)
    # --quick never replaces her own values, nor later on the defaults that she went back to.
    quick = request["quick"] and (changes is None or (request["first"] and not changes))
    return _checked(sources, chapter, quick, changes or {})


def _checked(sources: Sources, chapter: str, quick: bool, given: dict[str, Any]) -> dict[str, Any]:
    def check(values: dict[str, Any]) -> ChapterParameters:
        return parameters_model(chapter).checked(unchecked(sources, chapter, quick, values))

    def passes_without(name: str) -> bool:
        try:
            check({key: value for key, value in given.items() if key != name})
        except RefusedValuesError:
            return False
        return True

    try:
        return check(given).model_dump()
    except RefusedValuesError as error:
        fields = error.by_name
    if "" in fields and given:  # it names no field, so blame those whose defaults would mend it
        blamed = [name for name in given if passes_without(name)]
        fields = dict.fromkeys(blamed or given, fields[""])
    raise _Refusal(chapter, fields)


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
