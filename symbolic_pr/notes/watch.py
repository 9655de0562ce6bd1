"""Waiting for notes to be saved."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from .source.course import is_check_report, note_files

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
    # An input or a setting that was missing may appear.
    for folder in {path.parent for path in read}:
        beside = (path for pattern in ("*.tex", "*.sty", "symbolic-pr.toml") for path in folder.glob(pattern))
        paths.update(path for path in beside if not is_check_report(path))
    for name in named:
        with suppress(InputError, OSError):
            paths.update(note_files(name))
    for path in paths:
        with suppress(OSError):
            stamps[path] = ((status := path.stat()).st_mtime_ns, status.st_size)
    return stamps
