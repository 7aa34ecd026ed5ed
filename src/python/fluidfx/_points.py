"""Bases for the handles that are made of points: particle sets, cloths and meshes."""

import ctypes

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._errors import ArgumentError
from ._handle import Configured, Handle
from ._native import POINTER, SIZE, TEXT, Floats


class Points(Configured):
    """Moving points, whose state is read as read-only copies and written by assignment."""

    def __len__(self) -> int:
        raise NotImplementedError

    def _get_vectors(self, name: str) -> Floats:
        get = _native.fallible(f"{self._prefix}_get_{name}", POINTER, POINTER, SIZE)
        return _native.copy_out(get, self, (len(self), 3))

    def _set_vectors(self, name: str, values: ArrayLike) -> None:
        array = _native.vectors(name, values)
        put = _native.fallible(f"{self._prefix}_set_{name}", POINTER, POINTER, SIZE)
        put(self, array.ctypes, len(array))

    @property
    def positions(self) -> Floats:
        """A read-only (n, 3) copy, in metres. Assign to write."""
        return self._get_vectors("positions")

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._set_vectors("positions", values)

    @property
    def velocities(self) -> Floats:
        """A read-only (n, 3) copy, in m/s. Assign to write."""
        return self._get_vectors("velocities")

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._set_vectors("velocities", values)


class Attributed(Handle):
    """Points that carry named values."""

    def _point_count(self) -> int:
        raise NotImplementedError

    @property
    def attribute_names(self) -> tuple[str, ...]:
        """Those that `attribute` can read."""
        name_of = _native.query(f"{self._prefix}_attribute_name", TEXT, POINTER, SIZE)
        return _native.names(lambda index: name_of(self, index))

    def attribute(self, name: str) -> Floats:
        """Return a read-only copy, with the shape (n,) or (n, components)."""
        measure = _native.fallible(
            f"{self._prefix}_get_attribute_components", POINTER, TEXT, POINTER
        )
        get = _native.fallible(f"{self._prefix}_get_attribute", POINTER, TEXT, POINTER, SIZE)
        encoded, components, count = (
            _native.text("name", name),
            ctypes.c_int32(),
            self._point_count(),
        )
        measure(self, encoded, ctypes.byref(components))
        values = np.empty(count if components.value == 1 else (count, components.value), np.float32)
        get(self, encoded, values.ctypes, values.size)
        values.flags.writeable = False
        return values

    def set_attribute(self, name: str, values: ArrayLike) -> None:
        """Attach values of the shape (n,) or (n, components), which then follow the points."""
        array = _native.floats("values", values)
        if array.ndim not in (1, 2):
            raise ArgumentError(
                f"values has the shape {array.shape} but must be (n,) or (n, components)"
            )
        components = array.shape[1] if array.ndim == 2 else 1
        put = _native.fallible(
            f"{self._prefix}_set_attribute", POINTER, TEXT, ctypes.c_int32, POINTER, SIZE
        )
        put(self, _native.text("name", name), components, array.ctypes, array.size)

    def remove_attribute(self, name: str) -> None:
        """Drop an attribute."""
        _native.fallible(f"{self._prefix}_remove_attribute", POINTER, TEXT)(
            self, _native.text("name", name)
        )
