"""A process on the side for calls that need a slow import, which then runs while this process does other work.

A call gives the same result and costs the same steps in either process.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import ParamSpec, TypeVar

from .work import TooMuchWork, limited, spend, steps_spent

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# Elsewhere a fork is unsafe or missing, and a fresh process takes longer to start than a lecture to check.
CAN_FORK = sys.platform == "linux"
# After so many seconds without an answer, a process makes this call and all later ones itself.
_PATIENCE = 2
# By process id, since a fork must not speak on its parent's line.
_lines: dict[int, Connection] = {}
_spare_lines: list[Connection] = []


def delegated(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        # The line is put back only after a whole answer, so an interrupted call leaves none unread.
        if line := _lines.pop(os.getpid(), None):
            with suppress(EOFError, OSError, RecursionError):
                line.send((call, args, kwargs))
                if line.poll(_PATIENCE):
                    result: Result
                    result, steps = line.recv()
                    _lines[os.getpid()] = line
                    spend(steps)
                    return result
        return function(*args, **kwargs)

    return call


@contextmanager
def side_process(slow_module: str) -> Iterator[None]:
    """Serves this process, and one fork of it. It needs a system that can fork."""
    own, served = zip(*(multiprocessing.Pipe() for _ in range(2)), strict=True)
    server = multiprocessing.get_context("fork").Process(target=_serve, args=(slow_module, own, served), daemon=True)
    server.start()
    for line in served:
        line.close()
    _lines[os.getpid()], *_spare_lines[:] = own
    try:
        yield
    finally:
        server.kill()
        server.join()
        _lines.clear()
        _spare_lines.clear()
        for line in own:
            line.close()


def spare_line() -> Callable[[], None]:
    """The function by which one fork of this process is served too. No later fork gets that line."""
    line = _spare_lines.pop() if _spare_lines else None
    return lambda: _lines.update({os.getpid(): line} if line else {})


def ignore_interrupt() -> None:
    """Ctrl-C is for the parent to answer."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _serve(slow_module: str, foreign: tuple[Connection, ...], served: tuple[Connection, ...]) -> None:
    ignore_interrupt()
    for line in foreign:
        line.close()
    import_module(slow_module)
    # Whatever goes wrong here, the caller meets it again by making the call itself.
    with suppress(Exception, TooMuchWork):
        while True:
            for ready in wait(served):
                assert isinstance(ready, Connection)
                function, args, kwargs = ready.recv()
                with limited():
                    answer = function(*args, **kwargs), steps_spent()
                ready.send(answer)
