"""The workloads that CLBlast has a routine for, called through ctypes on PyOpenCL's handles."""

import ctypes
from collections.abc import Callable
from ctypes import c_float, c_size_t, c_void_p
from typing import Any

from pyopencl import array

ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112


def workloads(x: Any, y: Any, rows: int, side: int) -> dict[str, Callable[[], Any]]:
    library, queue = ctypes.CDLL("libclblast.so.1"), c_void_p(x.queue.int_ptr)
    n, columns = x.size, x.size // rows
    ones = array.zeros(x.queue, columns, x.dtype, allocator=x.allocator) + 1

    def call(routine: str, flags: list[int], *args: Any) -> None:
        """An array is passed as its buffer and an offset of 0."""
        converted: list[object] = []
        for arg in args:
            if hasattr(arg, "base_data"):
                converted += [c_void_p(arg.base_data.int_ptr), c_size_t(0)]
            else:
                converted.append(c_float(arg) if isinstance(arg, float) else c_size_t(arg))
        if status := getattr(library, f"CLBlastS{routine}")(*flags, *converted, ctypes.byref(queue), None):
            raise RuntimeError(f"CLBlastS{routine} gave status {status}")

    def fresh(*shape: int) -> Any:
        return array.empty(x.queue, shape, x.dtype, allocator=x.allocator)

    def copy() -> Any:
        call("copy", [], n, x, 1, out := fresh(n), 1)
        return out

    def total() -> Any:
        call("sum", [], n, out := fresh(), x, 1)
        return out

    def dot() -> Any:
        call("dot", [], n, out := fresh(), x, 1, y, 1)
        return out

    def sums(form: int, length: int) -> Any:
        # gemv scales what the result held, which could be NaN.
        out = array.zeros(x.queue, length, x.dtype, allocator=x.allocator)
        call("gemv", [ROW_MAJOR, form], rows, columns, 1.0, x, columns, ones, 1, 0.0, out, 1)
        return out

    def transpose() -> Any:
        call("omatcopy", [ROW_MAJOR, TRANSPOSED], rows, columns, 1.0, x, columns, out := fresh(columns, rows), rows)
        return out

    def matmul() -> Any:
        out = fresh(side, side)
        call("gemm", [ROW_MAJOR, AS_IS, AS_IS], side, side, side, 1.0, x, side, y, side, 0.0, out, side)
        return out

    return {
        "copy": copy,
        "sum": total,
        "dot": dot,
        "sum-axis0": lambda: sums(TRANSPOSED, columns),
        "sum-axis1": lambda: sums(AS_IS, rows),
        "transpose": transpose,
        "matmul": matmul,
    }
