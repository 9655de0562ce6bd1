"""Waiting for notes to be saved."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from .course import note_files

_PAUSE = 0.25
Stamps = dict[Path, tuple[int, int]]


def saves(named: Sequence[Path], read: set[Path]) -> Iterator[None]:
    """Yields at once, and then after each change of the named notes or of `read`, which the caller may add to."""
    while True:
        before = _stamps(named, read)
        yield
        # A save during the check counts too.
        before = _stamps((), read) | before
        while _stamps(named, read) == before:
            time.sleep(_PAUSE)
        # An editor may save in several writes.
        time.sleep(_PAUSE / 2)


def _stamps(named: Sequence[Path], read: set[Path]) -> Stamps:
    paths, stamps = set(read), {}
    with suppress(InputError):
        paths.update(note_files(named))
    for path in paths:
        with suppress(OSError):
            stamps[path] = ((status := path.stat()).st_mtime_ns, status.st_size)
    return stamps
