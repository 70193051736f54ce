"""One build for the local server. It reports in lines of JSON, and stops when its input ends."""

import _thread
import json
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import joblib

from overparam.chapters import parameters_model
from overparam.chapters.parameters import RefusedValuesError
from overparam.chapters.plan import unchecked
from overparam.errors import OverparamError
from overparam.publish.build import Build, Plan
from overparam.publish.listener import Listener
from overparam.publish.sources import Sources, as_typed, run_command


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
        plan = {}
        for chapter in sources.chapters():
            chosen = request["chosen"].get(chapter)
            values = unchecked(sources, chapter, request["quick"] and chosen is None, chosen or {})
            plan[chapter] = parameters_model(chapter).checked(values).model_dump()
        build.book(sources, plan)
        outcome = {"status": "done", "message": "", "forms": _forms(sources, plan, build)}
    except RefusedValuesError as error:
        outcome = {"status": "refused", "message": str(error), "fields": error.by_name}
    except (OverparamError, OSError) as error:
        outcome = {"status": "failed", "message": str(error)}
    except KeyboardInterrupt:
        outcome = {"status": "cancelled", "message": ""}
    page.finishing()
    page.tell(**outcome)
    os._exit(0)  # the reading thread still holds the input


def _forms(sources: Sources, plan: Plan, build: Build) -> dict[str, Any]:
    forms = {}
    for chapter, values in plan.items():
        model = parameters_model(chapter)
        forms[chapter] = {
            "fields": [
                {
                    "name": name,
                    "meaning": default.comment,
                    "takes": model.takes(name),
                    "value": as_typed(
                        default.value if values[name] == default.value else values[name]
                    ),
                    "default": as_typed(default.value),
                    "quick": as_typed(model.quick[name]) if name in model.quick else None,
                }
                for name, default in sources.defaults(chapter).items()
            ],
            "command": run_command(chapter, sources.changes(chapter, values)),
            "claims": {
                name: {key: claim[key] for key in ("source", "verdict")}
                for name, claim in build.verdicts(chapter).items()
            },
        }
    return forms


def _interrupt_when_input_ends() -> None:
    sys.stdin.read()
    _thread.interrupt_main()
