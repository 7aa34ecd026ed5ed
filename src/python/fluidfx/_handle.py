"""What the classes that wrap a C handle share."""

import ctypes
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar

from . import _fields, _native
from ._native import POINTER, SIZE, Error, Struct

if TYPE_CHECKING:
    from .context import Context

H = TypeVar("H", bound="Handle")

# `error` is what a progress callback raised in this thread's running step.
interruption = threading.local()


class Handle:
    """Owns a C handle, and stands for it in calls. Declare one with `prefix="ffx_x"`."""

    _prefix: ClassVar[str]
    _destroy: ClassVar[Callable[..., None]]
    _as_parameter_: ctypes.c_void_p | None = None
    _context: "Context | None" = None

    def __init_subclass__(cls, prefix: str = "") -> None:
        if prefix:
            cls._prefix = prefix
            cls._destroy = _native.query(f"{prefix}_destroy", None, POINTER)

    def _create(self, context: "Context | None", create: Callable[..., None], *given: Any) -> None:
        """Own the handle that `create(*given, &handle)` makes."""
        if context is not None and getattr(context, "_prefix", None) != "ffx_context":
            raise Error(f"context is {context!r} but must be a Context or None")
        made = ctypes.c_void_p()
        create(*given, ctypes.byref(made))
        self._as_parameter_ = made
        self._context = context

    @classmethod
    def _made_by(
        cls: type[H], context: "Context | None", create: Callable[..., None], *given: Any
    ) -> H:
        """Like `_create`, for other constructors and for snapshots."""
        self = cls.__new__(cls)
        self._create(context, create, *given)
        return self

    @classmethod
    def _checked(cls: type[H], name: str, value: H) -> H:
        """Every handle argument passes through this, because C cannot tell handles apart."""
        if not isinstance(value, cls):
            raise Error(f"{name} is {value!r} but must be a {cls.__name__}")
        return value

    def _step(self, step: Callable[..., None], *given: Any) -> None:
        """Call `step(self, *given)`, and pass on what the progress callback raised, if anything."""
        try:
            step(self, *given)
        except Error:
            if (raised := vars(interruption).pop("error", None)) is not None:
                raise raised from None
            raise

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and not any(name in vars(c) for c in type(self).__mro__):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        super().__setattr__(name, value)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")

    def __del__(self) -> None:
        if self._as_parameter_:
            type(self)._destroy(self._as_parameter_)


class Configured(Handle):
    """A handle made from a config. Its Fields, in C order, are its keywords and attributes."""

    _layout: ClassVar[type[Struct]]
    _settings: ClassVar[dict[str, _fields.Field[Any]]]

    def __init_subclass__(cls, prefix: str = "") -> None:
        super().__init_subclass__(prefix)
        if prefix:
            cls._settings = _fields.fields_of(cls)
            cls._layout = _fields.sized_struct(f"{prefix}_config", cls._settings)

    def __init__(self, *, context: "Context | None" = None, **settings: Any) -> None:
        create = _native.fallible(f"{self._prefix}_create", POINTER, POINTER, POINTER)
        self._create(context, create, context, ctypes.byref(self._config(settings)))

    @classmethod
    def _config(cls, settings: dict[str, Any]) -> Struct:
        """Return the defaults with `settings` applied."""
        config = cls._layout()
        defaults = _native.fallible(f"{cls._prefix}_defaults", POINTER, SIZE)
        defaults(ctypes.byref(config), ctypes.sizeof(config))
        _fields.assign(config, cls._settings, settings)
        return config

    def _struct(self) -> Struct:
        config = self._layout()
        get_config = _native.fallible(f"{self._prefix}_get_config", POINTER, POINTER, SIZE)
        get_config(self, ctypes.byref(config), ctypes.sizeof(config))
        return config

    def configure(self, **settings: Any) -> None:
        """Change several settings at once: all of them, or on an error none."""
        config = self._struct()
        _fields.assign(config, self._settings, settings)
        _native.fallible(f"{self._prefix}_set_config", POINTER, POINTER)(self, ctypes.byref(config))
