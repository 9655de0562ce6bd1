"""Checking several files at once. Each is checked by itself, so the results do not depend on the workers."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial

from ..errors import InputError
from ..expr.nodes import Expr
from .check import check_file
from .course import NoteFile
from .results import FileResult, Side

# Below so many characters in all, starting the workers costs more than they save.
_WORTH_WORKERS = 20_000


def check_each(files: Sequence[NoteFile], workers: int, *, keeps_formulas: bool) -> Iterator[FileResult]:
    """In the order of the files. Only a report needs the trees of the formulas."""
    if min(workers, len(files)) < 2 or sum(len(file.text) for file in files) < _WORTH_WORKERS:
        yield from map(check_file, files)
        return
    from concurrent.futures import ProcessPoolExecutor

    # Ctrl-C is for the parent to answer.
    pool = ProcessPoolExecutor(min(workers, len(files), 61), None, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield from pool.map(partial(_portable_result, keeps_formulas=keeps_formulas), files)
    except BrokenExecutor as error:
        raise InputError("a worker was ended, perhaps for lack of memory; try --jobs 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _portable_result(file: NoteFile, *, keeps_formulas: bool) -> FileResult:
    def settled(side: Side) -> Side:
        return Side(side.source, partial(_same, side.expr if keeps_formulas else None))

    result = check_file(file)
    links = [replace(link, left=settled(link.left), right=link.right and settled(link.right)) for link in result.links]
    return replace(result, links=links)


def _same(expr: Expr | None) -> Expr | None:
    return expr
