"""Devices, threads, memory and progress."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass

from . import _native
from ._fields import INT32, INT64, UINT64, Field, Stats, choice
from ._handle import Handle, interruption
from ._native import POINTER, SIZE, Error, Struct

_DEVICE = choice("cpu", "opencl")
_SIMD = choice("auto", "baseline", "avx2", "neon")
_Progress = ctypes.CFUNCTYPE(ctypes.c_int32, POINTER, ctypes.c_double)

_defaults = _native.fallible("ffx_context_defaults", POINTER, SIZE)
_create = _native.fallible("ffx_context_create", POINTER, POINTER)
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
        ("progress", _Progress),
        ("progress_user", POINTER),
        ("device_index", ctypes.c_int64),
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

    threads = Field(INT32)
    device = Field(_DEVICE)
    simd = Field(_SIMD)
    memory_used = Field(UINT64)
    memory_peak = Field(UINT64)
    allocations = Field(UINT64)
    device_index = Field(INT64)
    launches = Field(UINT64)
    device_reads = Field(UINT64)
    bytes_from_device = Field(UINT64)
    bytes_to_device = Field(UINT64)


class Context(Handle, prefix="ffx_context"):
    """The resources that a group of handles shares.

    `threads=0` chooses by the machine, and `memory_limit=0` means none. `progress` is told the
    fraction of a step that is done, and cancels the step by returning True or by raising.

    With `device="opencl"`, SPH, cloth and their coupling run on the one of `devices()` that has
    `device_index`. The default prefers a GPU.
    """

    def __init__(
        self,
        *,
        threads: int = 0,
        device: str = "cpu",
        device_index: int = -1,
        simd: str = "auto",
        memory_limit: int = 0,
        progress: Callable[[float], bool | None] | None = None,
    ) -> None:
        config = _Config()
        _defaults(ctypes.byref(config), ctypes.sizeof(config))
        config.threads = INT32.to_c("threads", threads)
        config.device = _DEVICE.to_c("device", device)
        config.device_index = INT64.to_c("device_index", device_index)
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
