"""Fresh numbers of the same look as given ones. A symbol or a root is only ever scaled or shifted."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from random import Random

import sympy

from ..values import Exact

_LEVELS = [sympy.Rational(n, 200) for n in (2, 4, 5, 10, 20, 30, 40)]


class Manner(Enum):
    """How the data of a variant come about. Each is tried when those before it find nothing."""

    # From the answer that they are to have.
    BUILT = auto()
    # At random, near the old data.
    LOOSE = auto()
    # By scaling and shifting the old data, which keeps a tie that is meant.
    MOVED = auto()


class Miss(Exception):
    """This draw will not do; another may."""


def grid(values: Iterable[Exact]) -> Exact:
    """The step that the numbers are written in: 100 for 3100 and 7000, and 1/2 for 1 and 1.5."""
    numbers = [value for value in values if value.is_Rational and value]
    if (denominator := math.lcm(*(n.q for n in numbers))) > 1:
        return sympy.Rational(1, denominator)
    divisor = str(math.gcd(*(n.p for n in numbers)) or 1)
    return sympy.Integer(10) ** (len(divisor) - len(divisor.rstrip("0")))


@dataclass(frozen=True)
class Dice:
    """`reach` grows when the nearby choices are used up. With `has_decimals`, 0.2 is two tenths and not a fifth."""

    random: Random
    reach: int
    has_decimals: bool
    manner: Manner = Manner.BUILT

    def integer(self, most: int) -> int:
        return self.random.randint(-most - self.reach, most + self.reach)

    def factor(self) -> int:
        return self.random.randint(1, 3 + self.reach)

    def sign(self) -> int:
        return self.random.choice((-1, 1))

    def near(self, value: Exact) -> Exact:
        """Of the same sign and about the same size."""
        if value == 0 or value.is_infinite or not value.is_Rational:
            return value
        step = grid([value])
        if self.has_decimals and step < 1 and (places := next((n for n in range(7) if 10**n % step.q == 0), 0)):
            step = sympy.Rational(1, 10**places)
        elif step < 1:
            step = sympy.Rational(1, self.random.randint(max(2, step.q - 1), step.q + 2 + self.reach))
        step *= 5 if abs(value / step) > 5 and value / step % 5 == 0 else 1
        count = int(abs(value) / step) or 1
        drawn = self.random.randint((count + 1) // 2, max(count + 3, 3 * count // 2) + self.reach)
        return sympy.sign(value) * step * drawn

    def within(self, values: Sequence[Exact]) -> Exact:
        """A number in the range of the values, on their grid. Where that leaves little choice, just beyond."""
        step = grid(values)
        low, high = int(min(values) / step), int(max(values) / step)
        spare = self.reach + (high - low < 2)
        return step * self.random.randint(low - spare if low < 0 else low, high + spare if high >= 0 else high)

    def table(self, like: Exact) -> Exact:
        """Each entry `within` its column."""
        columns = [list(like[:, column]) for column in range(like.cols)]
        return sympy.Matrix(*like.shape, lambda _, column: self.within(columns[column]))

    def level(self, error: Exact) -> Exact:
        """An error rate such as tests are run at."""
        return self.random.choice(_LEVELS) if error in _LEVELS else self.near(error)

    def sizes(self, values: Iterable[Exact]) -> dict[Exact, Exact]:
        """A new size for each, so that equal ones stay equal and the larger stays larger."""
        distinct = list(dict.fromkeys(values))
        numbers = sorted(value for value in distinct if value.is_Rational)
        for _ in range(20):
            if len(set(drawn := sorted(map(self.near, numbers)))) == len(numbers):
                factor = self.factor()
                return {value: value * factor for value in distinct} | dict(zip(numbers, drawn, strict=True))
        raise Miss

    def places(self, values: Sequence[Exact]) -> dict[Exact, Exact]:
        """New places on one axis, in the same order. What was positive throughout stays so."""
        ordered, step = sorted({value for value in values if value.is_Rational}), grid(values)
        shift, factor = step * self.integer(3), self.factor()
        moved = {value: factor * value + shift for value in values}
        if len(ordered) < len(moved):
            return moved
        place = ordered[0] + shift if ordered[0] <= 0 else max(ordered[0] + shift, step)
        for value, following in zip(ordered, [*ordered[1:], ordered[-1]], strict=True):
            moved[value] = place
            place += step * self.near((following - value) / step)
        return moved

    def chances(self, like: Sequence[Exact], step: Exact) -> list[Exact]:
        """They sum to one, and are zero where `like` is. They are multiples of the step, or finer for decimals."""
        used = [n for n, chance in enumerate(like) if chance]
        total = int(1 / step)
        total = math.lcm(total, 10) if self.has_decimals and 100 % total == 0 else max(total, len(used) + 1)
        cuts = [0, *sorted(self.random.sample(range(1, total), len(used) - 1)), total]
        parts = dict(zip(used, (sympy.Rational(end - start, total) for start, end in pairwise(cuts)), strict=True))
        return [parts.get(n, sympy.S.Zero) for n in range(len(like))]

    def shares(self, priors: Sequence[Exact]) -> list[Exact]:
        """The largest takes what the others leave."""
        if not all(prior.is_Rational for prior in priors) or len(set(priors)) == 1:
            return list(priors)
        largest = max(priors)
        for _ in range(20):
            drawn = self.sizes(prior for prior in priors if prior != largest)
            rest = (1 - sum(drawn[prior] for prior in priors if prior != largest)) / priors.count(largest)
            if rest > max(drawn.values()):
                return [drawn.get(prior, rest) for prior in priors]
        raise Miss
