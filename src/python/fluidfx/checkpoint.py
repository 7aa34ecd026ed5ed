"""Saves a shot, to a file or to memory, and restores it.

A shot is a dict of names and handles. It must hold every collider and cloth that they refer to.
"""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native
from ._errors import ArgumentError
from ._handle import Handle
from ._native import POINTER, SIZE, TEXT, FilePath
from .cloth import Cloth
from .coupling import Coupling
from .emitter import Emitter
from .flip import Flip
from .mesher import Mesher
from .particles import Particles
from .shape import Shape
from .sph import Sph
from .turbulence import Turbulence

Saved = Particles | Emitter | Shape | Flip | Sph | Cloth | Coupling | Turbulence | Mesher
Bytes = bytes | bytearray | memoryview

_create = _native.fallible("ffx_checkpoint_create", POINTER, POINTER)
_set_note = _native.fallible("ffx_checkpoint_set_note", POINTER, POINTER, SIZE)
_note_size = _native.query("ffx_checkpoint_note_size", SIZE, POINTER)
_get_note = _native.fallible("ffx_checkpoint_get_note", POINTER, POINTER, SIZE)
_save = _native.fallible("ffx_checkpoint_save", POINTER, TEXT)
_get_size = _native.fallible("ffx_checkpoint_get_size", POINTER, POINTER)
_save_bytes = _native.fallible("ffx_checkpoint_save_bytes", POINTER, POINTER, SIZE, POINTER)
_restore = _native.fallible("ffx_checkpoint_restore", POINTER, TEXT)
_restore_bytes = _native.fallible("ffx_checkpoint_restore_bytes", POINTER, POINTER, SIZE)


def _span(name: str, data: Bytes) -> tuple[Any, int]:
    """Return the address and the length of any bytes, without a copy."""
    try:
        array = np.frombuffer(data, np.uint8)
    except (TypeError, ValueError, BufferError) as error:
        raise ArgumentError(
            f"{name} is a {type(data).__name__} but must be contiguous bytes"
        ) from error
    return array.ctypes, array.size


class _Checkpoint(Handle, prefix="ffx_checkpoint"):
    def __init__(self, shot: Mapping[str, Handle], note: Bytes = b"", *, reads: bool) -> None:
        if not isinstance(shot, Mapping):
            raise ArgumentError(f"shot is {shot!r} but must be a dict of names and handles")
        for name, handle in shot.items():
            if not isinstance(handle, Saved):
                kinds = ", ".join(kind.__name__ for kind in Saved.__args__)
                raise ArgumentError(f"shot[{name!r}] is {handle!r} but must be one of {kinds}")
        # A save stays outside the shot's memory_limit, so that a run that reached it can be kept.
        contexts = (h._context for h in shot.values() if h._context is not None)
        context = next(contexts, None) if reads else None
        self._create(context, _create, context)
        for name, handle in shot.items():
            kind = handle._prefix.removeprefix("ffx_")
            add = _native.fallible(f"ffx_checkpoint_add_{kind}", POINTER, TEXT, POINTER)
            add(self, _native.text("name", name), handle)
        _set_note(self, *_span("note", note))

    def note(self) -> bytes:
        return _native.copy_out(_get_note, self, (_note_size(self),), np.uint8).tobytes()


def save(path: FilePath, shot: Mapping[str, Handle], note: Bytes = b"") -> None:
    """Write the shot and a note of your own. A failure or a crash leaves an earlier file whole."""
    _save(_Checkpoint(shot, note, reads=False), _native.path(path))


def restore(path: FilePath, shot: Mapping[str, Handle]) -> bytes:
    """Restore into the handles that were saved, or into like ones, and return the note.

    After an error nothing has changed.
    """
    checkpoint = _Checkpoint(shot, reads=True)
    _restore(checkpoint, _native.path(path))
    return checkpoint.note()


def save_bytes(shot: Mapping[str, Handle], note: Bytes = b"") -> bytes:
    """Return what `save` would write."""
    checkpoint = _Checkpoint(shot, note, reads=False)
    size = SIZE()
    _get_size(checkpoint, ctypes.byref(size))
    data = bytes(size.value)  # Nobody has seen it yet, so it can be filled in place.
    _save_bytes(checkpoint, data, size, None)
    return data


def restore_bytes(data: Bytes, shot: Mapping[str, Handle]) -> bytes:
    """Like `restore`, from the bytes of a save."""
    checkpoint = _Checkpoint(shot, reads=True)
    _restore_bytes(checkpoint, *_span("data", data))
    return checkpoint.note()
