"""A reader's own modules: those that a run loaded, and that no version number stands for."""

import site
import sysconfig
from collections.abc import Iterable, Mapping
from pathlib import Path

from overparam.publish import digests
from overparam.publish.sources import PACKAGE


def own_modules(loaded: Iterable[Path]) -> list[Path]:
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    known = {PACKAGE, *map(Path, installed), *(Path(each).resolve() for each in installed)}
    files = {_file_of(path) for path in loaded if known.isdisjoint(path.parents)}
    return sorted(path for path in files if path and known.isdisjoint(path.resolve().parents))


def edited(modules: Mapping[str, str]) -> list[str]:
    """Those of `modules`, which maps paths to hashes, that are no longer the same."""
    return [
        name
        for name, digest in modules.items()
        if not Path(name).is_file() or digests.of_file(Path(name)) != digest
    ]


def _file_of(module: Path) -> Path | None:
    """The module itself, or the archive from which it was imported."""
    return next((path for path in (module, *module.parents) if path.is_file()), None)
