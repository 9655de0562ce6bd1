"""The names in an answer: a class that is decided for, a type of surface, or the label of an entry."""

import re
from collections.abc import Sequence

from ..problems.solvers.conics import TYPE_NAMES

_OTHER_NAMES = {
    "拒识": "reject", "拒绝": "reject", "拒判": "reject", "straight line": "line", "hyperplane": "line",
    "linear": "line",
}  # fmt: skip
_AROUND = re.compile(r"^(?:an?|decide(?: for)?|choose|classify as) |^判[为给]|[.。!]$|[\s$\\{}_]")


def _plain(name: str) -> str:
    return _AROUND.sub("", name.strip().casefold())


def read_names(answer: object, classes: Sequence[str] | None) -> list[str]:
    """Types of surface, if there are no `classes`."""
    known = {chinese: name for name, chinese in TYPE_NAMES.items()} | {name: name for name in TYPE_NAMES}
    if classes is not None:
        known = {f"{stem}{n}": name for n, name in enumerate(classes, 1) for stem in ("", "w", "ω", "omega", "class")}
        known |= {name: name for name in ("reject", "undecided", *classes)}
    known = {_plain(typed): name for typed, name in (_OTHER_NAMES | known).items() if name in known.values()}
    if isinstance(answer, str) and _plain(answer) not in known:
        answer = re.split("[,;，；]", answer.strip("[]"))
    # Names that differ only in case or spacing are told apart where they are typed exactly.
    exact = {f"={name}": name for name in classes or ()}
    names = [str(name).strip() for name in (answer if isinstance(answer, list) else [answer])]
    typed, known = [f"={name}" if f"={name}" in exact else _plain(name) for name in names], known | exact
    if unknown := [name for name in typed if name not in known]:
        raise ValueError(f"'{unknown[0][:40]}' is none of {', '.join(dict.fromkeys(known.values()))}")
    return [known[name] for name in typed]


def in_order_of_classes(entries: list[str], classes: Sequence[str]) -> list[str]:
    """Entries such as "P(ill|x) = 0.2" or "R2: 0.8" go to the class that their label names."""
    labels = [re.split("[=:]", entry)[0] for entry in entries if re.search("[=:]", entry)]
    places = [_place(label, classes) for label in labels]
    if all(place is None or place == n for n, place in enumerate(places)) and (
        len(labels) == len(entries) or not any(places)
    ):
        return entries
    if sorted(place for place in places if place is not None) != list(range(len(entries))):
        raise ValueError("its labels do not name each class once")
    return [entries[places.index(n)] for n in range(len(entries))]


def _place(label: str, classes: Sequence[str]) -> int | None:
    for name in sorted((*classes, "reject"), key=len, reverse=True):
        if re.search(rf"(?<![a-z\d\\]){re.escape(name.casefold())}(?![a-z\d(])", label.casefold()):
            return [*classes, "reject"].index(name)
    numbers = re.findall(r"\d+", label.partition("|")[0])
    return int(numbers[0]) - 1 if len(numbers) == 1 else None
