"""NumPy's functions for PyTorch, where its own have other names, arguments or results. `np.f` is `np_f`."""

import math
from collections.abc import Sequence
from typing import Any

import torch

Tensor = Any
Axes = int | tuple[int, ...] | None

DEVICE = "cpu"  # of new tensors

np_newaxis = None
np_power = torch.pow
np_rint = torch.round
np_copy = torch.clone
np_expand_dims = torch.unsqueeze
np_equal = torch.eq
np_mod = torch.remainder
np_invert = torch.bitwise_not


def is_number(x: object) -> bool:
    return not isinstance(x, torch.Tensor)


def np_index(i: Any) -> Any:
    """PyTorch takes bytes for a mask, and refuses other small integers."""
    return i.int() if not is_number(i) and i.dtype in (torch.uint8, torch.int8, torch.int16) else i


def np_astype(x: Tensor, dtype: Any) -> Tensor:
    return x.to(dtype)


def np_size(x: Tensor) -> Any:
    return x.numel()


def np_array(items: Any, dtype: Any = None) -> Tensor:
    return torch.tensor(items, dtype=dtype, device=DEVICE)


def np_arange(*bounds: float, dtype: Any = None) -> Tensor:
    return torch.arange(*bounds, dtype=dtype, device=DEVICE)


def np_linspace(start: float, stop: float, num: int, dtype: Any = torch.float64) -> Tensor:
    return torch.linspace(start, stop, num, dtype=dtype, device=DEVICE)


def np_eye(n: int, dtype: Any = torch.float64) -> Tensor:
    return torch.eye(n, dtype=dtype, device=DEVICE)


def np_full(shape: int | tuple[int, ...], value: float, dtype: Any = torch.float64) -> Tensor:
    return torch.full((shape,) if isinstance(shape, int) else shape, value, dtype=dtype, device=DEVICE)


def np_zeros(shape: int | tuple[int, ...], dtype: Any = torch.float64) -> Tensor:
    return np_full(shape, 0, dtype)


def np_ones(shape: int | tuple[int, ...], dtype: Any = torch.float64) -> Tensor:
    return np_full(shape, 1, dtype)


np_empty = np_zeros


def np_meshgrid(*vectors: Tensor, indexing: str = "xy") -> Any:
    return torch.meshgrid(*vectors, indexing=indexing)


def np_maximum(a: Any, b: Any) -> Tensor:
    return np_maximum(b, a) if is_number(a) else a.clamp(min=b) if is_number(b) else torch.maximum(a, b)


def np_minimum(a: Any, b: Any) -> Tensor:
    return np_minimum(b, a) if is_number(a) else a.clamp(max=b) if is_number(b) else torch.minimum(a, b)


def np_clip(x: Tensor, low: Any, high: Any) -> Tensor:
    return x.clamp(low, high) if is_number(low) == is_number(high) else np_minimum(np_maximum(x, low), high)


def np_arctan2(y: Tensor, x: Any) -> Tensor:
    return torch.atan2(y, torch.full_like(y, x) if is_number(x) else x)


def np_dot(a: Tensor, b: Tensor) -> Tensor:
    return a @ b


def axes_of(x: Tensor, axis: Axes) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else (axis,) if isinstance(axis, int) else axis


