"""The one pipeline: run the chapters whose keys changed, build the site, and swap both in."""

import json
import shutil
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock

from overparam.publish import digests, keys
from overparam.publish.cache import FOLDER, Cache, make_folder, read_record, remove, write_record
from overparam.publish.listener import Listener
from overparam.publish.notebooks import read_notebook, with_prose, write_notebook
from overparam.publish.site import Sphinx, build_site
from overparam.publish.sources import Sources
from overparam.publish.staging import (
    is_as_written,
    is_ours,
    listing,
    recover,
    staging,
    stamp,
    swap_in,
    writing_to,
)

Plan: TypeAlias = Mapping[str, dict[str, Any]]  # chapter -> its checked parameters

PDF = "html/overparam.pdf"


@dataclass(frozen=True)
class Build:
    out: Path
    listener: Listener
    jobs: int = 1
    scheduler: str | None = None
    force: bool = False
    _stamps: dict[str, str] = field(default_factory=dict)  # of the results, when the turn began

    def results(self, sources: Sources, plan: Plan) -> None:
        """Write `out`/results/CHAPTER for each chapter of `plan`."""
        self._recover()
        folders = [f"results/{chapter}" for chapter in plan]
        with staging(self.out, folders) as stage:
            copy = sources.copy_to(stage / "source")
            self._chapters(copy, plan, keys.chapter_keys(copy, plan), stage)
            self._swap(stage, folders)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until no other book is being built in `out`, and what is there can be read."""
        with writing_to(self.out):
            make_folder(self._cache.root)
        with FileLock(self._cache.root / "lock"):
            self._recover()
            self._stamps.update({path.name: stamp(path) for path in self.out.glob("results/*")})
            yield

    def book(
        self,
        sources: Sources,
        plan: Plan,
        sphinx: Sphinx,
        browser: str | None = None,
        set_aside: Collection[str] = (),
    ) -> None:
        """In one's `turn`, write the results and `out`/html, and with a `browser` the PDF.

        The earlier results of the chapters to `set_aside` move to a folder of their own.
        """
        folders, work = [*(f"results/{chapter}" for chapter in plan), "html"], self._cache.root
        with staging(self.out, folders) as stage:
            copy = sources.copy_to(stage / "source")
            chapter_keys, library = keys.chapter_keys(copy, plan), keys.library()
            packages = [key["packages"] for key in chapter_keys.values()]
            tools = digests.of_data([library, packages])
            wanted = digests.of_data([tools, chapter_keys, digests.of_folder(copy.root)])
            if self._is_built(wanted, folders, chapter_keys, pdf=bool(browser)):
                self.listener.say(f"Nothing has changed: reused the site and {', '.join(plan)}.")
                return
            steady = self._chapters(copy, plan, chapter_keys, stage)
            self.listener.say("Building the site.")
            if self.force:
                remove(work / "site")
            build_site(sphinx, copy, stage, work / "site", tools, bool(browser))
            self._pdf(copy, stage, browser)
            due = [f"results/{chapter}" for chapter in plan if not self._was_run(chapter)]
            due.append("html")
            self._swap(stage, due, [f"results/{chapter}" for chapter in set_aside])
            remove(work / "built.json")
            if not (steady and sphinx.library == library == keys.library()):
                remove(work / "site")
            elif due == folders:
                write_record(work / "built.json", [self._built(wanted, folders), bool(browser)])

    def verdicts(self, chapter: str) -> dict[str, dict[str, Any]]:
        """The claims now in `out`, by their ids."""
        claims = json.loads((self.out / "results" / chapter / "claims.json").read_bytes())
        return {claim["id"]: claim for claim in claims}

    @property
    def _cache(self) -> Cache:
        return Cache(self.out.resolve() / FOLDER)

    def _built(self, wanted: str, folders: list[str]) -> list[object]:
        return [wanted, *(listing(self.out / folder) for folder in folders)]

    def _is_built(
        self, wanted: str, folders: list[str], found: dict[str, keys.Key], pdf: bool
    ) -> bool:
        if self.force or not all(self._cache.is_current(*each) for each in found.items()):
            return False
        record, built = read_record(self._cache.root / "built.json"), self._built(wanted, folders)
        as_written = (is_as_written(self.out / folder) for folder in folders)
        return record in ([built, pdf], [built, True]) and all(as_written)

    def _was_run(self, chapter: str) -> bool:
        """Whether `overparam run` wrote its results during this turn, so that ours are older."""
        return stamp(self.out / "results" / chapter) not in ("", self._stamps.get(chapter))

    def _recover(self) -> None:
        for news in recover(self.out):
            self.listener.say(news)

    def _chapters(self, copy: Sources, plan: Plan, found: dict[str, keys.Key], stage: Path) -> bool:
        """Fill `stage`/results. False if an input changed meanwhile, so that none is kept."""
        results, spoilt, started = stage / "results", [], time.time()

        def keep(chapter: str, modules: list[Path]) -> None:
            key = keys.chapter_keys(copy, {chapter: plan[chapter]})[chapter]
            saved = [path for path in modules if started < path.stat().st_mtime <= time.time()]
            if key == found[chapter] and not saved:
                self._cache.store(chapter, key, results / chapter, modules)
            else:
                spoilt.append(chapter)

        def run(chapters: list[str]) -> None:
            from overparam.publish.runs import Workers, run_chapters

            for chapter in chapters:
                why = "--force" if self.force else self._cache.why_absent(chapter, found[chapter])
                self.listener.say(f"Running {chapter}: {why}.")
            due = {chapter: plan[chapter] for chapter in chapters}
            run_chapters(copy, due, stage, Workers(self.jobs, self.scheduler), self.listener, keep)

        # A reader may be waiting for the first figure, so the stored chapters are copied last.
        stored = [] if self.force else [c for c in found if self._cache.is_current(c, found[c])]
        if due := [chapter for chapter in found if chapter not in stored]:
            run(due)
        reused = [c for c in stored if self._cache.restore(c, found[c], results / c)]
        for chapter in reused:
            path = results / chapter / f"{chapter}.ipynb"
            write_notebook(
                notebook := with_prose(read_notebook(path), copy.notebook(chapter)), path
            )
            self.listener.restored(chapter, notebook)
        if reused:
            self.listener.say(f"Reused {', '.join(reused)}.")
        if damaged := [chapter for chapter in stored if chapter not in reused]:
            run(damaged)
        return not spoilt

    def _pdf(self, copy: Sources, stage: Path, browser: str | None) -> None:
        if browser:
            from overparam.publish.pdf import print_book

            self.listener.say("Printing the PDF.")
            print_book(copy, stage, browser)
        elif is_ours(self.out / PDF):  # one that she has annotated is kept like any file of hers
            shutil.copy2(self.out / PDF, stage / PDF)
            self.listener.say(f"Kept {self.out / PDF} as it was. `build --pdf` prints it anew.")

    def _swap(self, stage: Path, folders: list[str], set_aside: Collection[str] = ()) -> None:
        self.listener.finishing()
        if kept := swap_in(stage, self.out, folders, set_aside):
            self.listener.say(f"Files or results of your own were in the way: see {kept}.")
