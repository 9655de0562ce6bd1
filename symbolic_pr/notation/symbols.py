"""What each letter is: an index, a count, a function, or a value of some kind."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..expr.definitions import INDEX_LETTERS
from ..expr.nodes import ONE, ZERO, Call, Expr, Family, Label, Num, Reduce, Sym, Trait
from ..expr.walk import walk
from .statements import Declaration, Kind


def is_unknown(size: Expr) -> bool:
    return isinstance(size, Sym) and size.name.startswith("?")


def has_bold(expr: Expr) -> bool:
    """A new name for a vector or matrix is bold if the author's letters are."""
    return any(isinstance(node, Sym) and node.bold for node in walk(expr))


def _text(subscript: Expr) -> str | None:
    if isinstance(subscript, Sym) and not subscript.indices:
        return subscript.name
    return str(subscript.value) if isinstance(subscript, Num) else None


def _as_labels(subscripts: tuple[Expr, ...]) -> tuple[Expr, ...]:
    return tuple(subscript if (text := _text(subscript)) is None else Label(text) for subscript in subscripts)


@dataclass
class Symbols:
    """A letter that nothing declares gets its kind at its first use, and keeps it."""

    kinds: dict[Family, Kind] = field(default_factory=dict)
    functions: dict[Family, Call] = field(default_factory=dict)
    indices: set[str] = field(default_factory=set)
    # With the number of subscripts, since N and N_k need not both be counts.
    counts: set[tuple[str, int]] = field(default_factory=set)
    # The letters that stand for whole families, as x does in x_i.
    indexed: set[str] = field(default_factory=set)
    # The families whose kind was inferred, each with one typed member.
    guessed: dict[Family, Sym] = field(default_factory=dict)
    counts_from_zero: bool = False

    def copy(self) -> "Symbols":
        return replace(self, **{name: value.copy() for name, value in vars(self).items() if hasattr(value, "copy")})

    def survey(self, exprs: Iterable[Expr], sizes: Iterable[Expr] = ()) -> None:
        """Find the indices and counts of untyped formulas."""
        nodes = walk(*exprs)
        sums = [node for node in nodes if isinstance(node, Reduce)]
        self.indices |= {node.index.name for node in sums}
        self.counts_from_zero |= any(node.lower == ZERO for node in sums)
        for limit in (*sizes, *(limit for node in sums for limit in (node.lower, node.upper) if limit)):
            inner = {part for node in walk(limit) if isinstance(node, Sym) for part in node.indices}
            letters = [node for node in walk(limit) if isinstance(node, Sym) and node not in inner]
            self.counts |= {(s.name, len(s.indices)) for s in letters if s.indices or s.name not in self.indices}
        for symbol in (node for node in nodes if isinstance(node, Sym)):
            for letter in (node for node in walk(*symbol.indices, *symbol.upper) if isinstance(node, Sym)):
                is_plain = (
                    not letter.indices and (letter.name, 0) not in self.counts and letter.family not in self.kinds
                )
                if letter.name in self.indices or (is_plain and letter.name in INDEX_LETTERS):
                    self.indices.add(letter.name)
                    self.indexed.add(symbol.name)

    def learn(self, typed: Expr) -> None:
        """Take over the symbols of a tree that was built in Python."""
        nodes = walk(typed)
        sizes = [size for node in nodes if isinstance(node, Sym) for size in node.shape]
        for node in (*nodes, *walk(*sizes)):
            if isinstance(node, Call):
                self.functions.setdefault(node.head.family, node)
            elif isinstance(node, Sym) and Trait.INDEX in node.traits:
                self.indices.add(node.name)
            elif isinstance(node, Sym) and Trait.COUNT in node.traits:
                self.counts.add((node.name, len(node.indices)))
            elif isinstance(node, Sym):
                self.kinds[node.family] = Kind(node.shape, node.traits, node.bold)
                self.indexed.add(node.name)

    def declare(self, declaration: Declaration) -> None:
        """A new shape starts the letter afresh. Traits alone add to what is known."""
        symbol, new = declaration.symbol, declaration.kind
        if Trait.COUNT in new.traits:
            self.counts.add((symbol.name, len(symbol.indices)))
            return
        family = self.introduced(symbol).family
        old = self.kinds.get(family, Kind())
        shape = new.shape or old.shape
        if old.shape and new.shape and old.shape != new.shape:
            is_alike = [size == ONE for size in old.shape] == [size == ONE for size in new.shape]
            if not is_alike or not any(map(is_unknown, (*old.shape, *new.shape))):
                old = Kind()
            elif any(map(is_unknown, new.shape)):
                shape = old.shape
        self.kinds[family] = Kind(shape, old.traits | new.traits, old.bold or new.bold)

    def introduced(self, symbol: Sym) -> Sym:
        """As `labelled`, but W_1 and W_2 are two names, which may differ in shape, unless W_i occurs too."""
        is_numbered = symbol.name not in self.indexed and all(isinstance(part, Num) for part in symbol.indices)
        return self.labelled(replace(symbol, indices=_as_labels(symbol.indices)) if is_numbered else symbol)

    def labelled(self, symbol: Sym) -> Sym:
        """With the subscripts that are part of the name, as in S_w and x_0, made labels."""
        if not symbol.indices and not symbol.upper:
            return symbol
        upper = tuple(part if self._selects(symbol, part) else _as_labels((part,))[0] for part in symbol.upper)
        named = replace(symbol, indices=_as_labels(symbol.indices), upper=upper)
        if named.family in self.kinds and not any(_text(part) in self.indices for part in symbol.indices):
            return named
        indices = (part if self._selects(symbol, part) else _as_labels((part,))[0] for part in symbol.indices)
        return replace(named, indices=tuple(indices))

    def _selects(self, symbol: Sym, subscript: Expr) -> bool:
        if isinstance(subscript, Num):
            return bool(subscript.value) or (self.counts_from_zero and symbol.name in self.indexed)
        if not isinstance(subscript, Sym) or subscript.indices:
            return True
        return subscript.name in self.indices or (symbol.name in self.indexed and (subscript.name, 0) in self.counts)