def np_sum(x: Tensor, axis: Axes = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    return torch.sum(x, axes_of(x, axis), keepdims, dtype=dtype)


def np_prod(x: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return x.prod() if axis is None else x.prod(axis, keepdims)


def np_mean(x: Tensor, axis: Axes = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    return torch.mean(x if x.is_floating_point() else x.double(), axes_of(x, axis), keepdims, dtype=dtype)


def np_var(x: Tensor, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return torch.var(x, axes_of(x, axis), correction=ddof, keepdim=keepdims)


def np_std(x: Tensor, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return torch.std(x, axes_of(x, axis), correction=ddof, keepdim=keepdims)


def np_nanstd(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    axes = axes_of(x, axis)
    return torch.nanmean((x - torch.nanmean(x, axes, True)) ** 2, axes, keepdims).sqrt()


def np_min(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return torch.amin(x, axes_of(x, axis), keepdims)


def np_max(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return torch.amax(x, axes_of(x, axis), keepdims)


def np_argmax(x: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """PyTorch's own refuses bools."""
    return torch.argmax(x.byte() if x.dtype == torch.bool else x, axis, keepdims)


def np_count_nonzero(x: Tensor, axis: Axes = None) -> Tensor:
    return np_sum(x != 0, axis)


def np_linalg_norm(x: Tensor, ord: float = 2, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return torch.linalg.vector_norm(x, ord, axes_of(x, axis), keepdims)


def np_cumsum(x: Tensor, axis: int | None = None, dtype: Any = None) -> Tensor:
    return x.ravel().cumsum(0, dtype=dtype) if axis is None else x.cumsum(axis, dtype=dtype)


def np_cumprod(x: Tensor, axis: int | None = None) -> Tensor:
    return x.ravel().cumprod(0) if axis is None else x.cumprod(axis)


def np_maximum_accumulate(x: Tensor, axis: int = 0) -> Tensor:
    return x.cummax(axis).values


def np_minimum_accumulate(x: Tensor, axis: int = 0) -> Tensor:
    return x.cummin(axis).values


def np_sort(x: Tensor, axis: int = -1) -> Tensor:
    return x.sort(axis).values


def np_argsort(x: Tensor, axis: int = -1, kind: str = "stable") -> Tensor:
    return x.argsort(dim=axis, stable=kind == "stable")


def np_quantile(x: Tensor, q: float, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """PyTorch's own refuses long inputs, and its median is the lower of two."""
    ordered, axis = (np_sort(x.ravel()), 0) if axis is None else (np_sort(x, axis), axis)
    at = q * (ordered.shape[axis] - 1)
    result = torch.lerp(ordered.narrow(axis, math.floor(at), 1), ordered.narrow(axis, math.ceil(at), 1), at % 1)
    return result if keepdims else result.squeeze(axis)


def np_median(x: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return np_quantile(x, 0.5, axis, keepdims)


def np_percentile(x: Tensor, q: float, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return np_quantile(x, q / 100, axis, keepdims)


def np_bincount(keys: Tensor, weights: Tensor = None, minlength: int = 0) -> Tensor:
    """The keys must be below minlength: PyTorch's own has a length that depends on them, and cannot be compiled."""
    values = torch.ones_like(keys, dtype=torch.int64) if weights is None else weights.double()
    return values.new_zeros(minlength).index_add(0, np_index(keys), values)


def np_transpose(x: Tensor, *axes: Any) -> Tensor:
    return x.permute(*axes) if axes else x.permute(tuple(range(x.ndim - 1, -1, -1)))


def np_flip(x: Tensor, axis: Axes = None) -> Tensor:
    return x.flip(axes_of(x, axis))


def np_roll(x: Tensor, shift: int | tuple[int, ...], axis: Axes = None) -> Tensor:
    return x.roll(shift) if axis is None else x.roll(shift, axis)


def np_repeat(x: Tensor, repeats: int, axis: int | None = None) -> Tensor:
    return x.repeat_interleave(repeats, axis)


def np_take(x: Tensor, indices: Tensor, axis: int | None = None) -> Tensor:
    return x.ravel()[np_index(indices)] if axis is None else x[(slice(None),) * (axis % x.ndim) + (np_index(indices),)]


def np_take_along_axis(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    return torch.take_along_dim(x, indices.long(), axis)


def np_pad(x: Tensor, widths: Any, mode: str = "constant", constant_values: float = 0) -> Tensor:
    pairs: Sequence[Any] = (widths, widths) if isinstance(widths, int) else widths
    pairs = [pairs] * x.ndim if isinstance(pairs[0], int) else pairs
    if mode == "constant":
        return torch.nn.functional.pad(x, [n for pair in pairs[::-1] for n in pair], value=constant_values)
    for axis, (before, after) in enumerate(pairs):
        n = x.shape[axis]
        i = torch.arange(-before, n + after, device=x.device)
        i = {"edge": i.clamp(0, n - 1), "wrap": i % n, "reflect": n - 1 - (n - 1 - i.abs()).abs()}[mode]
        x = x.index_select(axis, i) if before or after else x
    return x
