"""Scripts with loops, conditions and functions, which write to arrays through their views."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from answers import Case, Group, cases

# Within a case, | is a new line and each > after it is one level of indentation.
EXACT = """
for i in range(3): k += i|k   s = 0|for i in range(10, -7, -3): s = 2*s + i|s, i   s = 7|for i in range(0): s = 1|s
for r in m: r *= 2|m   for r in m: r = r * 2|m   for v in k: k += v|k   for i, r in enumerate(m, 5): r[0] = i|m
s = 0|for a, (b, c) in zip(k, [(1, 2), (3, 4)]): s += a*b - c|s   s = 0|for v in reversed(k): s = 3*s + v|s
z = zip(k, k[1:])|for a, b in z: break|array(list(z))   array(list(reversed(range(1, 9, 3)))), k[range(2)], len(range(5))
s = 0|for i in 1, 2, 3: s += i|else: s *= 10|s   s = 0|for i in 1, 2:|>break|else:|>s = 1|s   for k[0] in range(99): m += 1|k, m
n = 0|while n < 5:|>n += 1|>if n == 2: continue|>k[n] = 0|else:|>n = -n|k * n   while k.sum() < 900: k *= 2|k
while True:|>k += 3|>if k[0] > 50:|>>break|k   if k[0] > 5: s = 1|elif k[0] > 2: s = 2|else: s = 3|s
if k[0] > 2:|>if k[1] > 2:|>>k += 1|else:|>k -= 1|k   for i in range(2):|>for j in range(3):|>>if j > i: break|>>m[i, j] = 0|m
a = b = k.copy()|a += 1|b   a = k[0] = 7|k + a   n: int = 3|n   for i in range(2): pass|i   assert k.size == 6, 'six'|k
def f(a, b=2, c=k): return a*b + c|f(1), f(k, 3), f(1, c=0, b=m)   def f(a): a += 1|f(k[::2]); f(m[0])|k, m
def f(a): a = a + 1|f(k)|k   def f(a): return a[1:]|f(k)[0] = 0|k   def f(): k[0] = 0|y = (k + 1) * (f() is None) + k|y
def f(n): return 1 if n < 2 else n * f(n - 1)|f(10)   def f(): return s|s = 1|a = f()|s = 2|a + f()
def f(a: ndarray, n: int = 1) -> ndarray:|>'''Adds.'''|>return a + n|f(k)   def f(a=None):|>if a is not None: return a|>return k|f(), f(m)
def f(a):|>def g(b): return a + b|>return g|g = f(k * 2)|for i in range(70): m = g(m)|m   def f():|>k = 1|>return k|f() + k
def f(a):|>for i in range(99):|>>a += i|>>if a[0] > 40: return a * 2|y = (k - 1) * f(k) + k|y, k
def f(a, b):|>for _ in range(21):|>>a, b = b, a|>>s[...] += a[0]|s = zeros(2, int)|f(k, m[1])|s, k, m
def f(l=[]):|>l.append(k[len(l)] * 2)|>return l|for i in range(5): f()|array(f())   g = sum(k).round|for _ in range(20): k += g()|k
h = []|for i in range(150):|>k = (k * 3 + 1) % 101|>h.append(k.sum())|array(h), h[3], h[-1]
h = []|for i in range(80):|>k += 1|>h.append((i, k[2]))|array(h)   h = []|for i in range(70):|>k += 1|>h += [k.copy()]|stack(h)
h = [k] * 2|for i in range(20): h[i % 2] = h[0] + h[1]|h[0], h[1]   h = [1]|for v in h:|>if v < 5: h.append(v + 1)|array(h)
h = [k, m]|h[0] += 1|h.extend((k, 2))|h[2] * h[3]   h = [[], []]|t = (h[0],)|h[0].append(3)|array(t)   h = [1]|h += (2, 3)|array(h)
u, v = k, k[::-1] * 2|for _ in range(41):|>u[1:-1] = (v[2:] + v[:-2]) % 97|>u, v = v, u|u, v, k
old = k|for _ in range(30):|>old = k.copy()|>k[0] += 1|old, k   r = m[argmax(k[:4])]|for _ in range(30): m += 1|r += 1|r, m
a = zeros((70, 6), int)|for t in range(70):|>k = roll(k, 1) + t|>a[t] = k|a   n = 0|for _ in range(40):|>n = 1 - n|>if n: k += 1|k
def f(): return t|for t in range(1): pass|for t in range(40): k = k + f()|k   for _ in range(30): k = append(k[k % 2 == 1], k.size + 1)|k
y = zeros(40000, int)|s = 0|for i in range(1, 70):|>y[i] = y[i - 1] + k[i % 6]|>s += y[i]|y[:80], s
s = 0|for _ in range(20): s = s + bincount(k, minlength=3)|s   b = broadcast_to(k, (2, 6))|for _ in range(20): k += 1|b
y = m.T + 1|for _ in range(20): y = y * 3 % 17|v = y.T.ravel()|v[1] = 0|y   s = array(1)|t = s|for _ in range(20): s += s|t
u, v, w = k, k * 2, k * 3|s = 0|for _ in range(20):|>s = s * 2 + sort(u)|>u, v, w = v, w, u|s   u = k * 2|for _ in range(20):|>m += cumsum(u)|>u = k|m
import numpy as xp|xp.sum(k)   import numpy.linalg|numpy.sum(k)   from numpy import (sum as total, arange,)|total(arange(4))
from numpy import *|cumsum(k)   import math|float32(k) * math.sqrt(4)
from math import *|floor(2.5), ceil(-2.5), log10(1000), hypot(3, 4), pi   2 in (1, 2), 3 not in range(3), 9 in k, 'a' in ['b'], 'a' != 'b'
import numpy.linalg as la, math as ma|la.norm(float64([3, 4])) * ma.fabs(-2)   0 < 1 > 2 < 1 // 0
"""

REFUSED = """
for i in 3: pass|k   for i in k[0]: pass|k   for i in range(1.5): pass|k   for i in range(1, 2, 0): pass|k   for a, b in k: pass|k
for i in range(3):|k   for i in range(3)|>k += 1|k   if k: pass|k   else: pass|k   if 1:|>>a = 1|>b = 2|k   if 1:|>a = 1|>>b = 2|k
break|k   return k   def f():|>break|k   for i in k:|>def f(): continue|k   k; for i in k: pass|k   for i in range(0): pass|i
def f(a): return a|f()   def f(a): return a|f(1, 2)   def f(a): return a|f(1, a=2)   def f(a, a): pass|k   def f(a=1, b): pass|k
def f():|>k += 1|f()|k   def f(): a = 1|f()|a   def f(): return f()|f()   def f(): pass|f()   assert k[0] == 0|k   t = (1,)|t.append(2)|t
for i in range(70): k = k + m[k][0]|k   for i in range(70): k[i] = 0|k   import math|math.sqrt(-1)   from numpy import nothing|k
"""


def unfolded(lines: str, outcome: str) -> Iterator[Case]:
    for case in cases(lines):
        rows = ["    " * (len(row) - len(row.lstrip(">"))) + row.lstrip(">") for row in case.formula.split("|")]
        yield Case("\n".join(rows), outcome="refusal" if outcome == "refusal" else "answer")


VECTORS, MATRICES, NUMBERS = ["k", "u", "v"], ["m", "a"], ["s", "r"]


@dataclass
class Writer:
    """Writes statements over vectors of 6, matrices of 4 × 6, and single numbers, all of int64."""

    rng: random.Random
    functions: list[str] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)
    passes: int = 1
    returns: bool = False

    def pick(self, *forms: str) -> str:
        """Chooses a form, and fills in each of its capitals."""
        parts: dict[str, Callable[[], str]] = {
            "V": self.vector,
            "W": self.view,
            "M": lambda: self.rng.choice(MATRICES),
            "X": lambda: self.rng.choice(VECTORS),
            "S": lambda: self.rng.choice(NUMBERS),
            "N": self.number,
            "I": self.index,
            "F": lambda: self.rng.choice(self.functions or ["add"]),
        }
        return "".join(parts[c]() if c in parts else c for c in self.rng.choice(forms))

    def index(self) -> str:
        return self.pick("0", "1", "-1", "3", *(f"{counter} % 4" for counter in self.counters[-1:]))

    def view(self) -> str:
        return self.pick("X", "X", "X", "X[::-1]", "M[I]", "M[I, ::-1]", "M.T[:, I]")

    def vector(self) -> str:
        forms = ["W + W", "W * 3 - N", "W.copy()", "roll(W, 1)", "M.sum(0)", "cumsum(W)", "W ^ F(W, W)", "W[W % 6]"]
        return self.pick(*forms, "W", "W", "M[argmax(X[:4])]", "F(W + 1, X)", "sort(W)")

    def number(self) -> str:
        return self.pick("1", "5", "S", "S", "X[I]", "X.sum()", "h[-1]", *self.counters[-1:])

    def simple(self) -> str:
        return self.pick(
            *("X = V", "X = V", "X = W", "X += V", "X -= N", "X[:] = V", "X, X = W, W", "X[1:] = X[:-1]", "X[I] = N"),
            *(
                "M[I] = V",
                "M[I, I] += N",
                "M += V",
                "M = M + M",
                "M = M.copy()",
                "M = M[::-1]",
                "M[1:3, 1:] -= M[:2, :5]",
            ),
            *("S = N + X[I]", "S += N", "S = X[I]", "X[X % 3 == 0] = 7", "X[[0, 2]] += 1", "F(W, W)"),
            *["h.append(S)"] * (self.rng.random() < 0.5),
        )

    def block(self, length: int, depth: int) -> list[str]:
        lines: list[str] = []
        for _ in range(length):
            kind = self.rng.random() if depth < 3 else 1
            if kind < 0.3 / (1 + depth) + 0.2 * (depth == 0) and self.passes < 100:
                lines += self.loop(depth)
            elif kind < 0.25:
                conditions = ["X[I] % 2", "S % 3 == 0", *(f"{counter} % 3 == 1" for counter in self.counters[-1:])]
                body = self.block(1, depth + 1)
                if self.rng.random() < 0.3:
                    body.append(
                        self.pick("pass", *["break", "continue"] * bool(self.counters), *["return V"] * self.returns)
                    )
                lines += [f"if {self.pick(*conditions)}:", *indented(body)]
                lines += ["else:", *indented(self.block(1, depth + 1))] * (self.rng.random() < 0.3)
            else:
                lines.append(self.simple())
        return lines

    def loop(self, depth: int) -> list[str]:
        counter, passes = f"t{depth}", self.passes
        count = self.rng.choice([0, 1, 2, 3, *[17, 18, 19] * (passes < 20), *[65] * (passes == 1)])
        form, reads = self.rng.random(), self.rng.random() < 0.4
        self.passes, counters = passes * max(count, 1), self.counters
        self.counters = [counter] if reads else []
        body = self.block(self.rng.randint(1, 4), depth + 1)
        self.passes, self.counters = passes, counters
        if form < 0.15:
            return [f"{counter} = 0", f"while {counter} < {count}:", *indented([f"{counter} += 1", *body])]
        return [f"for {counter} in range({count}):", *indented(body)]


def indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


def script(rng: random.Random) -> str:
    lines = ["u, v, a = k * 2, m[1], m[::-1] + 1", "s, r = k[0], k.sum()", "h = [r]"]
    functions: list[str] = []
    for name in ("f", "g")[: rng.choice([0, 1, 1, 2])]:
        writer = Writer(rng, functions.copy(), passes=5, returns=True)
        body = [*writer.block(rng.randint(1, 2), len(functions)), writer.pick("return V")]
        start = ["k, m, a = " + rng.choice(["y, c, b", "y + 1, c.copy(), b", "u, b, b"]), "s, r = u[0], v[1]"]
        lines += [f"def {name}(u, v):", *indented([*start, *body])]
        functions.append(name)
    lines += ["y, b, c = u, a, m + 2"] * bool(functions)
    lines += Writer(rng, functions, passes=1 + 4 * (len(functions) > 1)).block(rng.randint(2, 4), 0)
    names = [*VECTORS, *MATRICES, *NUMBERS, "array(h[-40:])"]
    return "\n".join([*lines, ", ".join(rng.sample(names, rng.randint(2, len(names))))])


def groups(scripts: int = 150) -> Iterator[Group]:
    inputs = {"k": np.array([3, 1, 4, 1, 5, 9]), "m": np.arange(24).reshape(4, 6) * 7 % 11}
    yield Group("forms", inputs, [*unfolded(EXACT, "answer"), *unfolded(REFUSED, "refusal")])
    rng = random.Random(1)
    yield Group("scripts", inputs, [Case(script(rng)) for _ in range(scripts)])
