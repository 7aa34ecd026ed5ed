"""The shared library, its functions, and the value types that cross into it."""

import contextlib
import ctypes
import operator
import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import STATUSES, ArgumentError, error_for

Vector = tuple[float, float, float]
Bounds = tuple[Vector, Vector]
Floats = NDArray[np.float32]
FilePath = str | os.PathLike[str]

POINTER = ctypes.c_void_p  # A handle, an array, or byref() of anything.
SIZE = ctypes.c_size_t
TEXT = ctypes.c_char_p


def _load() -> ctypes.CDLL:
    """A wheel has the library inside. In a checkout it is where make put it."""
    package = Path(__file__).resolve().parent
    in_checkout = (package.parent / "hatch_build.py").exists()
    folder = package.parents[2] / "lib" if in_checkout else package
    try:
        return ctypes.CDLL(str(folder / "libfluidfx.so"))
    except OSError as error:
        way_out = (
            "run `make` in the checkout"
            if in_checkout
            else "install the OpenMP runtime, such as libgomp1, or build fluidfx on this machine"
        )
        raise ImportError(f"{error}; {way_out}") from error


_library = _load()


class Owner:
    """What a bound function takes for a C handle."""

    def _borrow(self) -> object:
        """Return the handle's pointer, which keeps it alive for as long as it is held."""
        raise NotImplementedError

    def _is_used_by(self, arguments: tuple[Any, ...]) -> bool:
        """Whether a running call with these arguments may be using the handle."""
        raise NotImplementedError


class _Interrupted(threading.local):
    """The arguments of each call on this thread that may run Python code before it returns."""

    calls: tuple[tuple[Any, ...], ...] = ()


INTERRUPTED = _Interrupted()


def refuse_handles_in_use(arguments: tuple[Any, ...]) -> None:
    """Keep progress functions and signal handlers from the handles of the call they interrupt."""
    for call in INTERRUPTED.calls:
        for value in arguments:
            if isinstance(value, Owner) and value._is_used_by(call):
                raise ArgumentError(
                    f"a progress function or signal handler cannot use this {type(value).__name__} "
                    "during the call that it interrupts; end that call first, by raising"
                )


def _to_c(value: Any) -> Any:
    if isinstance(value, Owner):
        return value._borrow()
    # NumPy's pointers are Python properties. Read by ctypes, they would turn Ctrl-C into its error.
    return getattr(value, "_as_parameter_", value)


