"""What the extension knows about a chapter: its executed notebook, and the run that made it."""

import json
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from nbformat import NotebookNode
from sphinx.environment import BuildEnvironment

from overparam.publish.notebooks import read_notebook
from overparam.publish.sources import (
    Default,
    Sources,
    changes_from,
    defaults_in,
    run_command,
    settings,
)
from overparam.report.outputs import RESULTS_VARIABLE

_read = cache(read_notebook)  # the ledger asks for every chapter several times


@dataclass(frozen=True)
class Chapter:
    sources: Sources
    name: str

    @classmethod
    def all(cls, env: BuildEnvironment) -> list[Self]:
        sources = Sources(Path(env.srcdir))
        return [cls(sources, name) for name in sources.chapters()]

    @classmethod
    def being_read(cls, env: BuildEnvironment) -> Self | None:
        return next((each for each in cls.all(env) if each.page == env.docname), None)

    @property
    def page(self) -> str:
        return f"book/{self.name}"

    def notebook(self, env: BuildEnvironment) -> NotebookNode:
        path = self.sources.path(self.name, ".ipynb")
        env.note_dependency(str(path))
        return _read(path)

    @cached_property
    def run(self) -> dict[str, Any] | None:
        """Its `run.json`; None if Jupyter Book was started by hand, on the committed notebooks."""
        if not (results := os.environ.get(RESULTS_VARIABLE)):
            return None
        record: dict[str, Any] = json.loads(Path(results, self.name, "run.json").read_bytes())
        return record

    @cached_property
    def defaults(self) -> dict[str, Default]:
        """From the notebook, which is much quicker to read than its source."""
        return defaults_in(_read(self.sources.path(self.name, ".ipynb")), self.name)

    @cached_property
    def changes(self) -> dict[str, Any]:
        """The parameters that differ from the defaults."""
        return changes_from(self.defaults, self.run["parameters"]) if self.run else {}

    def settings(self) -> list[str]:
        return settings(self.changes)

    def command(self) -> str:
        return run_command(self.name, self.changes)
