"""Liquid and cloth effects. The classes mirror the handles of libfluidfx.h one for one."""

from . import _native
from ._native import Error
from .context import Context

__version__: str = _native.query("ffx_version", _native.TEXT)().decode()

__all__ = ["Context", "Error"]
