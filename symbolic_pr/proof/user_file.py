"""Running a user's own file of derivations."""

import runpy
import traceback
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..expr.shapes import ShapeError
from ..latex.printer import describe_mismatch
from .derivation import Derivation
from .step import WrongStep


def run_file(path: Path) -> list[Derivation]:
    """The derivations that the file leaves in public variables, each named after its variable.

    The file is a Python program and is run as one. A wrong step raises `WrongStep`, with its place in the file.
    """
    if not path.is_file():
        raise InputError(f"cannot read {path}: no such file")
    try:
        variables = runpy.run_path(str(path))
    except WrongStep as error:
        error.place = _place(path, error)
        raise
    except Exception as error:
        cause = describe_mismatch(error) if isinstance(error, ShapeError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{_place(path, error)}: {cause}") from error
    found = [
        replace(value, name=name.replace("_", "-"))
        for name, value in variables.items()
        if isinstance(value, Derivation) and not name.startswith("_")
    ]
    if not found:
        raise InputError(f"{path} holds no derivation; assign one to a variable at the top level")
    return found


def _place(path: Path, error: Exception) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    return f"{path}:{lines[-1]}" if lines else str(path)
