"""Fields of the sized C structs. A class lists them once, in C order, and its struct follows."""

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NoReturn, TypeVar, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._errors import ArgumentError
from ._native import POINTER, SIZE, TEXT, Bounds, Struct, Vector

T = TypeVar("T")
Given = TypeVar("Given")
F = TypeVar("F", bound="Field[Any]")


@dataclass(frozen=True)
class Kind(Generic[T]):
    """A C type with its conversions."""

    c_type: Any
    to_c: Callable[[str, Any], Any]
    from_c: Callable[[Any], T]


def _integer_kind(c_type: Any) -> Kind[int]:
    return Kind(c_type, lambda name, value: _native.integer(name, value, c_type), int)


def _flag(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (False, True):
        raise ArgumentError(f"{name} is {value!r} but must be True or False")
    return int(value)


def choice(names: Any) -> Kind[Any]:
    """An enum, from a Literal of its values' names from 0 up."""
    options = get_args(names)

    def to_c(name: str, value: Any) -> int:
        if not isinstance(value, str) or value not in options:
            raise ArgumentError(
                f"{name} is {value!r} but must be one of {', '.join(map(repr, options))}"
            )
        return options.index(value)

    return Kind(ctypes.c_int32, to_c, lambda index: options[int(index)])


def as_written(value: Any) -> Any:
    """Give 32-bit floats their shortest decimals, so that 0.02 reads back as 0.02."""
    return (
        tuple(map(as_written, value)) if isinstance(value, tuple) else float(str(np.float32(value)))
    )


FLOAT: Kind[float] = Kind(ctypes.c_float, _native.number, float)
DOUBLE: Kind[float] = Kind(ctypes.c_double, _native.number, float)
INT32 = _integer_kind(ctypes.c_int32)
INT64 = _integer_kind(ctypes.c_int64)
UINT32 = _integer_kind(ctypes.c_uint32)
UINT64 = _integer_kind(ctypes.c_uint64)
FLAG: Kind[bool] = Kind(ctypes.c_int32, _flag, bool)
VEC3: Kind[Vector] = Kind(_native.Vec3, _native.vec3, _native.Vec3.unpack)
BOX: Kind[Bounds] = Kind(_native.Box, _native.box, _native.Box.unpack)


class Field(Generic[T]):
    """One field, as an attribute with a docstring. Its owner provides `_struct()`."""

    def __init__(self, kind: Kind[T], doc: str = "") -> None:
        self.kind = kind
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def read(self, struct: Struct) -> T:
        return self.kind.from_c(getattr(struct, self.name))

    @overload
    def __get__(self: F, instance: None, owner: type) -> F: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        return self if instance is None else self.read(instance._struct())


class Setting(Field[T], Generic[T, Given]):
    """A field of a config. It reads as T, and takes Given through its owner's `configure()`.

    Declare one as `name: Float = Float(doc)`: type checkers need the annotation.
    """

    is_required = False

    def __init__(self, doc: str) -> None:
        super().__init__(self.kind, doc)

    def read(self, struct: Struct) -> T:
        value = super().read(struct)
        has_floats = self.kind.c_type in (ctypes.c_float, _native.Vec3, _native.Box)
        return as_written(value) if has_floats and value is not None else value

    def __set__(self, instance: Any, value: Given) -> None:
        instance.configure(**{self.name: value})


def required(setting: Setting[Any, Any]) -> Any:
    """Mark a setting that has no default."""
    setting.is_required = True
    return setting


class Float(Setting[float, float]):
    kind = FLOAT


class Double(Setting[float, float]):
    kind = DOUBLE


class Int(Setting[int, int]):
    kind = INT32


class Flag(Setting[bool, bool]):
    kind = FLAG


class Triple(Setting[Vector, ArrayLike]):
    kind = VEC3


class Corners(Setting[Bounds, ArrayLike]):
    kind = BOX


class OptionalCorners(Setting[Bounds | None, ArrayLike | None]):
    """None stands for the box that is all 0."""

    kind = Kind(
        _native.Box,
        lambda name, value: _native.Box() if value is None else _native.box(name, value),
        lambda box: box.unpack() if np.any(box.unpack()) else None,
    )


class Choice(Setting[T, T]):
    def __init__(self, names: Any, doc: str) -> None:
        self.kind = choice(names)
        super().__init__(doc)


def fields_of(owner: type) -> dict[str, Field[Any]]:
    members = (item for base in reversed(owner.__mro__) for item in vars(base).items())
    return {name: value for name, value in members if isinstance(value, Field)}


def sized_struct(c_name: str, fields: Mapping[str, Field[Any]]) -> type[Struct]:
    layout = [("size", ctypes.c_uint32), *((name, f.kind.c_type) for name, f in fields.items())]
    return type(c_name, (Struct,), {"c_name": c_name, "_fields_": layout})


def assign(struct: Struct, fields: Mapping[str, Field[Any]], values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if name not in fields:
            raise ArgumentError(
                f"there is no setting {name!r}; the settings are {', '.join(fields)}"
            )
        setattr(struct, name, fields[name].kind.to_c(name, value))


class Stats:
    """A read-only snapshot. Declare one as `class XStats(Stats, prefix="ffx_x")`."""

    _prefix: ClassVar[str]
    _layout: ClassVar[type[Struct]]
    _get: ClassVar[Callable[..., None]]

    def __init_subclass__(cls, prefix: str = "") -> None:
        if prefix:
            cls._prefix = prefix
            cls._layout = sized_struct(f"{prefix}_stats", fields_of(cls))
            cls._get = _native.fallible(f"{prefix}_get_stats", POINTER, POINTER, SIZE)

    def __init__(self, handle: Any) -> None:
        struct = self._layout()
        type(self)._get(handle, ctypes.byref(struct), ctypes.sizeof(struct))
        vars(self).update({name: f.read(struct) for name, f in fields_of(type(self)).items()})

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("stats are read-only")

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in fields_of(type(self)))
        return f"{type(self).__name__}({values})"


class StepStats(Stats):
    """Stats of a step. `stage_times` gives the wall-clock seconds of each stage, by name."""

    stage_times: dict[str, float]

    def __init__(self, handle: Any) -> None:
        super().__init__(handle)
        get_time = _native.fallible(f"{self._prefix}_get_stage_time", POINTER, TEXT, POINTER)
        vars(self)["stage_times"] = {}
        for name in _native.names(_native.query(f"{self._prefix}_stage_name", TEXT, SIZE)):
            seconds = ctypes.c_double()
            get_time(handle, name.encode(), ctypes.byref(seconds))
            self.stage_times[name] = seconds.value
