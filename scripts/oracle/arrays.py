"""Creation, views, joins and indexing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from answers import Case, Group, cases
from inputs import LAYOUTS, TYPES, edges, extremes, ordinary, structs

# x has three axes. NumPy refuses some of these for an empty x, or for some types.
MOVES = """
x   x.T   x.mT   x.transpose((1, 0, 2))   swapaxes(x, 2, 0)   moveaxis(x, (0, 1), (2, 0))
x.reshape(-1)   x.reshape(x.shape[2], -1)[::-2]   x.ravel('F')   x.T.flatten()[3:]
x[:1, :, :1].squeeze()   expand_dims(x, (0, -1))   flip(x)   flip(x, 1)   rot90(x)
diagonal(x)   diagonal(x, -1, 2, 0)
broadcast_to(x[:, None], (2, len(x), 2) + x.shape[1:])
x[1]   x[-1, ..., None, 1]   x[::-1, 1:, -2::-2]   x[5:2]   x[1:, 1:][:, ::-1][1]
concatenate([x, x[::-1]])   concatenate([x, x[..., :1], x], -1)   stack([x, flip(x)], 2)
tile(x, (2, 1, 2))   repeat(x, 2, 1)   roll(x, 7)   roll(x, (1, -2), (0, 2))
pad(x, ((0, 1), (2, 0), (1, 1)))   pad(x, 1, 'edge')   pad(x[0], (4, 7), 'reflect')
pad(x[0], (7, 4), 'symmetric')   pad(x[0], 6, 'wrap')
take(x, i)   take(x, i, 2)   take(x, far, 1, mode='clip')   take(x, far, 0, mode='wrap')
take(x, far)   take_along_axis(x, i[:1, None], 2)
x[i]   x[:, :, i]   x[i, :, i[0]]   x[:, i[0] % 2, i]   x[1, :, i]   x[[]]
x[arange(len(x)) != 1]   x[arange(x.size).reshape(x.shape) % 3 == 0]
x = x.copy(); x[1:, ..., ::2] = x[:-1, ..., ::2]; x
x = x.copy(); x[[0, 2, 0]] = x[:3]; x
zeros_like(x)   where(arange(x.shape[2]) % 2 == 0, x, x[::-1])
"""

NUMERIC_MOVES = """
diff(x)   diff(x, 2, 0, prepend=x[:1])   ones_like(x)   full_like(x, 3)   x.real   x.imag
pad(x, 1, constant_values=1)   x = x.copy(); x[x != 0] = 1; x
"""

CREATION = """
zeros((2, 3), T)   ones(3, T)   zeros((), T)   ones((2, 0), T)   full((2, 2), 7, T)
full((2, 3), a[0, 0, :3])   eye(3, dtype=T)   eye(2, 4, 1, T)   eye(4, 2, -3, T)   eye(0, dtype=T)
identity(2, T)   array([[1, 0], [2.5, True]], T)   array([a[0, 0], a[1, 1]])   T(1)
array([a[0, 0, 0], 1])   array([], T)   zeros_like(a, shape=2)   array([1, 2] * 20, T)
edges.T   extremes[::-1]   concatenate([edges, extremes])   edges[[-1, 0], ::-1]
concatenate([a[0, 0], ones(2, int8)])   stack([a[0, 0], ones(5, float16)])
a.view(uint8)   a[1:, :, 1:].view(uint8)
"""

RANGES = """
arange(5, dtype=T)   arange(9, 2, -3, T)   arange(3, 3, dtype=T)   arange(1, 3, 0.5, T)
linspace(0, 8, 5, dtype=T)   linspace(1, 9, 4, False, dtype=T)   linspace(2, 3, 1, dtype=T)
"""

EXACT = """
arange(4)   arange(2.0)   arange(-3, 3)   arange(5, 1)   arange(0, 1, 0.25)   arange(stop=3)
arange(1, step=0.5)   arange(2**61, 2**61 + 3)   arange(a.shape[0] * 2)   arange(i[0, 1] + 2)
linspace(0, 1, 0)   linspace(-5, 5, 11)   linspace(0, 10, 4, dtype=int)   linspace(3, 3, 3)
linspace(float32(0), 1, 5)   linspace(-1, 1, 4, dtype=int8)   logspace(0, 3, 4, base=2, dtype=int)
zeros(2)   zeros([2, 1], 'i2')   ones(2, 'float32')   ones(2, bool)   ones(1, complex)
full(2, 1.5)   full(2, 3)   full(2, True)   full(2, 2.7, int)   full_like(i, 2.7)
zeros(i.shape, a.dtype)   ones_like([1, 2])   zeros_like(a, int8)
array([1, 2.5])   array([True, 2])   array([1, 2j])   array([[], []])   array(3)   array([2**63])
array([1, 2**63])   array([-1, 2**63])   array([0.1] * 40)   array([0.1] * 40, float32)
array([-1.9, 1.9], int8)   asarray(a, int16)   array([i, i])   array(((1, 2), [3, 4]))
meshgrid([1, 2, 3], [4.0, 5])   meshgrid(i, [1], [2, 3], indexing='ij')
meshgrid([1, 2, 3], [4, 5], sparse=True)
vstack([a[0, 0], a[1]])   vstack([1, 2])   hstack([a[0], a[1]])   hstack([1, a[0, 0]])
dstack([a[0], a[1]])   dstack([a[0, 0], a[0, 1]])   column_stack([a[0, 0], a[0].T])
concatenate(a)   concatenate([a, i], None)   stack(a, -1)   append(i, 7)   append(i, i, 1)
tile(i, 2)   tile(i[0], (2, 1, 2))   tile(i, 0)   tile(5, 3)   repeat(i, 2)   repeat(3, 2)
repeat(i, 0, 0)   roll(i, (1, 2))   roll(i, 1, (0, 1))   roll(i, -2**40, 1)   roll(a[0, 0, 0], 1)
diff(i, 0)   diff(i, 5)   diff(i, append=0)   diff(i, prepend=0.5, axis=0)
pad(i, (1, 2))   pad(i, ((1,), (2,)))   pad(i, 1, constant_values=(7, 8))   pad(i, 0)
pad(i, 1, constant_values=((1, 2), (3, 4)))   pad(i[:1], 3, 'reflect')   pad(a[0, 0, 0], 1)
reshape(a, (6, 10))   a.reshape((-1, 4), order='F')   a[:1, :1, :1].reshape(())   ravel(2)
squeeze(a[:1, :1], 0)   squeeze(a[:1], ())   flip(a, ())   flipud(i)   fliplr(i)   flip(3)
rot90(i, 2)   rot90(i, -1)   rot90(a, 1, (2, 0))   swapaxes(a, 1, 1)   a.swapaxes(0, 1)
transpose(a, (-1, 0, 1))   a.transpose()   moveaxis(a, 0, -1)   diagonal(i, 9)   diagonal(i, 1)
a.view(int32)   a[..., :4].view(complex64)
(a + 1).view(uint32)   a.T.view(int32)   a[0, 0, 0].view(int32)   (i + 1).view(int16)
a[...]   a[()]   a[None]   a[:, None, :, None]   a[1, 2, 3]   a[1][2][3]   a[-3, -4, -5]
a[10**30:]   a[-10**30::10**30]   a[::-10**30]   a[None:None:None]   a[:, :, 7:-9:-1]
a[True]   a[False]   a[:, True]   a[a[0, 0, 0] > 9]   a[True, [0, 1]]   a[True:]
a[[0, 2]]   a[[[0], [2]], [1, 3]]   a[(0, 2), (1, 3)]   a[[-1], ..., [-1]]   a[..., [1], [2]]
a[:, [1, 2], None, [3, 4]]   a[None, [1, 2], 1]   a[:, 1, [0, 4]]   a[0, :, [0, 4]]
a[:, [1], ..., [2]]   a[i[0, 0]]   a[:, i[0, 0], [1, 2]]   a[i[0, 0], :, [1, 2]]
a[i.astype(int8)]   a[(i % 3).astype(uint64)]   a[:, []]   a[[], []]   a[:i[0, 1] + 1]
a[a > 0]   a[a > 9]   a[a[..., 0] > 0]   a[:, a[0] > 0]   a[..., a[0, 0] > 0]
a[[True, False, True]]   a[1, :, a[0, 0] > 0]   a[[True, False, True], :, [0, 1]]
a[a[..., 0] > 0, 2]   a[a[..., 0] > 0, 1::2]   a[None, :, a[0] > 0]   a[a > 0][::2] * 2
a.flat[7]   a.flat[[1, -1]]   take(a, 3)   take(i, [])   take(i, [True, False])   a.take(-1, 1)
take([1, 2, 3], i)   take_along_axis(a, argmax(a, 1, keepdims=True), 1)
take_along_axis(i, array([5, 0]), None)   take(a, array([-2**63, 2**63 - 1]), mode='clip')
a[a < 0] = 0; a   a[a < 0] = -a[a < 0]; a   a[a[..., 0] > 0] = 7; a   a[a < 0] *= 2; a
a[a[..., 0] > 0] = arange(5); a   a[0] = 1; a[:, 1] = arange(5); a   i[0] = 2.9; i
a[[0, 0], [1, 1], [2, 2]] = [5, 6]; a   a[1:] += a[:-1]; a   a[...] = a[::-1]; a
i[[0, 0, 1]] += 1; i   a[:, [1, 2], None, [3, 4]] = arange(3)[:, None]; a
put(a, [0, -1, 0], [7, 8]); a   put(i, far, 9, mode='wrap'); i   put(i, [1], []); i
"""

CLOSE = """
arange(0, 1, 0.1)   arange(1, -1, -0.3)   arange(0, 1, 0.1, float32)   linspace(0, 1)
linspace(-1, 1, 7, False)   linspace(-1, 1, 101, dtype=float32)   linspace(0, 1, 9, dtype=float16)
logspace(-1, 0, 7)   logspace(0, -3, 5, False, 2.0, float32)
"""

REFUSED = """
zeros(-1)   zeros((-2, -3))   zeros((2**32, 2**32))   zeros(2.0)   zeros(2, 'text')   eye(-1)
arange(0, 5, 0)   arange(nan)   arange(inf)   arange()   linspace(0, 1, -1)   linspace(0, 1, 2.5)
array([[1, 2], [3]])   array([1, [2]])   array([300], uint8)   array([-1], uint64)   uint8(256)
array([nan], int)   array([1j], float)   array([None, 1]) + 1   full(3, [1, 2])   full(2, 300, int8)
a.reshape(7)   a.reshape(-1, -1)   a[:0].reshape(-1, 0)   a.transpose(0, 1)   a.transpose(0, 0, 1)   transpose(a, ())
squeeze(a, 0)   expand_dims(a, 5)   flip(a, 3)   fliplr(i[0])   moveaxis(a, (0, 1), 2)   i[0].mT
broadcast_to(a, (4, 5))   diagonal(i[0])   diagonal(a, 0, 1, 1)   rot90(i, 1, (0, 0))
a.view(float64)   a.T.view(uint8)   a[0, 0, 0].reshape(()).view(uint8)
concatenate([])   concatenate([a, i])   concatenate([1, 2])   concatenate([a, a[:, 1:]])
stack([a, a[1:]])   stack([a, a], 4)   tile(a, -1)   repeat(a, -1)   roll(a, 1, 3)
roll(a, (1, 2), (0, 1, 2))   diff(a, -1)   diff(a[0, 0, 0])   pad(a, -1)   pad(a, (1, 2, 3))
pad(a, 1, 'mirror')   pad(a, 1.5)   pad(a[:0], 1, 'edge')   pad(a, 1, 'edge', constant_values=1)
a[3]   a[-4]   a[0, 0, 0, 0]   a[..., ...]   a[::0]   a[1.0]   a[0.5:]   a['mass']   a[a]
a[2**70]   a[[3]]   a[:, [-5]]   a[[0, 1], [0, 1, 2]]   a[[0, 1], [0, 4]]   a[[True, False]]
a[a[0] > 0]   a[:0][[0]]   take(a, 60)   take(a, array([0.5]))   take(a, 0, mode='round')
take_along_axis(a, i, 0)   a[0] = [1, 2]; a   a[[3]] = 0; a   a[a > 0] = [1, 2]; a
i[0] = nan; i   i /= 2; i   i += 0.5; i   a[0] += a; a   put(a, 60, 0); a
"""


def over_layouts(forms: str) -> Iterator[Case]:
    for layout, case in product(LAYOUTS, cases(forms, outcome="either")):
        yield replace(case, formula=f"x = {layout.format('a')}; {case.formula}")


def mixed_indices(count: int) -> Iterator[Case]:
    """Every kind of item in any order, to read and to write."""
    pool = "1 -1 : 1: ::-2 :0 None ... [1,0] [[0],[1]] [] i[0,1] True [True,False] [False,True,True] m"
    rng = np.random.default_rng(1)
    for n in range(count):
        index = ",".join(rng.choice(pool.split(), rng.integers(1, 6)))
        use = f"x[{index}]" if n % 3 else f"x[{index}] = -x[{index}]; x"
        yield Case(f"x = arange(72).reshape(2, 3, 3, 4); m = x[0, ..., 0] % 8 == 0; {use}", outcome="either")


def groups() -> Iterator[Group]:
    indices = {"i": np.array([[2, 0, -1], [1, -3, 1]]), "far": np.array([-99, 4, 61])}
    for dtype in TYPES:
        inputs = {"edges": edges(dtype), "extremes": extremes(dtype), **indices}
        name = "bool_" if dtype.kind == "b" else dtype.name
        forms = CREATION + ("" if dtype.kind == "b" else RANGES)
        created = [Case(f"T = {name}; {case.formula}") for case in cases(forms)]
        moved = over_layouts(MOVES + NUMERIC_MOVES)
        yield Group(dtype.name, {"a": ordinary(dtype, 3, 4, 5), **inputs}, [*created, *moved])
    fields = "x['mass']   x['at'][..., ::-1]   x['inner']['z'].imag   x[i]['at']"
    fields += "   x = x.copy(); x['id'] = 7; x   x + 1   sum(x)   x['none']"
    records = list(over_layouts(MOVES + fields))
    yield Group("struct", {"a": structs(3, 4, 5), **indices}, records)
    forms_inputs = {"a": ordinary(np.dtype("f4"), 3, 4, 5), **indices}
    checked = [*cases(EXACT), *cases(CLOSE, "0.25"), *cases(REFUSED, outcome="refusal")]
    yield Group("forms", forms_inputs, checked)
    yield Group("indices", indices, list(mixed_indices(300)))
