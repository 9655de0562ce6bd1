"""The type and standard form of the curve xᵀAx + bᵀx + c = 0."""

import sympy

from ....proof.words import say
from ...display import side_by_side
from ...eigen import axes_of, show_direction, unit
from ...forms import Names
from ...schema import coordinates
from ...solution import Sheet
from ...tidy import tidy
from ...values import Exact

TYPE_NAMES = {
    "line": "直线",
    "two lines": "两条直线",
    "circle": "圆",
    "ellipse": "椭圆",
    "parabola": "抛物线",
    "hyperbola": "双曲线",
    "empty": "不存在",
}


_SPELLINGS = {name: [chinese] for name, chinese in TYPE_NAMES.items()} | {
    "line": ["直线", "straight line", "hyperplane", "linear"]
}


def classify(sheet: Sheet, A: Exact, b: Exact, c: Exact) -> None:
    signs = sheet.signs
    if not any(map(signs.of, A)):
        kind = _straight(sheet, b, c)
    else:
        kind = (_central if signs.of(tidy(A.det())) else _parabolic)(sheet, A, b, c)
    if kind == "empty":
        sheet.step(
            "The function never changes its sign, so there is no boundary: one class is chosen everywhere.",
            "该函数不变号，所以不存在决策面，处处判为同一类。",
        )
    sheet.answer(
        "surface_type",
        "Type of the surface",
        "决策面的类型",
        kind,
        shown=say(kind, TYPE_NAMES[kind]),
        form=Names(choices=_SPELLINGS),
    )


def _straight(sheet: Sheet, b: Exact, c: Exact) -> str:
    if not any(map(sheet.signs.of, b)):
        return "empty"
    solved = int(sheet.signs.of(b[1]) != 0)
    name, other = coordinates(2)[solved], coordinates(2)[1 - solved]
    line = tidy(-b[1 - solved] / b[solved]) * other + tidy(-c / b[solved])
    sheet.step("It is a line.", "这是一条直线。", f"{sheet.show(name)} {_with_decimals(sheet, line)}")
    return "line"


def _with_decimals(sheet: Sheet, polynomial: Exact) -> str:
    show, variables = sheet.show, set(coordinates(2))
    if not polynomial.free_symbols or not polynomial.free_symbols <= variables:
        return show.equals(polynomial)
    terms = sympy.Poly(polynomial, *coordinates(2)).terms()
    rounded = sum(
        (c if c.is_Integer else c.evalf()) * sympy.prod(map(pow, coordinates(2), powers)) for powers, c in terms
    )
    return f"= {show(polynomial)}" + ("" if all(c.is_Rational for _, c in terms) else rf" \approx {show(rounded)}")


def _frame(sheet: Sheet, A: Exact, origin: Exact, directions: list[Exact]) -> list[Exact]:
    """Coordinates along the axes of the curve, from its centre or vertex."""
    if A.is_diagonal():
        return [tidy(abs(d).dot(sympy.Matrix(coordinates(2)) - origin)) for d in map(unit, directions)]
    lines = [show_direction(sheet, rf"\mathbf{{u}}_{n}", direction) for n, direction in enumerate(directions, 1)]
    origin_text = sheet.show.point(origin)
    sheet.step(
        rf"Its axes are the eigenvectors of $\mathbf{{W}}$. Let $y_1$ and $y_2$ be the coordinates along them, "
        f"from ${origin_text}$.",
        rf"曲线的主轴是 $\mathbf{{W}}$ 的特征向量。以 ${origin_text}$ 为原点，记沿两轴的坐标为 $y_1$、$y_2$。",
        *lines,
    )
    return list(sympy.symbols("y_1 y_2"))


def _squared(sheet: Sheet, coordinate: Exact) -> str:
    return rf"\left({sheet.show(coordinate)}\right)^2" if not coordinate.is_Symbol else f"{sheet.show(coordinate)}^2"


def _central(sheet: Sheet, A: Exact, b: Exact, c: Exact) -> str:
    signs, show = sheet.signs, sheet.show
    centre = tidy(-A.inv() * b / 2)
    level = tidy(-c - b.dot(centre) / 2)
    is_closed = signs.of(tidy(A.det())) > 0
    if is_closed and signs.of(level) * signs.of(A[0, 0]) <= 0:
        return "empty"
    axes = sorted(axes_of(signs, A), key=lambda axis: axis.direction[0] == 0)
    if signs.of(level) == 0:
        sheet.step(
            f"It is two lines that cross at ${show.point(centre)}$.", f"这是相交于 ${show.point(centre)}$ 的两条直线。"
        )
        return "two lines"
    frame, squares = (
        _frame(sheet, A, centre, [axis.direction for axis in axes]),
        [tidy(level / axis.value) for axis in axes],
    )
    terms = sorted(zip(squares, frame, strict=True), key=lambda term: signs.of(term[0]) < 0)
    sizes = [tidy(signs.of(square) * square) for square, _ in terms]
    fractions = [
        rf"\frac{{{_squared(sheet, along)}}}{{{name}^2}}" for name, (_, along) in zip("ab", terms, strict=True)
    ]
    kind = "hyperbola" if not is_closed else "circle" if signs.compare(*sizes) == 0 else "ellipse"
    halves = [f"{name} {show.equals(sympy.sqrt(size))}" for name, size in zip("ab", sizes, strict=True)]
    sheet.step(
        f"It is {'an' if kind == 'ellipse' else 'a'} {kind} with the centre ${show.point(centre)}$, "
        "and with these half-axes.",
        f"这是中心在 ${show.point(centre)}$ 的{TYPE_NAMES[kind]}，其标准方程和半轴如下。",
        f"{fractions[0]} {'+' if is_closed else '-'} {fractions[1]} = 1",
        side_by_side(halves),
    )
    return kind


def _parabolic(sheet: Sheet, A: Exact, b: Exact, c: Exact) -> str:
    signs, show = sheet.signs, sheet.show
    across, along = sorted(axes_of(signs, A), key=lambda axis: signs.of(axis.value) == 0)
    slope, shift = tidy(b.dot(along.unit)), tidy(-b.dot(across.unit) / (2 * across.value))
    level = tidy(c - across.value * shift**2)
    if signs.of(slope) == 0:
        side = signs.of(-level / across.value)
        if side > 0:
            position = show(tidy(across.unit.dot(sympy.Matrix(coordinates(2)))))
            roots = [tidy(shift + sign * sympy.sqrt(-level / across.value)) for sign in (-1, 1)]
            sheet.step(
                "It is two parallel lines.",
                "这是两条平行直线。",
                *(f"{position} {show.equals(root)}" for root in roots),
            )
        return "two lines" if side > 0 else "empty"
    vertex = tidy(shift * across.unit - level / slope * along.unit)
    frame = _frame(sheet, A, vertex, [across.direction, along.direction])
    lines = [f"{show(frame[1])} = {show.factor(tidy(-across.value / slope))} {_squared(sheet, frame[0])}"]
    if A.is_diagonal():
        name = coordinates(2)[along.direction[0] == 0]
        lines.append(
            f"{show(name)} "
            f"{_with_decimals(sheet, sympy.expand(name - frame[1] - across.value / slope * frame[0] ** 2, log=False))}"
        )
    sheet.step(
        f"It is a parabola with the vertex ${show.point(vertex)}$.",
        f"这是顶点在 ${show.point(vertex)}$ 的抛物线。",
        *lines,
    )
    return "parabola"
