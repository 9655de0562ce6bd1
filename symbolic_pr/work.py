"""Limits on the work for one formula, problem or answer.

Our own steps are counted, so a slow machine gives the same result. SymPy's cannot be, so a clock stands behind them.
"""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# A step is about one operation on floats.
MAX_STEPS, MAX_SECONDS = 5_000_000, 15
_left: ContextVar[int | None] = ContextVar("steps_left", default=None)


class TooMuchWork(BaseException):
    """Not an `Exception`, which a search or a library would catch before it tries something else."""

    def __str__(self) -> str:
        return f"it takes more than {self.args[0] if self.args else f'{MAX_SECONDS} s'}"


def spend(steps: int) -> None:
    if (left := _left.get()) is not None:
        if steps > left:
            raise TooMuchWork(f"{MAX_STEPS:,} steps")
        _left.set(left - steps)


def steps_spent() -> int:
    left = _left.get()
    return 0 if left is None else MAX_STEPS - left


@contextmanager
def limited() -> Iterator[None]:
    token = _left.set(MAX_STEPS)
    try:
        with timed():
            yield
    finally:
        _left.reset(token)


@contextmanager
def timed() -> Iterator[None]:
    """A timer raises `TooMuchWork` in this thread. Unlike a signal, that works on every system and in every thread."""
    thread, is_running = ctypes.c_ulong(threading.get_ident()), threading.Lock()

    def interrupt() -> None:
        if is_running.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(TooMuchWork))

    timer = threading.Timer(MAX_SECONDS, interrupt)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        # If the timer was first, its exception arrives during this wait, and not in what follows.
        if not is_running.acquire(blocking=False):
            timer.join()
