"""The transforms, convolutions, steps and impulses of a link about signals, as the sums and integrals that they are.

ℒ{x(t - τ)} = X(s) exp(-sτ)
"""

import re
from collections.abc import Hashable, Sequence

from ...expr.build import HALF, IMAGINARY, INFINITY, MINUS_INFINITY, PI, delta, exp
from ...expr.nodes import ZERO, Call, Expr, Func, Integral, Label, Mul, Neg, Pow, Reduce, Sym
from ...expr.walk import altered, bound_by, free_symbols, is_func, map_children, mentions, substitute, walk
from ...latex.parser import CONVOLVED
from ...latex.vocabulary import TRANSFORMS
from .conventions import Choices, Convention
from .dependence import subject_of
from .impulses import IMPULSE, from_its_step, sifted, step, with_plain_impulses
from .setting import Setting

FREQUENCIES = {
    "fourier": (r"\omega", r"\Omega", "f", r"\xi", r"\nu", "w"),
    "laplace": ("s", "p"),
    "z": ("z",),
    "dft": (r"\mu", "m", "k"),
}
STEPS = {"u", r"\epsilon", r"\varepsilon"}
_TIME, _SAMPLES, _UNITS = Sym("t"), (Sym("n"), Sym("k")), (Sym("i"), Sym("j"))
_REAL_FREQUENCIES, _COMPLEX_FREQUENCIES = {Sym(r"\omega"), Sym(r"\Omega"), Sym("f")}, {Sym("s"), Sym("z")}
_SEQUENCE = re.compile(r"[\w}] ?(?:\\left)?\[")


def signals_in(sides: Sequence[Expr], setting: Setting, choose: Choices) -> "Signals | None":
    """None unless the page is about signals, and the link has something to write out."""
    if not setting.page.speaks_of("signals"):
        return None
    nodes = walk(*sides)
    # Samples are real, so they say nothing of a conjugate.
    if any(is_func(node, "conj", "opaque") or getattr(node, "mark", "") in {"*", "-1"} for node in nodes):
        return None
    found = Signals(nodes, setting, choose)
    # Convolutions on both sides have the laws of a product, which is cheaper to run.
    is_unfolded = len({any(map(_is_a_convolution, walk(side))) for side in sides}) > 1
    return found if is_unfolded or found.shaped or found.spectra else None


