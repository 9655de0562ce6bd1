"""The known slips that explain a wrong answer. Each is the answer to a slightly different problem."""

import math
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from ..algebra.special import Phi, PhiInverse
from ..errors import InputError
from ..problems.classes import mean_and_scatter
from ..problems.formulas import Exact
from ..problems.solution import nested
from ..problems.solve import load_and_solve
from ..proof.words import say
from .draft import Data
from .equivalence import NAMED, Array, Attempt, Key, Loosen, Numbers, has_tied_axes
from .grade import Grade

_PLACES = (1, 2, 3)


@dataclass(frozen=True)
class Slip:
    grade: Grade
    reason: str
    key: Callable[[], Key | None]
    change: Callable[[Array], Array] = lambda right: right
    loosen: Loosen = lambda typed, _: typed


def _convention(english: str, chinese: str) -> tuple[Grade, str]:
    return Grade.OTHER_CONVENTION, say(english, chinese)


def _early(english: str, chinese: str) -> tuple[Grade, str]:
    return Grade.ROUNDED_EARLY, say(f"{english} rounded too early", f"{chinese}过早地作了舍入")


AGREES = say("it agrees with the answer", "与答案一致")
_CUT_OFF = say("the last digit is cut off or rounded wrongly", "末位数字被截断或舍入有误")


def _rescaled(typed: Numbers, right: Array) -> Numbers:
    """A single number is a multiple of any other, which shows nothing."""
    if np.count_nonzero(right) < 2 or not typed.values.any():
        return typed
    largest = np.argmax(abs(typed.values))
    factor, doubt = (
        abs(right.flat[largest] / typed.values.flat[largest]),
        typed.room.flat[largest] / abs(typed.values.flat[largest]),
    )
    return Numbers(typed.values * factor, (typed.room + doubt * abs(typed.values)) * factor) if factor else typed


def _within_one_per_cent(typed: Numbers, _right: Array) -> Numbers:
    return Numbers(typed.values, np.maximum(typed.room, abs(typed.values) * (typed.room > 0) / 100))


