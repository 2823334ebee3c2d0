"""Writes the fixtures for nd's element-wise functions.

    python scripts/elementwise/fixtures.py nd/testdata

elementwise.json.gz lists the cases. elementwise.bin.gz holds their arrays, little-endian.
"""

import gzip
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# NumPy's wider loops fuse multiplications and use other approximations, so its
# answers would depend on the processor.
os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"

import numpy as np
from inputs import TYPES, WEAK, Array, Operand, Scalar, edges, pair, singles
from oracle import BINARY, OPERATORS, UNARY, Function, alternate, clip

type Case = tuple[str, Function, tuple[Operand, ...]]


def binary_operands(name: str) -> Iterator[tuple[Operand, Operand]]:
    for a in TYPES:
        for b in TYPES:
            x, y = pair(a, b)
            yield x, y
            if name == "Pow" and a.kind in "biu" and b.kind == "i":
                yield x, np.where(y < 0, ~y, y)
        for scalar in [*WEAK, *([2, -1, 0.5, 0] if name == "Pow" else [])]:
            yield edges(a), scalar
            yield scalar, edges(a)
    for dtype in np.dtype("u1"), np.dtype("f4"):
        yield edges(dtype)[2:6].reshape(4, 1), edges(dtype)[:3]


def cases() -> Iterator[Case]:
    for name, f in UNARY.items():
        for dtype in TYPES:
            yield name, f, (singles(dtype),)
    for name, f in BINARY.items():
        for operands in binary_operands(name):
            yield name, f, operands
    for a, b in binary_operands("Where"):
        yield "Where", np.where, (alternate(a, b), a, b)
    for dtype in TYPES:
        yield "Where", np.where, (edges(dtype), 1, 2.5)
        for bound in TYPES:
            x, low = pair(dtype, bound)
            yield "Clip", clip, (x, low, np.roll(low, 5))
        for bounds in (1, 6), (-1000, 2**40), (1000, 2000), (6, 1), (0.5, 6), (-2, np.nan):
            yield "Clip", clip, (edges(dtype), *bounds)
    scalars: list[Scalar] = [False, True, 0, 3, -7, 39, 2.5, -0.5, 1.5 - 2j]
    for left in scalars:
        for name in "Sqrt", "Sin", "Floor", "Square", "Sign", "IsNaN":
            yield name, getattr(np, name.lower()), (left,)
        for name, f in ("Neg", lambda x: -x), ("Positive", lambda x: +x), ("Abs", abs):
            yield name, f, (left,)
        for right in scalars:
            for name, f in (OPERATORS | {"Maximum": np.maximum, "Hypot": np.hypot}).items():
                yield name, f, (left, right)


def loop_types(name: str, f: Function, operands: tuple[Operand, ...], result: Array) -> list[str] | None:
    """Finds types to which the operands can be cast beforehand without changing the result."""
    if np.ndim(result) != 1 or name.startswith("AsType"):
        return None
    values = operands[1:] if name == "Where" else operands[:1] if name == "Ldexp" else operands
    common = np.result_type(*values)
    candidates = [result.dtype, result.real.dtype, common, np.result_type(common, 1.0)]
    if (
        result.dtype == bool
        and not name.startswith("IsClose")
        and all(np.asarray(x).dtype.kind in "biu" for x in values)
    ):
        candidates = [dtype for dtype in candidates if dtype.kind in "biu"]  # integers compare exactly
    for dtype in candidates:
        if not name.startswith("Logical") and not all(holds(dtype, x) for x in values):
            continue
        types = [np.dtype(bool), dtype, dtype] if name == "Where" else [dtype] * len(operands)
        if name == "Ldexp":
            types[1] = np.dtype("i4")
        try:
            again = f(*(np.broadcast_to(x, result.shape).astype(t) for x, t in zip(operands, types, strict=True)))
        except (TypeError, ValueError):
            continue
        if again.dtype == result.dtype and again.tobytes() == result.tobytes():
            return [t.name for t in types] if name != "Ldexp" or holds(types[1], operands[1]) else None
    return None


def holds(dtype: np.dtype[Any], x: Operand) -> bool:
    if isinstance(x, np.ndarray):
        return np.can_cast(x.dtype, dtype)
    return np.result_type(x, dtype) == dtype and (dtype.kind not in "iu" or bool(np.array(x).astype(dtype) == x))


class Store:
    """Holds each distinct array once."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.offsets: dict[bytes, int] = {}

    def describe(self, value: Any) -> dict[str, Any]:
        array: Array = np.asarray(np.ma.getdata(value))
        raw = array.astype(array.dtype.newbyteorder("<")).tobytes()
        if raw not in self.offsets:
            self.offsets[raw] = len(self.data)
            self.data += raw
        entry = {"type": array.dtype.name, "shape": array.shape, "at": self.offsets[raw]}
        if type(value) in (bool, int, float, complex):
            entry["weak"] = True
        if np.ma.is_masked(value):
            entry["unchecked"] = np.flatnonzero(value.mask).tolist()
        return entry


def main(folder: Path) -> None:
    np.seterr(all="ignore")
    store, listing = Store(), []
    for name, f, operands in cases():
        entry: dict[str, Any] = {"func": name, "args": [store.describe(x) for x in operands]}
        try:
            result = f(*operands)
            if np.asarray(result).dtype == object:
                raise OverflowError("an integer of more than 64 bits")
            entry["want"] = store.describe(result)
        except (TypeError, ValueError, OverflowError, ZeroDivisionError):
            pass  # a case without "want" is a refusal
        else:
            if loop := loop_types(name, f, operands, result):
                entry["loop"] = loop
        listing.append(entry)
    text = json.dumps(listing, separators=(",", ":")).encode()
    (folder / "elementwise.json.gz").write_bytes(gzip.compress(text, mtime=0))
    (folder / "elementwise.bin.gz").write_bytes(gzip.compress(store.data, mtime=0))
    print(f"NumPy {np.__version__}: {len(listing)} cases, {sum('want' not in e for e in listing)} of them refusals")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
