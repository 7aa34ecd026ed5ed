"""What particle sets and meshes share."""

import ctypes

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._handle import Handle
from ._native import POINTER, SIZE, TEXT, Error, Floats, fallible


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
        measure = fallible(f"{self._prefix}_get_attribute_components", POINTER, TEXT, POINTER)
        get = fallible(f"{self._prefix}_get_attribute", POINTER, TEXT, POINTER, SIZE)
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
            raise Error(f"values has the shape {array.shape} but must be (n,) or (n, components)")
        components = array.shape[1] if array.ndim == 2 else 1
        put = fallible(
            f"{self._prefix}_set_attribute", POINTER, TEXT, ctypes.c_int32, POINTER, SIZE
        )
        put(self, _native.text("name", name), components, array.ctypes, array.size)

    def remove_attribute(self, name: str) -> None:
        """Drop an attribute."""
        fallible(f"{self._prefix}_remove_attribute", POINTER, TEXT)(
            self, _native.text("name", name)
        )
