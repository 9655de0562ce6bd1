"""The marks that each step of a solution earns."""

from collections.abc import Sequence

from ..problems.solution import Solution, Work


def scheme(solution: Solution, marks: float) -> list[float]:
    """By the work in each step and whether it reaches an answer. In whole marks, or halves if there are too few."""
    ends = {max(answer.steps, default=0) + 1 for answer in solution.listed}
    weights = [
        0 if step.is_given else _effort(step) + (number in ends) for number, step in enumerate(solution.steps, 1)
    ]
    earning = sum(map(bool, weights))
    unit = 1 if marks % 1 == 0 and marks >= earning else 0.5
    units = round(marks / unit)
    least = int(units >= earning)
    shares = apportioned(units - least * earning, weights)
    return [(share + least if weight else 0) * unit for share, weight in zip(shares, weights, strict=True)]


def apportioned(total: int, weights: Sequence[float]) -> list[int]:
    """Whole shares by the largest remainders. In a tie the later gets more."""
    quotas = [total * weight / sum(weights) for weight in weights]
    shares = list(map(int, quotas))
    for place in sorted(range(len(quotas)), key=lambda n: (-(quotas[n] % 1), -n))[: total - sum(shares)]:
        shares[place] += 1
    return shares


def _effort(step: Work) -> int:
    return 1 + min(4, len(step.formulas)) + min(6, len(step.table) // 2)
