"""The exceptions. Each is an `Error`, and also the built-in one that Python code would expect."""


class Error(Exception):
    """A failed call. `status` is the C status in lower case, such as "argument" or "cancelled"."""

    __module__ = "fluidfx"  # As tracebacks name it.
    status = "argument"

    def __init__(self, message: str, status: str | None = None) -> None:
        super().__init__(message)
        self.status = status or self.status


class ArgumentError(Error, ValueError):
    """A wrong value or a closed handle, with the status "argument", "capacity" or "limit"."""

    __module__ = "fluidfx"


class FormatError(Error, ValueError):
    """A file or a checkpoint whose content is broken, with the status "format"."""

    __module__ = "fluidfx"
    status = "format"


class FileError(Error, OSError):
    """A file that cannot be read or written, with the status "io". The message gives the cause."""

    __module__ = "fluidfx"
    status = "io"


class OutOfMemoryError(Error, MemoryError):
    """More memory than the machine or the `memory_limit` allows, with the status "memory"."""

    __module__ = "fluidfx"
    status = "memory"


# In the order of ffx_status.
_CLASSES: dict[str, type[Error]] = {
    "ok": Error,
    "argument": ArgumentError,
    "memory": OutOfMemoryError,
    "capacity": ArgumentError,
    "limit": ArgumentError,
    "cancelled": Error,
    "unstable": Error,
    "io": FileError,
    "format": FormatError,
    "unsupported": Error,
    "device": Error,
}
STATUSES = tuple(_CLASSES)


def error_for(status: str, message: str) -> Error:
    """Return an exception of the class that `status` has."""
    return _CLASSES[status](message, status)
