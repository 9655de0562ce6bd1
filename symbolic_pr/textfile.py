"""Reading a text file as people save it."""

import re
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from .errors import InputError

MAX_FILE_BYTES = 5_000_000


class Saved(NamedTuple):
    """A text with its own line ends, and what turns it into the file's bytes again."""

    text: str
    encoding: str
    mark: bytes


def read_text(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", read_saved(path).text)


def read_saved(path: Path) -> Saved:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"cannot read {path}: it is larger than {MAX_FILE_BYTES // 10**6} MB")
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=1.0)
    # They come best first, but the library ranks a short UTF-8 text below its mojibake.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in str(match) or data.startswith(b"%PDF"):
        raise InputError(f"cannot read {path}: it is not a text file")
    return Saved(str(match), match.encoding, "\ufeff".encode(match.encoding) if match.bom else b"")
