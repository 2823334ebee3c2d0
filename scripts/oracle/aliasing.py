"""Scripts that write to arrays, and look at their views and copies afterwards."""

import random
import re
from collections.abc import Iterator

import numpy as np
from answers import Case, Group, cases, evaluate
from inputs import structs

EXACT = """
x = arange(4); v = x[1:]; v[0] = 99; x   y = k; y[0] = 1; k   y = k; y += 1; k   y = k; y = y + 1; k
v = k[::2]; k *= 2; v   y = k + 0; k[0] = 9; y   y = k.copy(); y[0] = 9; k   s = k[0]; k[0] = 9; s
s = k[0, ...]; k[0] = 9; s   s = k[0, ...]; s += 1; k   s = sum(k); t = s; s += 1; t
s = array(1.5); t = s; s += 1; t   s = zeros(()); t = s; s[...] = 2; t   s = k[0]; s += 0.5; s, k
m[0], m[1] = m[1], m[0]; m   k[0], k[1] = k[1], k[0]; k   r, s, t = m; s += 1; m   m[1][2] = 0; m
t = (k, m); t[1][0] = 7; m   t = [k]; k += 1; t[0]   f = k.sum; k += 1; f()   m.T[0] = 5; m
z.real = 3; z   z.imag += 1; z   z.imag[1:] = 0; z   v = z.real; v *= 2; z.imag, z   k.real[0] = 4; k
v = z.view(float32); v[1] = 8; z   v = k.view(uint8); v += 1; k   v = k.view(); k -= 1; v
p['mass'][0] = 2; p   v = p['at']; v *= 2; p   p[1]['id'] = 3; p   q = p[1]; p['id'] = 0; q
v = p['inner']['z'].imag; v += 1; p   v = p['inner']['flag']; v ^= True; p   p[p['id'] > 0] = p[0]; p
m.T.flat[1] = 0; m   f = m.T.flat; m[0] = 0; f[:]   v = m.flat[1:]; v[0] = 0; m   m.flat[:5] = [1, 2]; m
put(m.T, [1], 0); m   put(k[::-1], [0], 9); k   v = m[1]; v[v > 5] = 0; m   v = m[m > 5]; v += 1; m
r = m[argmax(k[:3])]; r[0] = 0; m   r = m[:, argmin(k[:3])]; m += 1; r   r = m[array(1)]; r += 1; m
r = m[int64(-1)][::-1][int8(1), ...]; r += 9; m   i = k[:2] % 3; v = m[i]; i[0] = 2; v
v = k[[0, 1]]; v[0] = 9; k   k[[0, 1]][0] = 9; k   t = m[0]; t += m[1]; t += m[2]; t, m
u = array([nan, 1]); v = u; nan_to_num(v, copy=False); u   u = array([nan]); nan_to_num(u); u
a = [1]; b = a; t = (a, 0); a += [2]; b + t[0]   a = [1]; b = a; a *= 2; a += [3]; b
a = (1,); b = a; a += (2,); b   a = [1]; b = a[:]; a += [2]; b   ascontiguousarray(3)
v = broadcast_to(k, (2, 6)); k[0] = 9; v   v = diagonal(m); m += 1; v   v = k[:0]; v += 1; k
y = m.T + 1; v = y.ravel(); v[0] = 0; y   y = m.T + 1; v = y.T.ravel(); v[1] = 0; y
"""

REFUSED = """
v = broadcast_to(k, (2, 6)); v[0] = 1; k   v = diagonal(m); v += 1; m   k.imag[0] = 1; k
s = k[0]; s[...] = 1; s   s = array(1); s += 0.5; s   m.T = 1; m   t = (k, k); t[0] = 1; k
r = m[int64(3)]; r[0] = 1; m   m[int64(3)] = 1; m   k.imag = 1; k
"""

LINES = ["k * 2\n- k", "a = 1\r-a", "a = 1 # one\ra", "(k * 2\n - k)", "k * 2 \\\n - k", "a = 1\n  # b\n \na"]
BAD_LINES = ["k * 2\n - k", "y = k\n\t+ 1\ny", "y = k\n  [0]", "k * 2\r - k", "k * 2\u2028- k", "a = 1\nb = 2\n b"]

