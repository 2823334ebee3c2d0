"""Writes random/testdata/streams.json from docs/random.md alone. Needs NumPy, mpmath and GSL.

The streams are frozen, so a run of this script must never change the file's existing values.
"""

import ctypes
import ctypes.util
import hashlib
import json
import struct
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np

mp.mp.dps = 40
MASK = 2**32 - 1
COUNT = 23
PHILOX, THREEFRY = "philox4x32-10", "threefry4x32-20"

# The distribution, the element type and the parameters of each draw. Integer ranges are half open.
DRAWS: list[tuple[str, str, float, float]] = [
    ("bits", "uint32", 0, 0),
    ("bits", "uint64", 0, 0),
    ("uniform", "float32", 0, 1),
    ("uniform", "float32", -0.7, 1e3),
    ("uniform", "float32", 16777216, 16777222),
    ("uniform", "float64", -0.7, 1e3),
    ("uniform", "float64", 2.0**53, 2.0**53 + 6),
    ("normal", "float32", 0, 1),
    ("normal", "float32", -3, 0.25),
    ("normal", "float64", -3, 0.25),
    ("exponential", "float32", 2.5, 0),
    ("exponential", "float64", 2.5, 0),
    ("bernoulli", "bool", 0.3, 0),
    ("integers", "int8", -128, 128),
    ("integers", "int32", -3, 4),
    ("integers", "int32", -(2**31), 2**31),
    ("integers", "int32", -(2**31), 1),
    ("integers", "uint32", 5, 3 * 2**30),
    ("integers", "int64", -3, 4),
    ("integers", "int64", -(2**63), 1),
    ("integers", "uint64", 2**62, 2**64 - 1),
    ("permutation", "int64", 0, 0),
]


def split(x: int, count: int = 4) -> list[int]:
    return [x >> (32 * i) & MASK for i in range(count)]


def join(words: list[int]) -> int:
    return sum(w << (32 * i) for i, w in enumerate(words))


def philox(counter: int, key: int) -> int:
    c, k = split(counter), split(key, 2)
    for _ in range(10):
        high0, low0 = divmod(0xD2511F53 * c[0], 2**32)
        high1, low1 = divmod(0xCD9E8D57 * c[2], 2**32)
        c = [high1 ^ c[1] ^ k[0], low1, high0 ^ c[3] ^ k[1], low0]
        k = [(k[0] + 0x9E3779B9) & MASK, (k[1] + 0xBB67AE85) & MASK]
    return join(c)


def threefry(counter: int, key: int) -> int:
    rotations = [(10, 26), (11, 21), (13, 27), (23, 5), (6, 20), (17, 11), (25, 10), (18, 20)]
    k = split(key)
    k.append(0x1BD11BDA ^ k[0] ^ k[1] ^ k[2] ^ k[3])
    x = [(c + k[i]) & MASK for i, c in enumerate(split(counter))]
    for r in range(20):
        for a, b, turn in zip((0, 2), (3, 1) if r % 2 else (1, 3), rotations[r % 8], strict=True):
            x[a] = (x[a] + x[b]) & MASK
            x[b] = ((x[b] << turn | x[b] >> (32 - turn)) & MASK) ^ x[a]
        if r % 4 == 3:
            s = r // 4 + 1
            x = [(x[i] + k[(s + i) % 5] + (s if i == 3 else 0)) & MASK for i in range(4)]
    return join(x)


def width(dtype: str) -> int:
    return 64 if dtype.endswith("64") else 32


def fraction(word: int, dtype: str) -> mp.mpf:
    with mp.workprec(24 if dtype == "float32" else 53):
        return mp.mpf(word | 1) / 2 ** width(dtype)


def normal_pair(first: int, second: int, dtype: str) -> list[mp.mpf]:
    radius = mp.sqrt(-2 * mp.log(fraction(first, dtype)))
    angle = 2 * mp.pi * second / 2 ** width(dtype)
    return [radius * mp.cos(angle), radius * mp.sin(angle)]


