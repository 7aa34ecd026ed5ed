"""What particle sets and cloths share."""

from numpy.typing import ArrayLike

from . import _native
from ._handle import Configured
from ._native import POINTER, SIZE, Floats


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
