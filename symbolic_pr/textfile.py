"""Reading a text file as people save it."""

import re
from pathlib import Path
from typing import NamedTuple

from .errors import InputError

MAX_FILE_BYTES = 5_000_000
_OTHER_ENCODINGS = ["utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
_MARK = "\ufeff"


class Saved(NamedTuple):
    """A text with its own line ends, and what turns it into the file's bytes again."""

    text: str
    encoding: str
    mark: str

    def encoded(self, text: str) -> bytes:
        return (self.mark + text).encode(self.encoding)


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    return re.sub(r"\r\n?", "\n", read_saved(path, max_bytes).text)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > max_bytes:
        raise InputError(f"cannot read {path}: it is larger than {max_bytes // 10**6} MB")
    return data


def read_saved(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Saved:
    data = read_bytes(path, max_bytes)
    encoding = "utf-8" if _is_utf_8(data) else _guessed(data)
    text = data.decode(encoding, "replace") if encoding else ""
    if encoding is None or "\0" in text or text.startswith("%PDF"):
        raise InputError(f"cannot read {path}: it is not a text file in UTF-8, UTF-16, GB18030 or Windows-1252")
    return Saved(text.removeprefix(_MARK), encoding, _MARK if text.startswith(_MARK) else "")


def _is_utf_8(data: bytes) -> bool:
    """This needs no guess, and the libraries that guess misjudge some short texts in it."""
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def _guessed(data: bytes) -> str | None:
    import chardet

    return chardet.detect(
        data, max_bytes=len(data), include_encodings=_OTHER_ENCODINGS, no_match_encoding=None, compat_names=False
    )["encoding"]
