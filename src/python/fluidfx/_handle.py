"""What the classes that wrap a C handle share."""

import ctypes
import functools
import operator
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar, cast

from . import _fields, _native
from ._errors import ArgumentError
from ._native import POINTER, SIZE, Struct

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform

    from .context import Context

    def argument(*, alias: str, kw_only: bool, default: Any = ...) -> Any:
        """Declares a constructor's argument that is no setting."""

else:

    def dataclass_transform(**_):
        return lambda cls: cls

    argument = None

H = TypeVar("H", bound="Handle")


def or_default(context: "Context | None") -> "Context":
    """Stand in for C's default context, which has no callback for Ctrl-C to act in."""
    from .context import Context  # It is a Handle.

    return Context() if context is None else Context._checked("context", context)


class _Pointer:
    """A C handle, destroyed with the last reference: its Handle's, or that of a running call."""

    def __init__(self, destroy: Callable[..., None]) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self.destroy = functools.partial(destroy, self._as_parameter_)

    # A destructor that ran Python code could run Ctrl-C's handler, whose exception would be lost.
    __del__ = property(operator.attrgetter("destroy"))


# With this, editors and type checkers take a class's annotated settings for its keywords.
@dataclass_transform(
    kw_only_default=True, eq_default=False, field_specifiers=(_fields.required, argument)
)
class Handle(_native.Owner):
    """Owns a C handle, and stands for it in calls. Declare one with `prefix="ffx_x"`."""

    _prefix: ClassVar[str]
    _destroy: ClassVar[Callable[..., None]]
    _is_part: ClassVar[bool] = False  # Other handles can hold it, and step it with themselves.
    _pointer: _Pointer | None = None  # None once it is closed.
    _context: "Context | None" = None

    def __init_subclass__(cls, prefix: str = "") -> None:
        if prefix:
            cls._prefix = prefix
            cls._destroy = _native.bind(f"{prefix}_destroy", None, POINTER)

    def _create(self, context: "Context | None", create: Callable[..., None], *given: Any) -> None:
        """Own the handle that `create(*given, &handle)` makes."""
        if context is not None and getattr(context, "_prefix", None) != "ffx_context":
            raise ArgumentError(f"context is {context!r} but must be a Context or None")
        self._context = None if context is None else context._share()
        # It is owned before it is made, in case Ctrl-C comes right after.
        self._pointer = _Pointer(type(self)._destroy)
        create(*given, ctypes.byref(self._pointer._as_parameter_))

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
            raise ArgumentError(f"{name} is {value!r} but must be a {cls.__name__}")
        return value

    def _step(self, step: Callable[..., None], *given: Any) -> None:
        """Call `step(self, *given)`, which reports its progress to this handle's context."""
        or_default(self._context)._run(step, self, *given)

    def _borrow(self) -> _Pointer:
        if (pointer := self._pointer) is None:
            raise ArgumentError(f"this {type(self).__name__} is closed; make a new one")
        return pointer

    def _is_used_by(self, arguments: tuple[Any, ...]) -> bool:
        # Only C knows which handles hold a part, so any call may be using one.
        return self._is_part or any(self is value for value in arguments)

    def close(self) -> None:
        """Free it now, without waiting for the last reference to go. Closing again does nothing.

        Handles that hold it, such as a solver its collider, and calls that are running go on using
        it, and its memory is freed after them. Any other use raises ArgumentError.
        """
        self._pointer = self._context = None

    @property
    def closed(self) -> bool:
        """Whether `close` was called, or its `with` block has ended."""
        return self._pointer is None

    def __enter__(self: H) -> H:
        self._borrow()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            if not hasattr(type(self), name):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            if type(getattr(type(self), name)) is _fields.Field:
                raise AttributeError(f"a {type(self).__name__}'s {name} is fixed; make a new one")
        super().__setattr__(name, value)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")

    def _describe(self) -> str:
        """The repr while it is open."""
        return f"<{type(self).__name__}>"

    def __repr__(self) -> str:
        return f"<closed {type(self).__name__}>" if self.closed else self._describe()


class Configured(Handle):
    """A handle made from a config. Its Settings, in C order, are its keywords and attributes."""

    _layout: ClassVar[type[Struct]]
    _settings: ClassVar[dict[str, _fields.Setting[Any, Any]]]
    __signature__: ClassVar[Signature | None]
    if TYPE_CHECKING:
        _context: "Context | None" = argument(alias="context", kw_only=True, default=None)

    def __init_subclass__(cls, prefix: str = "") -> None:
        super().__init_subclass__(prefix)
        if prefix:
            cls._settings = cast(Any, _fields.fields_of(cls))
            cls._layout = _fields.sized_struct(f"{prefix}_config", cls._settings)
        cls.__signature__ = cls._signature() if prefix else None

    @classmethod
    def _signature(cls) -> Signature:
        """For help() and notebooks: the constructor's, with each setting and its default."""
        _self, *others, context, _settings = signature(cls.__init__).parameters.values()
        defaults, settings = cls._defaults(), []
        for name, setting in cls._settings.items():
            default = Parameter.empty if setting.is_required else setting.read(defaults)
            settings.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default))
        return Signature([*others, *settings, context])

    def __init__(self, *, context: "Context | None" = None, **settings: Any) -> None:
        create = _native.fallible(f"{self._prefix}_create", POINTER, POINTER, POINTER)
        context = or_default(context)
        self._create(context, create, context, ctypes.byref(self._config(settings)))

    @classmethod
    def _defaults(cls) -> Struct:
        config = cls._layout()
        defaults = _native.fallible(f"{cls._prefix}_defaults", POINTER, SIZE)
        defaults(ctypes.byref(config), ctypes.sizeof(config))
        return config

    @classmethod
    def _config(cls, settings: dict[str, Any]) -> Struct:
        """Return the defaults with `settings` applied."""
        config = cls._defaults()
        _fields.assign(config, cls._settings, settings)
        for name, setting in cls._settings.items():
            if setting.is_required and name not in settings:
                raise ArgumentError(f"{cls.__name__} needs a {name}. {setting.__doc__}")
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

    def _contents(self) -> dict[str, int]:
        """What the repr counts."""
        return {}

    def _describe(self) -> str:
        now, defaults = self._struct(), self._defaults()
        values: dict[str, object] = {**self._contents()}
        for name, setting in self._settings.items():
            if setting.read(now) != setting.read(defaults):
                values[name] = setting.read(now)
        shown = ",".join(f" {name}={value!r}" for name, value in values.items())
        return f"<{type(self).__name__}{shown}>"
