"""Devices, threads, memory and progress."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from . import _native, _progress
from ._errors import ArgumentError
from ._fields import DOUBLE, INT32, INT64, UINT64, Field, Kind, Stats, choice
from ._handle import Handle
from ._native import POINTER, SIZE, Struct

_Processor = Literal["cpu", "opencl"]
_Simd = Literal["auto", "baseline", "avx2", "neon"]
_DEVICE: Kind[_Processor] = choice(_Processor)
_SIMD: Kind[_Simd] = choice(_Simd)
_SIGNAL_INTERVAL = 0.1  # Seconds. Each report waits for the interpreter lock, for up to 5 ms.

_defaults = _native.fallible("ffx_context_defaults", POINTER, SIZE)
_create = _native.fallible("ffx_context_create", POINTER, POINTER)
_get_config = _native.fallible("ffx_context_get_config", POINTER, POINTER, SIZE)
_device_count = _native.query("ffx_device_count", SIZE)
_device_get_info = _native.fallible("ffx_device_get_info", SIZE, POINTER, SIZE)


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
        ("progress", _progress.Callback),
        ("progress_user", POINTER),
        ("device_index", ctypes.c_int64),
        ("progress_interval", ctypes.c_double),
        ("enqueue_task", POINTER),
        ("finish_task", POINTER),
        ("task_user", POINTER),
    )


class _DeviceInfo(Struct):
    c_name = "ffx_device_info"
    _fields_ = (
        ("size", ctypes.c_uint32),
        ("is_gpu", ctypes.c_int32),
        ("shares_memory", ctypes.c_int32),
        ("compute_units", ctypes.c_int32),
        ("memory", ctypes.c_uint64),
        ("name", ctypes.c_char * 128),
        ("platform", ctypes.c_char * 128),
        ("driver", ctypes.c_char * 128),
    )


@dataclass(frozen=True)
class Device:
    """An OpenCL device. `index` is its `device_index`, and `memory` is in bytes."""

    index: int
    name: str
    platform: str
    driver: str
    is_gpu: bool
    shares_memory: bool
    compute_units: int
    memory: int


def _device(index: int) -> Device:
    info = _DeviceInfo()
    _device_get_info(index, ctypes.byref(info), ctypes.sizeof(info))
    return Device(
        index=index,
        name=info.name.decode(errors="replace"),
        platform=info.platform.decode(errors="replace"),
        driver=info.driver.decode(errors="replace"),
        is_gpu=bool(info.is_gpu),
        shares_memory=bool(info.shares_memory),
        compute_units=info.compute_units,
        memory=info.memory,
    )


def devices() -> list[Device]:
    """List the OpenCL devices. There are none without a loader or a driver."""
    return [_device(index) for index in range(_device_count())]


class ContextStats(Stats, prefix="ffx_context"):
    """What a context is using. Memory is in bytes."""

    threads = Field(INT32, "Threads that a step uses.")
    device = Field(_DEVICE, "Where the work runs.")
    simd = Field(_SIMD, 'The path in use; never "auto".')
    memory_used = Field(UINT64, "Bytes that its handles hold now.")
    memory_peak = Field(UINT64, "The most that they have held.")
    allocations = Field(UINT64, "Blocks allocated so far.")
    device_index = Field(INT64, "The OpenCL device in use, or -1.")
    launches = Field(UINT64, "Kernels run on it so far.")
    device_reads = Field(UINT64, "Times that the host has waited to read from it.")
    bytes_from_device = Field(UINT64, "In all those reads.")
    bytes_to_device = Field(UINT64, "Written to it so far.")


class Context(Handle, prefix="ffx_context"):
    """The resources that a group of handles shares.

    `threads=0` chooses by the machine, and so does `memory_limit=0`. `progress` is told the
    fraction of a long call that is done, and cancels the call by returning True or by raising.
    `progress_interval` is the least time in seconds between such reports, at which Ctrl-C acts
    too. The default is 0 with `progress`, and 0.1 without. Meanwhile, `progress` and signal
    handlers get an Error if they use one of the call's handles, or any Shape or Cloth.

    With `device="opencl"`, SPH, cloth and their coupling run on the one of `devices()` that has
    `device_index`. The default prefers a GPU.

    The settings are fixed. As attributes they give what is in use. Closing a context leaves the
    handles that were made with it working.
    """

    threads = Field(INT32, "The most that a call uses.")
    device = Field(_DEVICE, "Where the work runs.")
    device_index = Field(INT64, "The OpenCL device, or -1.")
    simd = Field(_SIMD, 'The instruction set of the hot loops; never "auto".')
    memory_limit = Field(UINT64, "Bytes that its handles may hold together; 0 is what is free.")
    progress_interval = Field(DOUBLE, "The least seconds between reports of progress.")

    def __init__(
        self,
        *,
        threads: int = 0,
        device: _Processor = "cpu",
        device_index: int = -1,
        simd: _Simd = "auto",
        memory_limit: int = 0,
        progress: Callable[[float], bool | None] | None = None,
        progress_interval: float | None = None,
    ) -> None:
        config = _Config()
        _defaults(ctypes.byref(config), ctypes.sizeof(config))
        config.threads = INT32.to_c("threads", threads)
        config.device = _DEVICE.to_c("device", device)
        config.device_index = INT64.to_c("device_index", device_index)
        config.simd = _SIMD.to_c("simd", simd)
        config.memory_limit = UINT64.to_c("memory_limit", memory_limit)
        if progress is not None and not callable(progress):
            raise ArgumentError(f"progress is {progress!r} but must be a function or None")
        if progress_interval is None:
            progress_interval = _SIGNAL_INTERVAL if progress is None else 0
        config.progress = _progress.CALLBACK
        config.progress_interval = DOUBLE.to_c("progress_interval", progress_interval)
        self._progress = progress
        self._create(None, _create, ctypes.byref(config))

    def _share(self) -> "Context":
        """Return another owner of the C context, for a handle to keep when this one is closed."""
        other = Context.__new__(Context)
        other._pointer, other._progress = self._borrow(), self._progress
        return other

    def _is_used_by(self, arguments: tuple[Any, ...]) -> bool:
        return False  # Any number of calls may share a context.

    def _run(self, call: Callable[..., None], *given: Any) -> None:
        """Every call that reports progress goes through this."""
        _progress.run(self._progress, call, *given)

    @property
    def stats(self) -> ContextStats:
        """What it is using now."""
        return ContextStats(self)

    def _struct(self) -> Struct:
        config = _Config()
        _get_config(self, ctypes.byref(config), ctypes.sizeof(config))
        return config

    def _describe(self) -> str:
        return f"<Context threads={self.threads}, device={self.device!r}, simd={self.simd!r}>"
