"""The one pipeline: run the chapters whose keys changed, build the site, and swap both in."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock

from overparam.publish import digests, keys
from overparam.publish.cache import FOLDER, Cache, make_folder, read_record, remove, write_record
from overparam.publish.listener import Listener
from overparam.publish.notebooks import read_notebook, with_prose, write_notebook
from overparam.publish.site import site_builder
from overparam.publish.sources import Sources
from overparam.publish.staging import as_written, staging, swap_in

Plan: TypeAlias = Mapping[str, dict[str, Any]]  # chapter -> its checked parameters


@dataclass(frozen=True)
class Build:
    out: Path
    listener: Listener
    jobs: int = 1
    scheduler: str | None = None
    force: bool = False

    def results(self, sources: Sources, plan: Plan) -> None:
        """Write `out`/results/CHAPTER for each chapter of `plan`."""
        folders = [f"results/{chapter}" for chapter in plan]
        with staging(self.out, folders) as stage:
            copy = sources.copy_to(stage / "source")
            self._chapters(copy, plan, keys.chapter_keys(copy, plan), stage)
            self._swap(stage, folders)

    def book(self, sources: Sources, plan: Plan, browser: str | None = None) -> None:
        """Write those and `out`/html, with a PDF if there is a `browser` to print it."""
        folders, work = [*(f"results/{chapter}" for chapter in plan), "html"], self._cache.root
        with staging(self.out, folders) as stage, ExitStack() as stack:
            make_folder(work)
            stack.enter_context(FileLock(work / "lock"))  # Sphinx's folder serves one at a time
            copy = sources.copy_to(stage / "source")
            chapter_keys, library = keys.chapter_keys(copy, plan), keys.library()
            packages = [key["packages"] for key in chapter_keys.values()]
            tools = digests.of_data([library, packages])
            wanted = digests.of_data([tools, chapter_keys, digests.of_folder(copy.root), browser])
            if not self.force and read_record(work / "built.json") == self._built(wanted, folders):
                self.listener.say(f"Nothing has changed: reused the site and {', '.join(plan)}.")
                return
            build_site = stack.enter_context(site_builder(stage, work / "site", bool(browser)))
            steady = self._chapters(copy, plan, chapter_keys, stage)
            self.listener.say("Building the site.")
            if self.force:
                remove(work / "site")
            build_site(copy, tools)
            if browser:
                from overparam.publish.pdf import print_book

                self.listener.say("Printing the PDF.")
                print_book(copy, stage, browser)
            self._swap(stage, folders)
            if steady and library == keys.library():
                write_record(work / "built.json", self._built(wanted, folders))
            else:
                remove(work / "site")

    def verdicts(self, chapter: str) -> dict[str, dict[str, Any]]:
        """The claims now in `out`, by their ids."""
        claims = json.loads((self.out / "results" / chapter / "claims.json").read_bytes())
        return {claim["id"]: claim for claim in claims}

    @property
    def _cache(self) -> Cache:
        return Cache(self.out.resolve() / FOLDER)

    def _built(self, wanted: str, folders: list[str]) -> list[object]:
        return [wanted, *(as_written(self.out / folder) for folder in folders)]

    def _chapters(self, copy: Sources, plan: Plan, found: dict[str, keys.Key], stage: Path) -> bool:
        """Fill `stage`/results. False if an input changed meanwhile, so that none is kept."""
        results, reused, spoilt = stage / "results", [], []
        for chapter, key in found.items():
            if not self.force and self._cache.restore(chapter, key, results / chapter):
                reused.append(chapter)
                path = results / chapter / f"{chapter}.ipynb"
                write_notebook(with_prose(read_notebook(path), copy.notebook(chapter)), path)
            else:
                reason = "--force" if self.force else self._cache.why_absent(chapter, key)
                self.listener.say(f"Running {chapter}: {reason}.")
        if reused:
            self.listener.say(f"Reused {', '.join(reused)}.")

        def keep(chapter: str) -> None:
            if keys.chapter_keys(copy, {chapter: plan[chapter]})[chapter] == found[chapter]:
                self._cache.store(chapter, found[chapter], results / chapter)
            else:
                spoilt.append(chapter)

        if due := {chapter: plan[chapter] for chapter in plan if chapter not in reused}:
            from overparam.publish.runs import Workers, run_chapters

            run_chapters(copy, due, stage, Workers(self.jobs, self.scheduler), self.listener, keep)
        return not spoilt

    def _swap(self, stage: Path, folders: list[str]) -> None:
        self.listener.finishing()
        if kept := swap_in(stage, self.out, folders):
            self.listener.say(f"Files that overparam had not written were in the way: see {kept}.")
