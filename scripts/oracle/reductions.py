"""Every reduction, for every type, over every choice of axes and layout."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from answers import Case, Group, cases
from inputs import LAYOUTS, TYPES, edges, extremes, holed, ordinary

# The scale of each function's rounding error. {x} is the operand, {o} the options.
SUM = "nansum(abs({x} * 1.0){o})"
MEAN = "nanmean(abs({x} * 1.0){o})"
PRODUCT = "abs(result) * maximum(sqrt(size({x})), 1)"
VARIANCE = "result + 1e-5 * nanmean(abs({x} * 1.0)**2{o})"
DEVIATION = "result + " + MEAN
SCALES = {
    **dict.fromkeys(["sum", "nansum"], SUM),
    **dict.fromkeys(["mean", "nanmean"], MEAN),
    **dict.fromkeys(["prod", "nanprod"], PRODUCT),
    **dict.fromkeys(["var", "nanvar"], VARIANCE),
    **dict.fromkeys(["std", "nanstd"], DEVIATION),
    "norm": "result",
    # Which of -0.0 and 0.0 is the extreme depends on the order, in NumPy too.
    **dict.fromkeys(["min", "max", "nanmin", "nanmax"], "0"),
    **dict.fromkeys(["argmin", "argmax", "nanargmin", "nanargmax"], "0"),
    **dict.fromkeys(["any", "all", "count_nonzero"], "0"),
}
NOT_PRODUCTS = tuple(scale for scale in SCALES.values() if scale != PRODUCT)
AXES = ["", ", axis=0", ", axis=1, keepdims=True", ", axis=-1", ", axis=(0, 2)"]


def reduction(name: str, x: str, options: str, more: str = "") -> Case:
    scale = SCALES[name].format(x=x, o=options)
    return Case(f"{name}({x}{options}{more})", scale, "either")


def every_reduction() -> Iterator[Case]:
    """Those over the same axes come together, so that a batch of them is few kernels."""
    for layout, axes, name in product(LAYOUTS, AXES, SCALES):
        operand = "holed" if name.startswith("nan") else "a"
        yield reduction(name, layout.format(operand), axes)
    for x, axes, scales in [
        ("edges", ", axis=1", None),
        ("edges.T", ", axis=0", None),
        ("edges", "", None),
        ("a[1, 2, 3]", "", None),
        ("extremes", ", axis=1", (SUM, "0")),
        # Several work-groups share a row, or a column.
        ("tile(long, 9)", "", NOT_PRODUCTS),
        ("tile(long, 9).reshape(-1, 3)", ", axis=0", NOT_PRODUCTS),
        ("tile(long, 9).reshape(3, -1)", ", axis=1", NOT_PRODUCTS),
    ]:
        for name, scale in SCALES.items():
            if scales is None or scale in scales:
                yield reduction(name, x, axes)


def with_options() -> Iterator[Case]:
    for name in ["var", "std", "nanvar", "nanstd"]:
        yield reduction(name, "holed", ", axis=2", ", ddof=1")
        yield reduction(name, "a", ", axis=0", ", ddof=3")
    for name in ["sum", "prod", "mean"]:
        yield reduction(name, "a", ", axis=()")
        yield reduction(name, "a", ", axis=1", ", dtype=complex128")
    for order, layout in product(["0", "1", "2", "4", "inf", "-inf", "-1"], LAYOUTS):
        yield reduction("norm", layout.format("a"), ", axis=1", f", ord={order}")
    for order in ["1", "-1", "inf", "-inf", "'fro'"]:
        yield reduction("norm", "a", ", axis=(2, 0)", f", ord={order}")
        yield reduction("norm", "a[0]", ", keepdims=True", f", ord={order}")
    for x, y in [
        ("long", "long[::-1]"),
        ("a", "a[0, 0]"),
        ("a[0]", "a[1].T"),
        ("a", "a.transpose(1, 2, 0)"),
        ("a[:, :, :0]", "a[0].T[:0]"),
        ("a[0, 0, 0]", "a"),
    ]:
        yield Case(f"dot({x}, {y})", f"dot(abs({x} * 1.0), abs({y} * 1.0))")
    yield Case("vdot(a, a.T)", "vdot(abs(a * 1.0), abs(a.T * 1.0))")
    yield from cases("trace(a)   trace(a, 1, 2, 1)", "6")
    yield from cases("sum(a, where=a != 0, initial=1)   outer(a[0], a[1, 0])", "60")
    yield from cases(
        """
        max(a, axis=1, initial=1)   min(a[:, :0], axis=1, initial=1)
        min(a, axis=0, where=a[0] != a[0, 0, 0], initial=1)   all(a, where=a != 0)
        array_equal(a, a.T.T)   array_equal(a, a.T)   array_equal(a, a[::-1])
        """
    )
    yield Case("ptp(a, axis=1)", "abs(result)", "either")


def groups() -> Iterator[Group]:
    for dtype in TYPES:
        inputs = {
            "a": ordinary(dtype, 3, 4, 5),
            "holed": holed(dtype, 3, 4, 5),
            "long": ordinary(dtype, 601),
            "edges": edges(dtype),
            "extremes": extremes(dtype),
        }
        every = [*every_reduction(), *with_options()]
        yield Group(dtype.name, inputs, [replace(case, sums=True) for case in every])
    small = {"i": ordinary(np.dtype("i1"), 4, 9), "x": ordinary(np.dtype("f4"), 4, 9)}
    accumulators = [
        *cases("sum(i, dtype=int8)   prod(i | 1, 1, uint16)   sum(i, dtype=bool)"),
        *cases("sum(x * 4, 1, int32)   mean(i, dtype=int64)   mean(i, 1, int32)"),
        *cases("mean(i, dtype=float32)   sum(x, dtype=float64)", "100"),
        *cases("var(x.astype(float64) + 1e6)   std(i, dtype=float32)", "1e2"),
        *cases(
            """
            sum(x, axis=2)   sum(x, axis=(0, 0))   argmax(x, axis=(0, 1))
            sum(x, axis=1.0)   norm(x, ord='max')   max(x, where=x > 0)   dot(x, x)
            max(x, [1, 0])   sum(x, True)
            """,
            outcome="refusal",
        ),
    ]
    yield Group("accumulators", small, accumulators)
