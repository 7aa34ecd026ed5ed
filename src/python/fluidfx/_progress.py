"""Lets a progress function, or a signal such as Ctrl-C, end a long call.

Python handles a signal when its main thread next runs bytecode. In a long call that is the start of
the callback, ahead of any `try` in it, and ctypes would print the exception and carry on. So the
library resumes a generator instead, which waits inside its `try`.
"""

import atexit
import ctypes
import operator
import threading
import time
from collections.abc import Callable, Generator
from typing import Any

from ._native import GUARDS, Error

Progress = Callable[[float], bool | None]


class _Listener(threading.local):
    """`listener[fraction]` resumes this thread's generator, with no bytecode on the way."""

    send: Callable[[float], bool] | None = None
    __getitem__ = property(operator.attrgetter("send"))


Callback = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.py_object, ctypes.c_double)
CALLBACK = Callback(operator.getitem)
LISTENER = _Listener()

_callers: list[threading.Thread] = []
_exiting = threading.Event()


@atexit.register
def _end_daemon_calls() -> None:
    """A callback would crash once the interpreter is gone."""
    _exiting.set()
    while any(thread.is_alive() for thread in _callers):
        time.sleep(0.01)


def _end_daemon_at_exit() -> None:
    if _exiting.is_set() and threading.current_thread().daemon:
        raise SystemExit


def _listen(progress: Progress | None, raised: list[BaseException]) -> Generator[bool, float, None]:
    try:
        fraction = yield False
        while progress is None or not progress(fraction):
            _end_daemon_at_exit()
            fraction = yield False
    except GeneratorExit:
        return
    except BaseException as error:  # It cannot unwind through C.
        raised += (error,)
    yield True


def _guard(listening: Any, given: tuple[Any, ...]) -> Callable[[Any], None]:
    """Keep the listener's code from the handles that are in the middle of a call."""

    def guard(value: Any) -> None:
        if listening.gi_running and hasattr(value, "_in_use_by") and value._in_use_by(given):
            raise Error(
                f"a progress function or signal handler cannot use this {type(value).__name__} "
                "during the call that it interrupts; end that call first, by raising"
            )

    return guard


def run(progress: Progress | None, call: Callable[..., None], *given: Any) -> None:
    """Make a call that reports progress, and raise what interrupted it, if anything."""
    raised: list[BaseException] = []
    listening = _listen(progress, raised)
    next(listening)
    outer, guards, thread = LISTENER.send, GUARDS.active, threading.current_thread()
    try:
        _callers.append(thread)
        LISTENER.send = listening.send
        GUARDS.active = (*guards, _guard(listening, given))
        _end_daemon_at_exit()
        if not raised:
            call(*given)
    except Error:
        if not raised:
            raise
    finally:
        LISTENER.send, GUARDS.active = outer, guards
        _callers.remove(thread)
    if raised:
        raise raised.pop()
