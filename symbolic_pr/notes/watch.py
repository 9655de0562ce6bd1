"""Checking again after a change, for `--watch` and the editor: what has changed, and what need not be checked again."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from .results import FileResult
from .source.course import NoteFile, is_check_report, note_files

PAUSE_SECONDS = 0.25
Stamps = dict[Path, tuple[int, int]]


class Remembered:
    """The last result of each file. It stands until the text, the macros or the settings change."""

    def __init__(self) -> None:
        self._last: dict[Path, tuple[NoteFile, FileResult]] = {}

    def result(self, file: NoteFile) -> FileResult | None:
        checked, result = self._last.get(file.path, (None, None))
        return result if checked == file else None

    def keep(self, file: NoteFile, result: FileResult) -> FileResult:
        self._last[file.path] = file, result
        return result

    def forget(self, path: Path) -> None:
        self._last.pop(path, None)


def saves(named: Sequence[Path], read: set[Path]) -> Iterator[None]:
    """Yields at once, and then after each change of the named notes or of `read`, which the caller may add to."""
    while True:
        before = stamps(read, named)
        yield
        # A save during the check counts too.
        before = stamps(read) | before
        while stamps(read, named) == before:
            time.sleep(PAUSE_SECONDS)
        # An editor may save in several writes.
        time.sleep(PAUSE_SECONDS / 2)


def stamps(read: Iterable[Path], named: Sequence[Path] = ()) -> Stamps:
    """They differ when a file that was read has changed, or one has appeared that would be."""
    paths, found = set(read), {}
    for folder in {path.parent for path in paths}:
        beside = (path for pattern in ("*.tex", "*.sty", "*.cls") for path in folder.glob(pattern))
        paths.update(path for path in beside if not is_check_report(path))
        paths.update(place / "symbolic-pr.toml" for place in (folder.absolute(), *folder.absolute().parents))
    for name in named:
        with suppress(InputError, OSError):
            paths.update(note_files(name))
    for path in paths:
        with suppress(OSError):
            found[path] = ((status := path.stat()).st_mtime_ns, status.st_size)
    return found
