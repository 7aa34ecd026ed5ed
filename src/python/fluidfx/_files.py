"""Loads a file through meshio, and sorts its point data by what the names mean."""

import contextlib
import io
import os
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError, Error, error_for
from ._native import FilePath
from ._points import Attributed

# What other programs call them, in lower case and by preference. Ours come first.
VELOCITY = ("velocity", "velocities", "vel", "v")
NORMAL = ("normal", "normals", "n")
ID = ("id", "ids", "particle_id", "particleid", "particle_ids", "particleids", "pid")
_AXES = (
    "xyz",
    ("_x", "_y", "_z"),
    (".x", ".y", ".z"),
    ("_0", "_1", "_2"),
    (":0", ":1", ":2"),
    "123",
)

_TITLE = re.compile(
    rb"(?:comment )?libfluidfx (?:mesh|particles spacing=(\S+) density=(\S+) dimensions=(\d))\s*"
)
_redirection = threading.Lock()


@dataclass
class Content:
    """A file's points, cells and point data. Each `take` removes what it returns."""

    path: str
    points: NDArray[Any]
    cells: list[Any] = field(default_factory=list)
    data: dict[str, NDArray[Any]] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    is_ours: bool = False

    def keep_only(self, fields: Iterable[str] | None) -> None:
        if fields is None:
            return
        if isinstance(fields, str) or not isinstance(fields, Iterable):
            raise ArgumentError(f"fields is {fields!r} but must be a list of names")
        wanted = list(fields)
        for name in wanted:
            if not isinstance(name, str) or name not in self.data:
                raise ArgumentError(
                    f'fields names {name!r}, but "{self.path}" has {list(self.data)}'
                )
        self.data = {name: self.data[name] for name in wanted}

    def _take(self, *names: str) -> list[NDArray[Any]]:
        """Return all of them or none. In our own files, "ID" is an attribute like any other."""
        spelled = {} if self.is_ours else {name.lower(): name for name in self.data}
        found = [name if name in self.data else spelled.get(name, name) for name in names]
        return [self.data.pop(name) for name in found] if set(found) <= set(self.data) else []

    def take_vectors(self, names: tuple[str, ...]) -> NDArray[Any] | None:
        """Find an array of vectors, or three arrays of their components."""
        spellings: list[tuple[str, ...]] = [names[:1], tuple(names[-1] + axis for axis in "xyz")]
        if not self.is_ours:
            spellings += [(name,) for name in names]
            spellings += [tuple(name + end for end in ends) for name in names for ends in _AXES]
        for spelling in spellings:
            before = dict(self.data)
            if arrays := self._take(*spelling):
                vectors = np.column_stack(arrays)
                if vectors.shape[1] in (2, 3):
                    return vectors
                self.data = before  # Such as a speed, or the texture coordinate v.
        return None

    def take_ids(self) -> NDArray[np.uint64] | None:
        for name in ID[:1] if self.is_ours else ID:
            if halves := self._take(name, "id_high") or self._take(name):
                low, *high = (_native.integers("id", _whole(half), np.uint64) for half in halves)
                return low | high[0] << np.uint64(32) if high else low
        return None

    def attach_rest(self, owner: Attributed) -> None:
        for name, values in list(self.data.items()):
            try:
                owner.set_attribute(name, values)
            except Error as error:
                raise error_for(
                    error.status, f'"{name}" cannot be an attribute: {error}'
                ) from error

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Report values that the library refuses as the file's fault."""
        way_out = "; `fields` can leave point data out" if self.data else ""
        try:
            yield
        except Error as error:
            if error.status == "memory":
                raise
            raise error_for("format", f'"{self.path}": {error}{way_out}') from error


def _whole(values: NDArray[Any]) -> NDArray[Any]:
    """Blender and ParaView's calculator keep ids as floats."""
    if values.dtype.kind == "f" and (np.abs(values) < 2.0**63).all() and not (values % 1).any():
        return values.astype(np.int64)
    return values


def is_obj(path: FilePath) -> bool:
    return _native.path(path).lower().endswith(b".obj")


def _unreadable(path: str, cause: object, status: str = "format") -> Error:
    return error_for(status, f'cannot read "{path}": {cause}')


