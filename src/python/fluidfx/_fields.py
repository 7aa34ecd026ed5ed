"""Fields of the sized C structs. A class lists them once, in C order, and its struct follows."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from . import _native
from ._native import POINTER, SIZE, TEXT, Bounds, Error, Struct, Vector

T = TypeVar("T")


@dataclass(frozen=True)
class Kind(Generic[T]):
    """A C type with its conversions."""

    c_type: Any
    to_c: Callable[[str, Any], Any]
    from_c: Callable[[Any], T]


def _integer_kind(c_type: Any) -> Kind[int]:
    return Kind(c_type, lambda name, value: _native.integer(name, value, c_type), int)


def _flag(name: str, value: Any) -> int:
    if value not in (False, True):
        raise Error(f"{name} is {value!r} but must be True or False")
    return int(value)


def choice(*options: str) -> Kind[str]:
    """An enum, with its values' names from 0 up."""

    def to_c(name: str, value: Any) -> int:
        if value not in options:
            raise Error(f"{name} is {value!r} but must be one of {', '.join(map(repr, options))}")
        return options.index(value)

    return Kind(ctypes.c_int32, to_c, lambda index: options[int(index)])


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
    """One field, as an attribute. Its owner provides `_struct()` and `configure()`."""

    def __init__(self, kind: Kind[T]) -> None:
        self.kind = kind

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type) -> T:
        if instance is None:
            raise AttributeError(self.name)
        return self.kind.from_c(getattr(instance._struct(), self.name))

    def __set__(self, instance: Any, value: Any) -> None:
        instance.configure(**{self.name: value})


def fields_of(owner: type) -> dict[str, Field[Any]]:
    members = (item for base in reversed(owner.__mro__) for item in vars(base).items())
    return {name: value for name, value in members if isinstance(value, Field)}


def sized_struct(c_name: str, fields: dict[str, Field[Any]]) -> type[Struct]:
    layout = [("size", ctypes.c_uint32), *((name, f.kind.c_type) for name, f in fields.items())]
    return type(c_name, (Struct,), {"c_name": c_name, "_fields_": layout})


def assign(struct: Struct, fields: dict[str, Field[Any]], values: dict[str, Any]) -> None:
    for name, value in values.items():
        if name not in fields:
            raise Error(f"there is no setting {name!r}; the settings are {', '.join(fields)}")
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
        self._values = self._layout()
        type(self)._get(handle, ctypes.byref(self._values), ctypes.sizeof(self._values))

    def _struct(self) -> Struct:
        return self._values

    def configure(self, **settings: Any) -> None:
        raise AttributeError("stats are read-only")

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in fields_of(type(self)))
        return f"{type(self).__name__}({values})"


class StepStats(Stats):
    """Stats of a step. `stage_times` gives the wall-clock seconds of each stage, by name."""

    def __init__(self, handle: Any) -> None:
        super().__init__(handle)
        get_time = _native.fallible(f"{self._prefix}_get_stage_time", POINTER, TEXT, POINTER)
        self.stage_times: dict[str, float] = {}
        for name in _native.names(_native.query(f"{self._prefix}_stage_name", TEXT, SIZE)):
            seconds = ctypes.c_double()
            get_time(handle, name.encode(), ctypes.byref(seconds))
            self.stage_times[name] = seconds.value
