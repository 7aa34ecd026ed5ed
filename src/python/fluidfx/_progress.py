"""Lets a progress function, or a signal such as Ctrl-C, end a long call.

Python runs a signal's handler when its main thread next runs bytecode. In a long call that is the
library's next report of progress, so every context has a callback, with or without `progress`.
"""

import atexit
import contextlib
import ctypes
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ._errors import Error
from ._native import INTERRUPTED, refuse_handles_in_use

Progress = Callable[[float], bool | None]


@dataclass(eq=False)
class _Call:
    """A long call that is running."""

    progress: Progress | None
    thread: threading.Thread = field(default_factory=threading.current_thread)
    raised: BaseException | None = None  # It cannot unwind through C, so it waits here.


class _Innermost(threading.local):
    call: _Call | None = None


_innermost = _Innermost()
_running: set[_Call] = set()
_exiting = threading.Event()


def _report(_user: int | None, fraction: float) -> bool:
    """The library's progress callback. True cancels the call."""
    call = _innermost.call
    assert call is not None
    try:
        _stop_daemon_at_exit()
        return call.raised is not None or bool(call.progress and call.progress(fraction))
    except BaseException as error:
        call.raised = error
        return True


Callback = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_double)
CALLBACK = Callback(_report)


@contextlib.contextmanager
def _catching_signals(call: _Call) -> Iterator[None]:
    """Keep what a signal's handler raises on entry to `_report`, ahead of its `try`.

    ctypes gives such an exception to sys.unraisablehook, and the library an arbitrary answer. So
    either that report cancels the call, or the next one does.
    """
    outer_hook = sys.unraisablehook

    def hook(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_traceback and lost.exc_traceback.tb_frame.f_code is _report.__code__:
            call.raised = lost.exc_value
        else:
            outer_hook(lost)

    try:
        if call.thread is threading.main_thread():  # No other thread runs handlers.
            sys.unraisablehook = hook
        yield
    finally:
        if sys.unraisablehook is hook:
            sys.unraisablehook = outer_hook


@atexit.register
def _wait_for_daemon_calls() -> None:
    """A callback would crash once the interpreter is gone."""
    _exiting.set()
    while any(call.thread.is_alive() for call in _running.copy()):
        time.sleep(0.01)


def _stop_daemon_at_exit() -> None:
    if _exiting.is_set() and threading.current_thread().daemon:
        raise SystemExit


def run(progress: Progress | None, function: Callable[..., None], *arguments: Any) -> None:
    """Make a call that reports progress, and raise what interrupted it, if anything."""
    refuse_handles_in_use(arguments)
    call, outer_call, outer_calls = _Call(progress), _innermost.call, INTERRUPTED.calls
    try:
        _running.add(call)
        _innermost.call, INTERRUPTED.calls = call, (*outer_calls, arguments)
        _stop_daemon_at_exit()
        with _catching_signals(call):
            function(*arguments, checked=True)
    except Error:
        if call.raised is None:
            raise
    finally:
        _innermost.call, INTERRUPTED.calls = outer_call, outer_calls
        _running.discard(call)
    if call.raised is not None:
        try:
            raise call.raised
        finally:
            call.raised = None  # Its traceback holds this frame, which would make a cycle.