def _read_with_meshio(path: str) -> Any:
    try:
        import meshio
    except ImportError as error:
        raise _unreadable(path, f"{error}; run `pip install meshio`", "unsupported") from error

    # It prints why a reader failed, and then exits. The streams belong to all threads.
    reasons, remarks = io.StringIO(), io.StringIO()
    with _redirection, contextlib.redirect_stdout(reasons), contextlib.redirect_stderr(remarks):
        try:
            with np.errstate(over="ignore"):  # Its test for binary STL overflows on text.
                mesh = meshio.read(path)
        except SystemExit:
            cause = " ".join(reasons.getvalue().split()) or "it is broken, or in another format"
            raise _unreadable(path, f"meshio: {cause}") from None
        except Exception as error:
            statuses = {ImportError: "unsupported", MemoryError: "memory"}
            status = next((s for kind, s in statuses.items() if isinstance(error, kind)), "format")
            raise _unreadable(path, f"meshio: {type(error).__name__}: {error}", status) from error
    if remark := " ".join(remarks.getvalue().split()):
        warnings.warn(f'meshio, reading "{path}": {remark}', stacklevel=4)
    return mesh


def _ply_header(path: str, file: BinaryIO) -> list[bytes]:
    """meshio would wait for ever for the end of a header that has none."""
    lines: list[bytes] = []
    for line in file:
        if line.strip() == b"end_header":
            return lines
        lines.append(line)
    raise _unreadable(path, "it has no end_header, so it is cut short or is not PLY")


def _check_ply(content: Content, header: list[bytes]) -> None:
    """meshio does not notice a file that ends between two rows, and gives uchar a sign."""
    found = {b"vertex": len(content.points), b"face": sum(len(block) for block in content.cells)}
    for line in header:
        match line.split():
            case [b"element", kind, count] if count.isdigit() and found.get(kind) != int(count):
                cause = f"it is cut short: {found.get(kind)} of {int(count)} {kind.decode()} rows"
                raise _unreadable(content.path, cause)
            case [b"property", b"uchar", name] if name.decode() in content.data:
                content.data[name.decode()] = content.data[name.decode()].astype(np.uint8)


def _check_vtk(content: Content) -> None:
    """meshio does not notice a file that ends among its cell types."""
    found = sum(len(block) for block in content.cells)
    declared = re.search(rb"\nCELL_TYPES (\d+)", Path(content.path).read_bytes())
    if declared and found < int(declared[1]):
        raise _unreadable(content.path, f"it is cut short: {found} of {int(declared[1])} cells")


def _tidy(data: dict[str, NDArray[Any]], is_ours: bool) -> dict[str, NDArray[Any]]:
    """Give each array one or two axes and its real name, and join "uv[0]" and "uv[1]"."""
    parts: dict[str, list[NDArray[Any]]] = {}
    for name, values in data.items():
        whole = re.sub(r"\[\d\]$", "", name) if is_ours else name
        columns = values.reshape(len(values), int(np.prod(values.shape[1:])))
        parts.setdefault(unquote(whole), []).append(columns)
    joined = {name: np.hstack(columns) for name, columns in parts.items()}
    return {
        name: values[:, 0] if values.shape[1] == 1 else values for name, values in joined.items()
    }


def load(file_path: FilePath) -> Content:
    path = os.fsdecode(_native.path(file_path))
    suffix = Path(path).suffix.lower()
    try:
        with open(path, "rb") as file:
            header = (
                _ply_header(path, file) if suffix == ".ply" else file.read(256).splitlines()[:2]
            )
    except OSError as error:
        raise _unreadable(path, error.strerror, "io") from error

    mesh = _read_with_meshio(path)
    # Gmsh's reader keeps its own tags among the point data.
    data = {name: values for name, values in mesh.point_data.items() if name != "gmsh:dim_tags"}
    content = Content(path, mesh.points, mesh.cells, data)
    if suffix == ".ply":
        _check_ply(content, header)
    elif suffix == ".vtk":
        _check_vtk(content)
    if title := next(filter(None, map(_TITLE.fullmatch, header)), None):
        content.is_ours = True
        if title[1]:
            try:
                spacing, density, dimensions = float(title[1]), float(title[2]), int(title[3])
            except ValueError as error:
                raise _unreadable(path, f"its spacing or density is no number: {error}") from error
            content.settings = {"spacing": spacing, "density": density, "dimensions": dimensions}
    content.data = _tidy(content.data, content.is_ours)
    return content
