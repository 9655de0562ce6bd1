"""The marks that each step of a solution earns."""

from ..problems.solution import Solution, Work


def scheme(solution: Solution, marks: float) -> list[float]:
    """By the work in each step and whether it reaches an answer. In whole marks, or halves if there are too few."""
    ends = {answer.steps for answer in solution.listed}
    weights = [
        0 if step.is_given else _effort(step) + (number in ends) for number, step in enumerate(solution.steps, 1)
    ]
    earning = sum(map(bool, weights))
    unit = 1 if marks % 1 == 0 and marks >= earning else 0.5
    units = round(marks / unit)
    least = int(units >= earning)
    quotas = [(units - least * earning) * weight / sum(weights) for weight in weights]
    shares = [least * bool(weight) + int(quota) for weight, quota in zip(weights, quotas, strict=True)]
    for place in sorted(range(len(quotas)), key=lambda n: (-(quotas[n] % 1), -n))[: units - sum(shares)]:
        shares[place] += 1
    return [share * unit for share in shares]


def _effort(step: Work) -> int:
    return 1 + min(4, len(step.formulas)) + min(6, len(step.table) // 2)