class Slips:
    """Solves each altered problem at most once, so that a whole class costs little more than one student."""

    def __init__(self, data: Mapping[str, Any], folder: Path, right: Key) -> None:
        self.data, self.folder, self.right = dict(data), folder, right
        self.problem, self.answers = right.loaded.problem, right.solution.answers
        self._solved: dict[str, Key | None] = {}

    def explaining(self, attempt: Attempt) -> Slip | None:
        is_rounded = any(typed.decimals for typed in attempt.typed)
        for slip in (
            *self._other_extents(attempt.key),
            Slip(Grade.ROUNDED_EARLY, _CUT_OFF, self._with(), loosen=lambda t, _: Numbers(t.values, 2 * t.room)),
            *self._of_the_answer(attempt.key),
            *self._of_the_problem,
            *self._roundings(attempt.key) * is_rounded,
            *self._loose(attempt.key),
        ):
            # Where a slip makes the eigenvalues tie, it would explain any axis at all.
            if (
                (key := slip.key())
                and attempt.key == "axes"
                and slip in self._of_the_problem
                and has_tied_axes(key, key.solution.points[0])
            ):
                continue
            if key and attempt.agrees_with(key, slip.change, slip.loosen):
                return slip
        return None

    def _altered(self, data: Data) -> Callable[[], Key | None]:
        def key() -> Key | None:
            if (name := repr(data)) not in self._solved:
                try:
                    self._solved[name] = Key(*load_and_solve(data, self.folder))
                except InputError:
                    self._solved[name] = None
            return self._solved[name]

        return key

    def _with(self, **answers: Any) -> Callable[[], Key]:
        changed = self.answers | {key: replace(self.answers[key], result=result) for key, result in answers.items()}
        return lambda: Key(self.right.loaded, replace(self.right.solution, answers=changed))

    def _other_extents(self, key: str) -> Iterator[Slip]:
        """Right answers with fewer or more entries than ours."""
        if key == "errors":
            yield Slip(Grade.CORRECT, AGREES, self._with(), lambda errors: errors[1:])
        if key == "explained":
            yield Slip(Grade.CORRECT, AGREES, self._with(), lambda shares: shares[: len(self.answers["axes"].result)])
        if key in {"axes", "scores"} and "keep" in self.data:
            yield Slip(Grade.CORRECT, AGREES, self._altered({k: v for k, v in self.data.items() if k != "keep"}))

    def _loose(self, key: str) -> Iterator[Slip]:
        if key in {"within", "between", "scores"}:
            yield Slip(*_convention("it is scaled in another way", "只差一个常数因子"), self._with(), loosen=_rescaled)
        reason = say("it is off by less than 1%, as from early rounding", "误差小于 1%，可能是中间结果舍入过早")
        yield Slip(Grade.ROUNDED_EARLY, reason, self._with(), loosen=_within_one_per_cent)

    def _of_the_answer(self, key: str) -> Iterator[Slip]:
        same = self._with()
        if key in {"kl", "kl_reversed", "cost"} or (key == "gradient" and self.problem.kind == "tsne"):
            yield Slip(
                *_convention("it is in bits, and nats were asked for", "单位是比特，而题目要求奈特"),
                same,
                lambda a: a / math.log(2),
            )
            yield Slip(
                *_convention("its logarithm is to base 10, and not natural", "用了常用对数而非自然对数"),
                same,
                lambda a: a / math.log(10),
            )
        if key in {"kl", "kl_reversed"}:
            other = self.answers["kl" if key == "kl_reversed" else "kl_reversed"].result
            yield Slip(
                Grade.WRONG,
                say("this is the divergence in the other direction", "这是相反方向的散度"),
                self._with(**{key: other}),
            )
        if key == "weights":
            yield Slip(
                *_convention("the bias stands first, and not last", "偏置写在了第一个分量"),
                same,
                lambda a: np.roll(a, 1),
            )
        if key == "whitening":
            yield Slip(
                *_convention("it is the transpose, which acts from the left", "这是它的转置，即左乘的形式"),
                same,
                loosen=lambda typed, _: Numbers(typed.values.T, typed.room.T),
            )
        if key in {"upper", "lower"}:
            other = self.answers["upper" if key == "lower" else "lower"].result
            yield Slip(
                *_convention("it bounds the inverse ratio", "这是似然比倒数的门限"), self._with(**{key: 1 / other})
            )
            yield Slip(*_convention("it bounds the log of the ratio", "这是对数似然比的门限"), same, np.log)
        if key == "mahalanobis_squared":
            yield Slip(
                Grade.WRONG, say("this is the distance, and not its square", "这是距离而不是它的平方"), same, np.sqrt
            )
        if (
            self.problem.kind in {"lda", "pca"}
            and key in {"within", "between", "covariance", "eigenvalues", "mse"}
            and (n := self._count)
        ):
            words = _convention("it is the scatter, not divided by the number of samples", "这是未除以样本数的散度")
            yield from [Slip(*words, same, lambda a: a * n)] * (self.problem.kind == "pca" or key != "eigenvalues")

    @property
    def _count(self) -> int:
        return sum(table.rows for table in self.problem.sample_tables)

    @cached_property
    def _of_the_problem(self) -> list[Slip]:
        data, problem, slips = self.data, self.problem, []
        if hasattr(problem, "ddof") and self._count:
            used, asked = ("n", "n - 1") if problem.ddof else ("n - 1", "n")
            words = _convention(f"it divides by {used}, and not by {asked}", f"除以了 {used} 而不是 {asked}")
            slips.append(Slip(*words, self._altered(data | {"ddof": 1 - problem.ddof})))
        if (loss := getattr(problem, "loss", None)) and loss.rows:
            turned = data["loss"] | {"rows": "truth" if loss.rows == "action" else "action"}
            slips.append(
                Slip(
                    *_convention("the loss matrix is transposed", "损失矩阵被转置了"),
                    self._altered(data | {"loss": turned}),
                )
            )
        for old, new in (("sd", "variance"), ("variance", "sd")):
            if (swapped := self._renamed_spread(old, new)) != data:
                words = _convention("it takes σ for σ², or σ² for σ", "把 σ 与 σ² 弄混了")
                slips.append(Slip(*words, self._altered(swapped)))
        if hasattr(problem, "classes") and isinstance(how := getattr(problem, "covariance", None), str) and self._count:
            names = {
                "separate": ("separate covariances", "各类各自的协方差"),
                "pooled": ("the pooled covariance", "合并协方差"),
                "sum": ("the sum of the covariances", "协方差之和"),
            }
            for other, (english, chinese) in names.items():
                slips += [
                    Slip(
                        *_convention(f"it uses {english}", f"用的是{chinese}"),
                        self._altered(data | {"covariance": other}),
                    )
                ] * (other != how)
        if (is_standard := getattr(problem, "standardize", None)) is not None:
            words = _convention(
                "the features are standardised, or not, against the question", "是否标准化与题目要求不符"
            )
            slips.append(Slip(*words, self._altered(data | {"standardize": not is_standard})))
        if problem.kind in {"bayes", "naive-bayes"}:
            equal = [given | {"prior": f"1/{len(data['class'])}"} for given in data["class"]]
            slips.append(
                Slip(
                    Grade.WRONG,
                    say("the priors are forgotten", "漏掉了先验概率"),
                    self._altered(data | {"class": equal}),
                )
            )
        if loss and loss.matrix is not None:
            slips.append(
                Slip(
                    Grade.WRONG,
                    say("the losses are forgotten", "漏掉了损失"),
                    self._altered(data | {"loss": {k: v for k, v in data["loss"].items() if k == "reject"}}),
                )
            )
        return slips

    def _renamed_spread(self, old: str, new: str) -> Data:
        data = deepcopy(self.data)
        for normal in (given["normal"] for given in data.get("class", ()) if old in given.get("normal", ())):
            normal[new] = normal.pop(old)
        return data

    def _roundings(self, key: str) -> list[Slip]:
        if key in NAMED or self.right.loaded.ranges:
            return []
        return [slip for places in _PLACES for slip in self._rounded_to(places, key)]

    def _rounded_to(self, places: int, key: str) -> Iterator[Slip]:
        answers, data = self.answers, self.data

        def short(value: Any) -> str:
            return f"{float(value):.{places}f}"

        def rounded(name: str) -> Array:
            return np.round(self.right.at(name, {}), places)

        for is_inner in (True, False):
            result = nested(answers[key].result, lambda v, inner=is_inner: _with_rounded_parts(v, places, inner))  # type: ignore[misc]
            yield Slip(
                *_early("a root, logarithm or table value is", "根式、对数或查表的值"), self._with(**{key: result})
            )
        if "covariance" in answers and key != "scores":
            given = {
                "kind": "pca",
                "covariance": nested(answers["covariance"].result, short),
                "keep": len(answers["axes"].result),
            }
            yield Slip(*_early("the covariance is", "协方差矩阵"), self._altered(given))
        if "within" in answers and key in {"eigenvalues", "axes"} and np.linalg.det(rounded("within")):
            values, vectors = np.linalg.eig(np.linalg.solve(rounded("within"), rounded("between")))
            order = np.argsort(-values.real)
            found = values.real[order] if key == "eigenvalues" else vectors.real.T[order]
            yield Slip(
                *_early("the scatter matrices are", "散度矩阵"),
                self._with(**{key: found[: len(answers[key].result)].tolist()}),
            )
        if key == "scores" and (points := self._points()) is not None:
            yield Slip(*_early("the axes are", "投影方向"), self._with(scores=(points @ rounded("axes").T).tolist()))
        if key == "conditional_risks":
            posteriors = [{"name": f"{n}", "likelihood": short(p)} for n, p in enumerate(answers["posteriors"].result)]
            yield Slip(
                *_early("the posteriors are", "后验概率"),
                self._altered({"kind": "bayes", "class": posteriors, "loss": data["loss"]}),
            )
        if (
            self.problem.kind in {"bayes", "mqdf"}
            and self._count
            and getattr(self.problem, "covariance", "") == "separate"
        ):
            yield Slip(
                *_early("the means and covariances are", "均值和协方差"),
                self._altered(data | {"class": self._fitted(short)}),
            )

    def _points(self) -> Array | None:
        """What the axes are applied to."""
        if self.problem.kind == "lda":
            return np.array(
                sympy.Matrix.vstack(*(c.samples for c in getattr(self.problem, "classes", ()))), dtype=float
            )
        points = np.array(getattr(self.problem, "samples", ()), dtype=float)
        return None if getattr(self.problem, "standardize", False) else points - points.mean(axis=0)

    def _fitted(self, short: Callable[[Any], str]) -> list[Data]:
        classes = []
        for given, read in zip(self.data["class"], getattr(self.problem, "classes", ()), strict=True):
            if read.samples is None:
                return list(self.data["class"])
            mean, scatter = mean_and_scatter(read.samples)
            covariance = scatter / (read.samples.rows - getattr(self.problem, "ddof", 0))
            normal = {"mean": nested(list(mean), short), "covariance": nested(covariance.tolist(), short)}
            prior = (
                {"prior": given.get("prior", f"{read.samples.rows}/{self._count}")}
                if self.problem.kind == "bayes"
                else {}
            )
            classes.append({"name": given["name"], "normal": normal, **prior})
        return classes


def _with_rounded_parts(value: Any, places: int, is_inner: bool) -> Any:
    """With its innermost irrational parts rounded, as ln 2 ≈ 0.7, or else the arguments of Φ and exp."""
    if not isinstance(value, sympy.Basic):
        return value

    def short(part: Exact) -> Exact:
        return sympy.Rational(f"{float(part):.{places}f}")

    calls = [part for part in value.atoms(sympy.Function, sympy.Pow) if part.is_number and not part.is_Rational]
    if is_inner:
        return value.xreplace(
            {part: short(part) for part in calls if all(arg.is_Rational for arg in part.args) and short(part)}
        )
    looked_up = (part for part in calls if isinstance(part, Phi | sympy.exp))
    return value.xreplace(
        {part: part.func(short(part.args[0])) for part in looked_up} | {p: short(p) for p in value.atoms(PhiInverse)}
    )
