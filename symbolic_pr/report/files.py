"""Writing a report, whole or not at all."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from importlib import import_module
from itertools import chain, count
from pathlib import Path
from types import ModuleType

from ..errors import InputError

# The module that writes each form. They all have the same functions.
_FORMS = {".tex": "tex", ".pdf": "tex", ".md": "markdown", ".html": "html"}
_SIGNATURE = b"% Written by symbolic-pr."
_TEX_SECONDS = 300
_INSTALL = (
    "XeLaTeX was not found. Install TeX Live (on Debian or Ubuntu: apt install texlive-xetex texlive-lang-chinese "
    "texlive-pictures lmodern), MacTeX or MiKTeX"
)


def check_target(target: Path, inputs: Iterable[Path] = (), also: Iterable[str] = ()) -> None:
    """Refuse before any work is done."""
    if target.suffix.lower() not in (suffixes := [*_FORMS, *also]):
        raise InputError(f"cannot write {target}: a report's name ends in {', '.join(suffixes)}")
    if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
        raise InputError(f"cannot write {target}: it is one of the files being read")


def write_report(target: Path, report: Callable[[ModuleType], str]) -> None:
    suffix = target.suffix.lower()
    source = report(import_module(f".{_FORMS[suffix]}", __package__)).encode()
    if suffix != ".pdf":
        return write_whole(target, source)
    try:
        return write_whole(target, compile_pdf(source))
    except InputError as error:
        kept = _place_for_source(target)
        write_whole(kept, source)
        raise InputError(f"cannot write {target}: {error}. The LaTeX source is in {kept}") from error


def compile_pdf(source: bytes) -> bytes:
    engine = shutil.which("xelatex")
    if engine is None:
        raise InputError(_INSTALL)
    with tempfile.TemporaryDirectory() as folder:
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


def _place_for_source(pdf: Path) -> Path:
    """Beside the PDF, but never over a file of the user's: lecture.tex may be the lecture."""
    names = chain([pdf.with_suffix(".tex")], (pdf.with_name(f"{pdf.stem}-{n}.tex") for n in count(1)))
    return next(
        path for path in names if not path.exists() or (path.is_file() and path.read_bytes().startswith(_SIGNATURE))
    )


def write_whole(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error
