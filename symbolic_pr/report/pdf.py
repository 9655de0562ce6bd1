"""Running XeLaTeX."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from .. import workers
from ..errors import InputError

_TEX_SECONDS = 300
_INSTALL = (
    "XeLaTeX was not found. Install TeX Live (on Debian or Ubuntu: apt install texlive-xetex texlive-lang-chinese "
    "texlive-pictures lmodern), MacTeX or MiKTeX"
)


def compile_pdf(source: bytes) -> bytes:
    return _compiled(source, _engine())


def compile_each(sources: Iterable[bytes]) -> Iterator[bytes]:
    # A worker that is ended cannot tidy up, so its folder lies within one of ours.
    with tempfile.TemporaryDirectory() as scratch:
        yield from workers.run_each(partial(_compiled, engine=_engine(), scratch=scratch), sources)


def _engine() -> str:
    if (engine := shutil.which("xelatex")) is None:
        raise InputError(_INSTALL)
    return engine


def _compiled(source: bytes, engine: str, scratch: str | None = None) -> bytes:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        Path(folder, "report.tex").write_bytes(source)
        command = [engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
        # The contents appear on the second run, and may push the pages that they name.
        for _ in range(3 if rb"\tableofcontents" in source else 1):
            _run_tex(command, Path(folder))
        return Path(folder, "report.pdf").read_bytes()


def _run_tex(command: list[str], folder: Path) -> None:
    try:
        run = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, timeout=_TEX_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise InputError(f"XeLaTeX did not finish in {_TEX_SECONDS} s") from error
    log_file = folder / "report.log"
    log = (log_file.read_bytes() if log_file.exists() else run.stdout).decode(errors="replace")
    # A missing glyph is only a warning to TeX, but it makes a formula wrong.
    if (problem := re.search(r"^! .*|^Missing character.*", log, re.MULTILINE)) or run.returncode:
        raise InputError(f"XeLaTeX failed: {problem[0] if problem else 'it gave no reason'}".rstrip("."))
