"""Threads, memory and progress."""

import ctypes
from collections.abc import Callable

from . import _native
from ._fields import INT32, UINT64, Field, Stats, choice
from ._handle import Handle, interruption
from ._native import POINTER, SIZE, Error, Struct

_DEVICE = choice("cpu")
_SIMD = choice("auto", "baseline", "avx2", "neon")
_Progress = ctypes.CFUNCTYPE(ctypes.c_int32, POINTER, ctypes.c_double)

_defaults = _native.fallible("ffx_context_defaults", POINTER, SIZE)
_create = _native.fallible("ffx_context_create", POINTER, POINTER)


class _Config(Struct):
    c_name = "ffx_context_config"
    _fields_ = (
        ("size", ctypes.c_uint32),
        ("threads", ctypes.c_int32),
        ("device", ctypes.c_int32),
        ("simd", ctypes.c_int32),
        ("memory_limit", ctypes.c_uint64),
        ("allocate", POINTER),
        ("deallocate", POINTER),
        ("allocator_user", POINTER),
        ("progress", _Progress),
        ("progress_user", POINTER),
    )


class ContextStats(Stats, prefix="ffx_context"):
    """What a context is using. Memory is in bytes."""

    threads = Field(INT32)
    device = Field(_DEVICE)
    simd = Field(_SIMD)
    memory_used = Field(UINT64)
    memory_peak = Field(UINT64)
    allocations = Field(UINT64)


class Context(Handle, prefix="ffx_context"):
    """The resources that a group of handles shares.

    `threads=0` chooses by the machine, and `memory_limit=0` means none. `progress` is told the
    fraction of a step that is done, and cancels the step by returning True or by raising.
    """

    def __init__(
        self,
        *,
        threads: int = 0,
        device: str = "cpu",
        simd: str = "auto",
        memory_limit: int = 0,
        progress: Callable[[float], bool | None] | None = None,
    ) -> None:
        config = _Config()
        _defaults(ctypes.byref(config), ctypes.sizeof(config))
        config.threads = INT32.to_c("threads", threads)
        config.device = _DEVICE.to_c("device", device)
        config.simd = _SIMD.to_c("simd", simd)
        config.memory_limit = UINT64.to_c("memory_limit", memory_limit)
        if progress is not None:
            if not callable(progress):
                raise Error(f"progress is {progress!r} but must be a function or None")

            def report(_user: int | None, fraction: float) -> int:
                try:
                    return bool(progress(fraction))
                except BaseException as error:  # It cannot unwind through C.
                    interruption.error = error
                    return True

            config.progress = _Progress(report)
        self._config = config  # Keeps the callback alive.
        self._create(None, _create, ctypes.byref(config))

    @property
    def stats(self) -> ContextStats:
        return ContextStats(self)
