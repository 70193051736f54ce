"""Files as people save them. Each is measured before it is unpacked by its usual library."""

import bz2
import gzip
import math
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from overparam.errors import InputError
from overparam.userdata.reading import grids, workbooks
from overparam.userdata.reading.names import Names
from overparam.userdata.reading.naming import column_as_names
from overparam.userdata.reading.table import MOST_BYTES, Table, require_size
from overparam.userdata.reading.text import flag, key, listed, quoted

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_TEXT = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", "")
_SVMLIGHT = (".svm", ".svmlight", ".libsvm")


def read(
    path: Path, label: str | None, header: bool, encoding: str, sheet: str | None, **text: str
) -> Table:
    opener = _OPENERS.get(path.suffix.lower(), open)
    suffix = Path(path.name if opener is open else path.stem).suffix.lower()
    try:
        with opener(path, "rb") as file:
            if not (start := file.read(1000)).strip():
                raise InputError(f"{path.name} is empty.")
            require_size(size=path.stat().st_size if opener is open else file.seek(MOST_BYTES + 1))
        if suffix in (".xlsx", ".npz"):
            with zipfile.ZipFile(path) as archive:
                require_size(size=sum(member.file_size for member in archive.infolist()))
            if suffix == ".npz":
                return _archive(path, label)
            return workbooks.read(path, label, header, sheet)
        if suffix == ".parquet":
            return _parquet(path, label)
        if suffix == ".npy":
            return _of_arrays({"": np.load(path, mmap_mode="r")})
        if suffix in _SVMLIGHT or re.match(rb"(#.*\n)*[-+\d.e]+[ \t]+(qid|\d+):[-+\d.]", start):
            return _svmlight(path)
        if re.match(rb"\W*!(Series|Sample)_", start):
            raise InputError(
                f"{path.name} is a GEO series matrix, whose table stands between lines of "
                "description. Remove the lines that start with '!', and read the rest with "
                f"{flag('transpose')} and {flag('labels')}."
            )
        if suffix in _TEXT:
            with opener(path, "rt", encoding=encoding) as file:
                return grids.delimited(file, label if header else None, header, **text)
    except InputError:
        raise
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding.removesuffix('-sig').upper()} text. Save it as CSV "
            f"UTF-8, or name its encoding, such as cp1252 or utf-16, with {flag('encoding')}."
        ) from None
    except Exception as error:  # each library has its own kinds for a damaged file
        raise InputError(f"{path.name} cannot be read: {error}") from None
    known = ", ".join([*_TEXT[:-1], ".xlsx", ".parquet", ".npy", ".npz", *_SVMLIGHT])
    raise InputError(f"{path.name} has no known ending. Save it as one of {known}.")


def _parquet(path: Path, label: str | None) -> Table:
    from pyarrow import compute, parquet

    about = parquet.read_metadata(path)
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    cells = sum(group.column(j).num_values for group in groups for j in range(about.num_columns))
    require_size(cells, sum(group.total_byte_size for group in groups))
    # As a dictionary, a text that is repeated in every row is held only once.
    table = parquet.read_table(path, read_dictionary=about.schema.names)
    texts = [part for column in table for part in column.chunks if hasattr(part, "dictionary")]
    lengths = (compute.binary_length(t.dictionary).take(t.indices).sum().as_py() for t in texts)
    require_size(size=sum(filter(None, lengths)))
    return Table.of_frame(table.to_pandas(), label, first_row=1)


def _archive(path: Path, label: str | None) -> Table:
    with np.load(path) as archive:
        for member in map(archive.zip.open, archive.zip.namelist()):
            version = np.lib.format.read_magic(member)[0]
            header = getattr(np.lib.format, f"read_array_header_{min(version, 2)}_0")(member)
            require_size(math.prod(header[0]))
        arrays = dict(archive)
    if {"format", "shape", "data"} <= arrays.keys():
        raise InputError(
            f"{path.name} holds a sparse matrix from scipy.sparse.save_npz. Save its .toarray() "
            "with numpy.save, or write it with sklearn.datasets.dump_svmlight_file."
        )
    targets = [each for name, each in arrays.items() if key(name) == key(label)]
    rows = (targets or [max(arrays.values(), key=np.size)])[0].shape[:1]
    used = {name: each for name, each in arrays.items() if each.shape[:1] == rows != ()}
    matrices = [name for name, each in used.items() if each.size > len(each)]
    if len(matrices) > 1 or (targets and len(used) < 2):
        shapes = ", ".join(f"{quoted(name)} {each.shape}" for name, each in arrays.items())
        raise InputError(
            f"The archive needs one matrix with a row for each label, but has {shapes}."
        )
    if matrices and (targets or label is None):
        used = {name: a for name, a in used.items() if name in matrices or key(name) == key(label)}
    table = _of_arrays({name if name not in matrices else "": a for name, a in used.items()})
    if matrices:
        others = {name: a for name, a in arrays.items() if name not in used}
        n, d = used[matrices[0]].shape
        table.row_names, table.column_names = _names_among(others, n), _names_among(others, d)
    else:
        table.column_names = [Names(table.names)]
    if unused := [name for name in arrays if name not in used]:
        table.notes.append(f"Arrays not used as features: {listed(unused)}.")
    return table


def _names_among(arrays: dict[str, Any], length: int) -> list[Names]:
    found = (column_as_names(name, a) for name, a in arrays.items() if a.shape == (length,))
    return [*filter(None, found)]


def _of_arrays(arrays: dict[str, Any]) -> Table:
    for each in arrays.values():
        require_size(each.size)
        if each.ndim not in (1, 2):
            raise InputError(
                f"An array must have one or two dimensions, not the shape {each.shape}."
            )
    columns = [np.array(a[:, 0] if a.shape[1:] == (1,) else a) for a in arrays.values()]
    return Table([*arrays], columns)


def _svmlight(path: Path) -> Table:
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(str(path), zero_based=True)
    require_size(X.shape[0] * X.shape[1])
    first = int(0 not in X.indices)
    columns, indices = [X[:, first:].toarray(), y], Names(range(first, X.shape[1]))
    return Table(["", "label"], columns, first_index=first, column_names=[indices])
