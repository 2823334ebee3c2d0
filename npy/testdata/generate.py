"""Has NumPy write the files that package npy's tests read.

Run it from any folder: python npy/testdata/generate.py
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"


def numbers(name: str) -> NDArray[Any]:
    """Returns a (2, 3, 4) array whose element i is 5*i, less i*1j if complex, or i % 3 == 1."""
    i = np.arange(24).reshape(2, 3, 4)
    if name == "bool":
        return np.asarray(i % 3 == 1)
    return np.asarray(5 * i - 1j * i if name.startswith("complex") else 5 * i).astype(name)


def particles(order: str, align: bool) -> NDArray[Any]:
    """Returns a (2, 3) array of structs with nested and array fields."""
    link = np.dtype([("kind", "i1"), ("weight", order + "f4")], align=align)
    fields = [
        ("alive", "?"),
        ("mass", order + "f8"),
        ("cell", order + "i2", (2, 3)),
        ("links", link, (2,)),
        ("wave", order + "c8"),
        ("tag", "u1"),
    ]
    a = np.zeros(6, np.dtype(fields, align=align))
    i = np.arange(6)
    a["alive"], a["mass"], a["wave"], a["tag"] = i % 2, i + 0.5, i + 2j, 200 + i
    a["cell"] = 300 * i[:, None, None] - np.arange(6).reshape(2, 3)
    a["links"]["kind"] = -i[:, None]
    a["links"]["weight"] = i[:, None] + np.array([0.25, 0.75])
    return a.reshape(2, 3)


def main() -> None:
    arrays: dict[str, Any] = {}
    for name in TYPES.split():
        a = numbers(name)
        arrays[name] = a
        arrays[name + "-big"] = a.astype(a.dtype.newbyteorder(">"))
        arrays[name + "-fortran"] = np.asfortranarray(a)
    np.savez_compressed(HERE / "numbers.npz", **arrays)

    np.savez(
        HERE / "shapes.npz",
        single=np.float32(2.5),
        empty=np.zeros((0,), "i4"),
        hollow=np.zeros((3, 0, 2), "f4"),
        deepest=np.full((1,) * 32, 7, "u1"),
        fortran=np.asfortranarray(np.arange(42, dtype=">i2").reshape(7, 3, 2)),
        bools=np.array([0, 1, 2, 255], "u1").view("?"),
    )

    gaps = np.zeros(2, {"names": ["a", "b"], "formats": ["<i2", "?"], "offsets": [3, 9], "itemsize": 15})
    gaps["a"], gaps["b"] = [-2, 300], [True, False]
    gaps.view("u1")[9] = 7
    np.savez_compressed(
        HERE / "structs.npz",
        aligned=particles("<", True),
        packed=particles("<", False),
        big=particles(">", False),
        fortran=np.asfortranarray(particles(">", True)),
        gaps=gaps,
        titled=np.array([(1, 2)], [(("A title", "a"), "u1"), ("b", "u1")]),
        nested=np.array([([[1, 2], [3, 4], [5, 6]],)], [("a", ("u1", (2,)), (3,))]),
        latin=np.array([(1, 2)], [("größe", "u1"), ('it\'s "a"\\\n', "u1")]),
    )

    for major in (1, 2, 3):
        with open(HERE / f"version{major}.npy", "wb") as file:
            a = np.array([(1.5,), (-2,)], [("温度" if major == 3 else "t", "<f4")])
            np.lib.format.write_array(file, a, version=(major, 0))

    np.savez_compressed(
        HERE / "refused.npz",
        objects=np.array([{}, 1], object),
        text=np.array(["ab"]),
        bytes=np.array([b"ab"]),
        dates=np.array(["2020-01-01"], "M8[D]"),
        durations=np.array([1], "m8[s]"),
        long=np.zeros(1, np.longdouble),
        complexlong=np.zeros(1, np.clongdouble),
        void=np.zeros(1, "V4"),
        field=np.zeros(1, [("x", "f4"), ("name", "U3")]),
        deep=np.zeros((1,) * 33),
    )


if __name__ == "__main__":
    main()