def bind(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Return a C function as ctypes has it, which takes no Owner."""
    function = _library[name]
    function.restype = result
    function.argtypes = parameters
    return function


@cache
def query(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Bind a C function that cannot fail."""
    function = bind(name, result, *parameters)

    def call(*arguments: Any, checked: bool = False) -> Any:
        if not checked:
            refuse_handles_in_use(arguments)
        # No variable holds the borrowed pointers, or a traceback would keep closed handles alive.
        return function(*map(_to_c, arguments))

    return call


@cache
def fallible(name: str, *parameters: Any) -> Callable[..., None]:
    """Bind a C function that returns a status, so that it raises Error instead."""
    function = query(name, ctypes.c_int, *parameters)

    def call(*arguments: Any, checked: bool = False) -> None:
        if status := function(*arguments, checked=checked):
            raise error_for(STATUSES[status], _last_error().decode(errors="replace"))

    return call


_last_error = query("ffx_last_error", TEXT)


def names(function: Callable[[int], bytes | None]) -> tuple[str, ...]:
    """Collect the strings of a C function that takes an index and ends with NULL."""
    found: list[str] = []
    while (name := function(len(found))) is not None:
        found.append(name.decode(errors="replace"))
    return tuple(found)


class Struct(ctypes.Structure):
    """A mirror of the C struct `c_name`. The tests hold every subclass against the compiler."""

    c_name: ClassVar[str]


class Vec3(Struct):
    c_name = "ffx_vec3"
    _fields_ = tuple((axis, ctypes.c_float) for axis in "xyz")

    def unpack(self) -> Vector:
        return (self.x, self.y, self.z)


class Quat(Struct):
    c_name = "ffx_quat"
    _fields_ = tuple((axis, ctypes.c_float) for axis in "xyzw")


class Box(Struct):
    c_name = "ffx_box"
    _fields_ = (("lower", Vec3), ("upper", Vec3))

    def unpack(self) -> Bounds:
        return (self.lower.unpack(), self.upper.unpack())


def floats(name: str, values: ArrayLike) -> Floats:
    """Return `values` as a contiguous float32 array."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":  # NumPy would parse text, and drop imaginary parts.
            raise TypeError(f"it holds {array.dtype}")
        with np.errstate(over="ignore"):  # The library reports the infinity.
            return array.astype(np.float32, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(f"{name} must hold numbers: {error}") from error


def _wrong_shape(name: str, array: NDArray[Any], wanted: str) -> ArgumentError:
    return ArgumentError(f"{name} has the shape {array.shape} but must be {wanted}")


def vectors(name: str, values: ArrayLike) -> Floats:
    """Return `values` with the shape (n, 3). Pairs get z = 0."""
    array = floats(name, values)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise _wrong_shape(name, array, "(n, 3), or (n, 2) for z = 0")
    return array if array.shape[1] == 3 else np.ascontiguousarray(np.pad(array, ((0, 0), (0, 1))))


def vec3(name: str, value: ArrayLike) -> Vec3:
    array = floats(name, value)
    if array.shape not in ((2,), (3,)):
        raise _wrong_shape(name, array, "(x, y, z), or (x, y) for z = 0")
    return Vec3(*array)


def quat(name: str, value: ArrayLike) -> Quat:
    array = floats(name, value)
    if array.shape != (4,):
        raise _wrong_shape(name, array, "a quaternion (x, y, z, w)")
    return Quat(*array)


def box(name: str, value: ArrayLike) -> Box:
    array = floats(name, value)
    if array.shape not in ((2, 2), (2, 3)):
        raise _wrong_shape(name, array, "two corners, (lower, upper)")
    return Box(Vec3(*array[0]), Vec3(*array[1]))


def number(name: str, value: Any) -> float:
    try:
        if isinstance(value, str | bytes | complex | np.complexfloating):
            raise TypeError("it is not real")
        return float(value)
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(f"{name} is {value!r} but must be a number") from error


def integer(name: str, value: Any, c_type: Any = SIZE) -> int:
    """Return `value` if `c_type` can hold it. ctypes itself would wrap it round in silence."""
    try:
        whole = operator.index(value)
    except TypeError as error:
        raise ArgumentError(f"{name} is {value!r} but must be an integer") from error
    if c_type(whole).value != whole:
        problem = "negative" if whole < 0 and c_type(-1).value > 0 else "so large"
        raise ArgumentError(f"{name} is {whole} but must not be {problem}")
    return whole


def integers(name: str, values: ArrayLike, dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    """Return indices or ids as a contiguous array of `dtype`, which must hold them exactly."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ArgumentError(f"{name} must hold integers: {error}") from error
    if array.size and array.dtype.kind not in "iu":
        raise ArgumentError(f"{name} holds {array.dtype} but must hold integers")
    if array.size and not 0 <= int(array.min()) <= int(array.max()) <= np.iinfo(dtype).max:
        raise ArgumentError(
            f"{name} runs from {array.min()} to {array.max()} "
            f"but must lie between 0 and {np.iinfo(dtype).max}"
        )
    return np.ascontiguousarray(array, dtype)


def text(name: str, value: str) -> bytes:
    if not isinstance(value, str) or "\0" in value:
        raise ArgumentError(f"{name} is {value!r} but must be a string without NUL")
    try:
        return value.encode()
    except UnicodeEncodeError as error:
        raise ArgumentError(f"{name} is {value!r} but must be valid Unicode") from error


def path(value: FilePath) -> bytes:
    with contextlib.suppress(TypeError, UnicodeEncodeError):
        if b"\0" not in (encoded := os.fsencode(value)):
            return encoded
    # The value is cut short, because it may be a file's content.
    raise ArgumentError(f"path is {value!r:.80} but must be a file's path")


def copy_out(
    getter: Callable[..., None], owner: Any, shape: tuple[int, ...], dtype: Any = np.float32
) -> NDArray[Any]:
    """Call `getter(owner, array, shape[0])` and return the array, read-only."""
    array = np.empty(shape, dtype)
    getter(owner, array.ctypes, shape[0])
    array.flags.writeable = False
    return array