# Forms of an array, which {} stands for, or of two. NumPy refuses some for most shapes.
VIEWS = """
{}   {}[1:]   {}[::-1]   {}[::2]   {}[0]   {}[-1, ...]   {}[..., 1:]   {}[..., ::-2]   {}[:, 1]   {}[None]
{}.T   {}.T   {}.mT   {}.real   {}.imag   {}.ravel()   {}.ravel('F')   {}.reshape(-1)   {}.reshape(2, -1)
{}.reshape(-1, 2, order='F')   {}.view(int32)   {}.view(int16)   flip({})   rot90({})   squeeze({})
swapaxes({}, 0, 1)   moveaxis({}, 0, -1)   expand_dims({}, 1)   asarray({})   ascontiguousarray({})
{}.conj()   diff({}, 0)   int32({})   real({})   diagonal({})   {}[argmin(k[:2])]   {}.flatten()
broadcast_to({0}, (2,) + {0}.shape)   asarray({}, int64)
"""
COPIES = """
{}.copy()   copy({})   array({})   {}.astype(int64)   +{}   {} + 1   {} + {}   {0} - {0}.T   {}[[1, 0]]
zeros_like({})   where({0}.real > 3, {0}, 0)   maximum({}, 2)   conj({})   {}.round()   {}.flat[1:]
{} + [1, 2]   clip({}, 1, 5)   roll({}, 1)   sort({})   cumsum({}, 0)   sum({}[None], 0)   stack([{}, {}])
concatenate([{}, {}])   tile({}, 2)   {}[:, [1, 0]]   {}[..., [0, 1], :]   take({}, [1, 0], -1)   pad({}, 1)
repeat({}, 2, 0)   diff({})   {0} @ {0}.mT   column_stack([{}, {}])   argwhere({}[None])   meshgrid({}, k)[0]
{0}[{0}.real > 2]   nan_to_num({})   dstack([{}, {}])   outer({}, k)   argsort({}, 0, 'stable')
"""
WRITES = """
{} += 100   {} *= -1   {} -= {}   {0} += {0}[::-1]   {}[0] = 77   {}[..., -1] += 50   {}[1:] = {}[:-1]
{}[...] = {}   {0}[{0}.real % 2 == 0] = 33   {}[[0, -1]] = 44   put({}, [1], [55])   {}.flat[1] = 66
{}.real = 11   {}[::2] *= 2   {}[0][0] = 22
"""

# A function whose layout a formula does not follow, and then one that copies only some layouts.
LAYOUT = re.compile(
    r"(\[1, 0\]|\[0, 1\]|> 2|@|round|clip|roll|sort|sum|stack|concat"
    r"|tile|pad|repeat|diff|argwhere|nan_to|imag|mesh|outer)"
    r".*(ravel|reshape|ascontiguous)"
)


def script(rng: random.Random, inputs: dict[str, np.ndarray]) -> str:
    """Some statements that NumPy accepts, and then all the arrays."""
    views, copies, writes = ([case.formula for case in cases(text)] for text in (VIEWS, COPIES, WRITES))
    names, lines = [rng.choice(["k", "m", "m", "c", "c", "z"])], list[str]()
    length = rng.randint(3, 8)
    while len(lines) < length:
        operands = [rng.choice([*names, names[-1]]) for _ in range(2)]
        writing = len(lines) == length - 1 or (len(lines) > 1 and rng.random() < 0.4)
        if writing:
            line = rng.choice(writes).format(*operands)
        else:
            line = f"v{len(names)} = " + rng.choice(views if rng.random() < 0.7 else copies).format(*operands)
        try:
            (result,) = evaluate("; ".join([*lines, line, "k" if writing else f"v{len(names)}"]), inputs)
        except (ValueError, TypeError, IndexError, AttributeError, OverflowError):
            if rng.random() < 0.02:
                return script(rng, inputs)
            continue
        if result.size <= 200 and not ("view(" in line and ("z" in names or result.ndim == 0)):
            lines.append(line)
            names += [] if writing else [f"v{len(names)}"]
    return "; ".join([*lines, ", ".join(names) + ","])


def groups(scripts: int = 600) -> Iterator[Group]:
    inputs = {
        "k": np.array([3, 1, 4, 1, 5, 9], np.int32),
        "m": np.arange(12, dtype=np.int32).reshape(3, 4),
        "c": np.arange(24, dtype=np.int32).reshape(2, 3, 4),
        "z": (np.arange(1, 9) + 1j * np.arange(9, 1, -1)).astype(np.complex64).reshape(2, 4),
    }
    refused = [*cases(REFUSED, outcome="refusal"), *(Case(text, outcome="refusal") for text in BAD_LINES)]
    yield Group("forms", inputs | {"p": structs(3)}, [*cases(EXACT), *map(Case, LINES), *refused])
    rng = random.Random(1)
    texts = [script(rng, inputs) for _ in range(scripts)]
    yield Group("scripts", inputs, [Case(text, "0", depends_on_layout=bool(LAYOUT.search(text))) for text in texts])