class Signals:
    """For the two sides of one link, and for their near misses."""

    def __init__(self, nodes: Sequence[Expr], setting: Setting, choose: Choices) -> None:
        self.choose, self.symbols, page = choose, {node for node in nodes if isinstance(node, Sym)}, setting.page
        self._indices = {s for symbol in self.symbols for place in symbol.positions for s in free_symbols(place)}
        times, heads = {_TIME, *_SAMPLES, *map(bound_by, nodes)}, {id(getattr(n, "head", None)) for n in nodes}
        # A subscript numbers many other things than samples.
        kinds = (Call, Sym) if _SEQUENCE.search(setting.text(setting.chain.span)) else (Call,)
        uses = [node for node in nodes if isinstance(node, kinds) and id(node) not in heads and _may_be_a_signal(node)]
        self._uses = [use for use in uses if not times.isdisjoint(free_symbols(_place(use)))]
        has_steps = page.speaks_of("unit_step") or not page.speaks_of("control_or_noise")
        known = {IMPULSE.name, "rect", *(STEPS if has_steps else ())}
        self.shaped = {_head(use) for use in self._uses if _head(use).name in known and not _head(use).accents}
        self._unknown = {_head(use): use for use in self._uses if _head(use) not in self.shaped}
        calls = (node for node in nodes if isinstance(node, Call))
        self.spectra = [call for call in calls if _is_a_transform(call) or self._source(call)]
        self.fading: set[Hashable] = set(map(subject_of, self._unknown.values()))

    @property
    def has_open_convention(self) -> bool:
        """Books differ on the sign and the scale of a Fourier transform that is not written X(jω)."""
        places = walk(*(each.args[0] for each in self.spectra if not _is_a_transform(each)))
        return bool(self.spectra and self.symbols & _REAL_FREQUENCIES) and {*_UNITS, IMAGINARY}.isdisjoint(places)

    def gives_meaning_to(self, name: Expr) -> bool:
        return name in self.spectra or (name in self._uses and _head(name) in self.shaped)

    def __call__(self, side: Expr) -> Expr:
        side = self._written_out(side)
        return with_plain_impulses(side, _TIME) if IMPULSE in self.shaped else side

    def _source(self, spectrum: Call) -> Expr | None:
        """A use of the x that the X of X(s) is the transform of."""
        head, letters = spectrum.head, set(free_symbols(spectrum.args[0]))
        is_spectral = letters & (_REAL_FREQUENCIES | _COMPLEX_FREQUENCIES) and _TIME not in letters
        is_capital = head.name.isupper() and len(spectrum.args) == 1
        return self._unknown.get(altered(head, name=head.name.lower())) if is_spectral and is_capital else None

    def _written_out(self, expr: Expr) -> Expr:
        match expr:
            case Func("named", (_, value)):
                return self._written_out(value)
            case Sym():
                is_unit = expr in _UNITS and expr not in self._indices
                return IMAGINARY if is_unit else self._shape(expr) if expr.positions else expr
            case Call():
                call = altered(expr, args=tuple(map(self._written_out, expr.args)))
                if source := self._source(expr):
                    return self._spectrum(call.args[0], source)
                return self._transform(call) if _is_a_transform(call) else self._shape(call)
        inner = map_children(expr, self._written_out)
        if isinstance(inner, Integral):
            return sifted(inner)
        if isinstance(inner, Reduce) and inner.op == "sum":
            return from_its_step(inner)
        return self._convolution(inner) if isinstance(inner, Func) and _is_a_convolution(inner) else inner

    def _shape(self, use: Sym | Call) -> Expr:
        """A step, a rectangle or a sampled impulse."""
        if not _may_be_a_signal(use) or (head := _head(use)) not in self.shaped:
            return use
        place = _place(use)
        is_sampled = isinstance(use, Sym) or not any(mentions(_place(each), _TIME) for each in self._uses)
        match head.name, head.indices:
            case "rect", ():
                return use if is_sampled else Mul((step(place + HALF), step(HALF - place)))
            case "rect", (Label(length) | Sym(length),):
                return Mul((step(place), step(Sym(length) - 1 - place)))
            case IMPULSE.name, ():
                return delta(place, ZERO) if isinstance(use, Sym) or (is_sampled and self._counts_samples) else use
        return use if head.indices else step(place)

    @property
    def _counts_samples(self) -> bool:
        """Its signals are written x(n)."""
        return all(not set(_SAMPLES).isdisjoint(free_symbols(_place(use))) for use in self._uses)

    def _time(self, signal: Expr) -> Sym | None:
        """Of x[k - n], it is the letter that the link also has alone, or else the first."""
        own = [symbol for symbol in free_symbols(signal) if symbol in (_TIME, *_SAMPLES)]
        alone = set(map(_place, self._uses))
        return min(own, key=lambda time: (time != _TIME, time not in alone), default=None)

    def _convolution(self, expr: Func) -> Expr:
        assert isinstance(expr.args[1], Mul)
        first, second = expr.args[0], expr.args[1].factors[1]
        if not (time := self._time(first)) or not mentions(second, time):
            return expr
        lag = Sym(f"?{len(walk(expr))}{time.name}")
        return _over_time(Mul((substitute(first, {time: lag}), substitute(second, {time: time - lag}))), lag)

    def _transform(self, call: Call) -> Expr:
        kind, signal = TRANSFORMS[call.head.name], call.args[0]
        time = self._time(signal)
        if not time or (kind != "fourier" and _is_sampled(time) == (kind == "laplace")):
            return call
        letters = list(map(Sym, FREQUENCIES[kind]))
        frequency = next((s for s in letters if s in self.symbols and not mentions(signal, s)), letters[0])
        if kind == "dft":
            size = Sym("N")
            kernel = exp(Neg(2 * PI * IMAGINARY * frequency * time / size))
            return Reduce("sum", time, Mul((signal, kernel)), ZERO, size - 1)
        return self._at(signal, time, _on_the_axis(frequency, time) if kind == "fourier" else frequency)

    def _spectrum(self, place: Expr, source: Expr) -> Expr:
        is_sampled = isinstance(source, Sym) or self._counts_samples
        head, time = _head(source), Sym("?k" if is_sampled else "?t")
        signal = altered(head, indices=(*head.indices, time)) if isinstance(source, Sym) else head(time)
        is_real = not mentions(place, IMAGINARY) and _COMPLEX_FREQUENCIES.isdisjoint(free_symbols(place))
        return self._at(signal, time, _on_the_axis(place, time) if is_real else place)

    def _at(self, signal: Expr, time: Sym, place: Expr) -> Expr:
        """The Laplace or z transform at a place."""
        kernel = Pow(place, Neg(time)) if _is_sampled(time) else exp(Neg(Mul((place, time))))
        return _over_time(Mul((signal, kernel)), time, ZERO if self.choose(Convention.ONE_SIDED) else MINUS_INFINITY)


def _over_time(body: Expr, time: Sym, start: Expr = MINUS_INFINITY) -> Expr:
    if _is_sampled(time):
        return from_its_step(Reduce("sum", time, body, start, INFINITY))
    return sifted(Integral(body, time, start, INFINITY))


def _on_the_axis(frequency: Expr, time: Sym) -> Expr:
    """The s or z at which a Fourier transform is taken."""
    is_in_cycles = any(symbol.name in {"f", r"\xi", r"\nu"} for symbol in free_symbols(frequency))
    phase = Mul((2 * PI * IMAGINARY if is_in_cycles else IMAGINARY, frequency))
    return exp(phase) if _is_sampled(time) else phase


def _is_sampled(time: Sym) -> bool:
    return not time.name.endswith("t")


def _is_a_convolution(expr: Expr) -> bool:
    return is_func(expr, "dot") and isinstance(expr.args[1], Mul) and expr.args[1].factors[0] == CONVOLVED


def _is_a_transform(call: Call) -> bool:
    return call.head.name in TRANSFORMS and len(call.args) == 1


def _may_be_a_signal(use: Expr) -> bool:
    if isinstance(use, Call):
        return len(use.args) == 1 and not use.head.name[0].isupper() and not _is_a_transform(use)
    return isinstance(use, Sym) and not use.name[0].isupper() and bool(use.positions) and not use.upper


def _place(use: Expr) -> Expr:
    """The t - τ of x(t - τ), or the k of x[k]."""
    assert isinstance(use, Sym | Call)
    return use.args[0] if isinstance(use, Call) else use.indices[-1]


def _head(use: Expr) -> Sym:
    assert isinstance(use, Sym | Call)
    return use.head if isinstance(use, Call) else altered(use, indices=use.indices[:-1])