def uniform(word: int, dtype: str, low: float, high: float, strict: bool) -> float:
    real = np.dtype(dtype).type
    digits = 24 if dtype == "float32" else 53
    u = real((word >> (width(dtype) - digits) | strict) / 2**digits)
    a, b = real(low), real(high)
    return float(np.clip(a + (b - a) * u, np.nextafter(a, b) if strict else a, np.nextafter(b, a)))


def integer(word: int, size: int, low: int, high: int) -> int | None:
    offset, rest = divmod(word * (high - low), 2**size)
    return int(low + offset) if rest >= 2**size % (high - low) else None


def from_word(kind: str, dtype: str, a: float, b: float, word: int, strict: bool) -> float:
    match kind:
        case "uniform":
            return uniform(word, dtype, a, b, strict)
        case "exponential":
            return float(-a * mp.log(fraction(word, dtype)))
        case "bernoulli":
            return int(word < int(Fraction(a) * 2**32))
    return word


def order(words: list[int]) -> list[float]:
    return [i for _, i in sorted((word, i) for i, word in enumerate(words))]


@dataclass
class Counter:
    name: str
    key: int
    counter: int = 0

    def encrypt(self, block: int) -> int:
        return (philox if self.name == PHILOX else threefry)(block, self.key)

    def word(self, i: int, size: int, attempt: int = 0) -> int:
        number, lane = divmod(i, 128 // size)
        block: int = (self.counter + number) % 2**128
        for _ in range(attempt + 1):
            block = self.encrypt(block)
        return block >> (size * lane) & ((1 << size) - 1)

    def draw(self, kind: str, dtype: str, a: float, b: float, count: int) -> list[float]:
        size = width(dtype)

        def element(i: int) -> float:
            if kind == "normal":
                return float(a + b * normal_pair(self.word(i & ~1, size), self.word(i | 1, size), dtype)[i % 2])
            if kind == "integers":
                tries = (integer(self.word(i, size, t), size, int(a), int(b)) for t in range(128))
                return next(x for x in tries if x is not None)
            return from_word(kind, dtype, a, b, self.word(i, size), False)

        values = [element(i) for i in range(count)]
        self.counter = (self.counter - (-count * size // 128)) % 2**128
        return order([int(v) for v in values]) if kind == "permutation" else values

    def substream(self, number: int) -> "Counter":
        block = threefry(self.counter >> 64 << 64 | number, self.key ^ (2**128 - 1))
        return Counter(self.name, self.key >> 64 << 64 | block % 2**64, block >> 64 << 64)

    def state(self) -> str:
        return f"{self.name} key={self.key:0{16 if self.name == PHILOX else 32}x} counter={self.counter:032x} word=0"


class Lux:
    def __init__(self, seed: int, number: int, p: int) -> None:
        if number == 0:
            start = seed % 2147483563 or 314159265
            values = [start * 40014**n % 2147483563 % 2**24 for n in range(24, 0, -1)]
        else:
            values = [Counter(PHILOX, seed, number << 64).word(i, 32) >> 8 for i in range(24)]
        self.values, self.borrow, self.taken, self.p = deque(values, maxlen=24), 0, 0, p

    def step(self) -> int:
        x: int = self.values[-10] - self.values[-24] - self.borrow
        self.borrow = int(x < 0)
        self.values.append(x % 2**24)
        return x % 2**24

    def value(self) -> int:
        x = self.step()
        self.taken = (self.taken + 1) % 24
        for _ in range(0 if self.taken else self.p - 24):
            self.step()
        return x

    def word(self, dtype: str) -> int:
        if dtype == "float32":
            return self.value() << 8 | 128
        if width(dtype) == 32:
            return (self.value() << 24 | self.value()) >> 16
        return (self.value() << 48 | self.value() << 24 | self.value()) >> 8

    def draw(self, kind: str, dtype: str, a: float, b: float, count: int) -> list[float]:
        values: list[float] = []
        while len(values) < count:
            if kind == "normal":
                values += [float(a + b * z) for z in normal_pair(self.word(dtype), self.word(dtype), dtype)]
            elif kind != "integers":
                values.append(from_word(kind, dtype, a, b, self.word(dtype), True))
            elif (x := integer(self.word(dtype), width(dtype), int(a), int(b))) is not None:
                values.append(x)
        return values[:count]


class Ranlux:
    def __init__(self, seed: int, p: int, streams: int) -> None:
        self.p, self.streams = p, [Lux(seed, i, p) for i in range(streams)]

    def draw(self, kind: str, dtype: str, a: float, b: float, count: int) -> list[float]:
        values: list[float] = [0] * count
        for i, stream in enumerate(self.streams):
            places = slice(i, None, len(self.streams))
            values[places] = stream.draw(kind, dtype, a, b, len(values[places]))
        return order([int(v) for v in values]) if kind == "permutation" else values

    def state(self) -> str:
        data = b"RANLUX24" + struct.pack("<2I", self.p, len(self.streams))
        data += b"".join(struct.pack("<26I", *s.values, s.borrow, s.taken) for s in self.streams)
        return (data + struct.pack("<I", zlib.crc32(data))).hex()


def scenario(generator: Counter | Ranlux) -> dict[str, Any]:
    """One of each draw in turn, so that each also pins how far the one before it advanced."""
    start = generator.state()
    draws = [
        {
            "kind": k,
            "type": t,
            "a": repr(a),
            "b": repr(b),
            "values": " ".join(map(repr, generator.draw(k, t, a, b, COUNT))),
        }
        for k, t, a, b in DRAWS
    ]
    return {"start": start, "draws": draws, "end": generator.state()}


def digest(values: list[float], dtype: str) -> str:
    return hashlib.sha256(np.array(values, np.dtype(dtype).newbyteorder("<")).tobytes()).hexdigest()


def gsl(name: str, seed: int, count: int) -> list[float]:
    library = ctypes.CDLL(ctypes.util.find_library("gsl"))
    library.gsl_rng_alloc.restype = ctypes.c_void_p
    generator = ctypes.c_void_p(library.gsl_rng_alloc(ctypes.c_void_p.in_dll(library, f"gsl_rng_{name}")))
    library.gsl_rng_set(generator, ctypes.c_ulong(seed))
    get: Callable[[ctypes.c_void_p], int] = library.gsl_rng_get
    return [get(generator) for _ in range(count)]


def main() -> None:
    seed = 0x0123456789ABCDEF
    far = Counter(THREEFRY, 0xFEDCBA9876543210 << 64 | seed, 2**128 - 20)
    fixtures = {
        "counters": [
            scenario(g) for g in (Counter(PHILOX, seed), Counter(THREEFRY, seed), Counter(PHILOX, 7, 2**64 - 3), far)
        ],
        "substreams": [
            {"parent": g.state(), "id": n, "child": g.substream(n).state()}
            for g in (
                Counter(PHILOX, seed),
                Counter(PHILOX, seed).substream(1),
                Counter(THREEFRY, far.key, 5 << 64 | 9),
            )
            for n in (0, 1, 2**64 - 1)
        ],
        "uniforms": {
            name: digest(Counter(name, 42).draw("uniform", "float32", -1, 2.3, 100000), "float32")
            for name in (PHILOX, THREEFRY)
        },
        "ranlux": [
            {"seed": s, "p": p, "streams": n, **scenario(Ranlux(s, p, n))}
            for s, p, n in ((seed, 389, 3), (2147483563, 24, 2), (1, 101, 30))
        ],
        "gsl": [
            {"seed": s, "level": level, "digest": digest(gsl(name, s, 2000), "uint32")}
            for level, name in ((3, "ranlux"), (4, "ranlux389"))
            for s in (0, 1, 314159265, 2**31, 2**32 - 1)
        ],
    }
    path = Path(__file__).parent.parent / "random" / "testdata" / "streams.json"
    path.write_text(json.dumps(fixtures, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
