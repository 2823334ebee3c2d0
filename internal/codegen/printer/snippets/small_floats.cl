// Mesa 25 and 26 take subnormal floats for zero in some functions, even where their arithmetic keeps them.
// Each clove_small_ function moves its argument into the normal range, exactly, and the result back.

#define CLOVE_EXP_MINUS_32 1.2664165549e-14f

static inline float clove_small_exp(float a) { return exp(a < -87 ? a + 32 : a) * (a < -87 ? CLOVE_EXP_MINUS_32 : 1); }
static inline float clove_small_exp2(float a) { return exp2(a < -125 ? a + 64 : a) * (a < -125 ? 0x1p-64f : 1); }

// Beyond 9 this is the asymptotic series. The square of a's first 12 bits is exact.
static inline float clove_small_erfc(float a) {
    if (!(a > 9 && a < 11)) return erfc(a);
    const float head = as_float(as_uint(a) & 0xfffff000), t = 0.5f / (a * a);
    const float series = 1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)));
    return exp(32 - head * head) * exp((head - a) * (head + a)) * (series * (M_2_SQRTPI_F / 2) / a) * CLOVE_EXP_MINUS_32;
}

// A step down stops 24 bits above the subnormal numbers, so that only the last product rounds.
static inline float clove_small_ldexp(float a, int n) {
    for (n = clamp(n, -400, 400); n > 127; n -= 127) a *= 0x1p127f;
    for (; n < -126; n += 102) a *= 0x1p-102f;
    return a * as_float((n + 127) << 23);
}

static inline float clove_small_fmod(float a, float b) {
    if (fabs(a) < fabs(b)) return a;
    if (!(fabs(b) < 0x1p-100f)) return fmod(a, b);
    const float multiple = b * 0x1p64f, rest = fabs(a) < fabs(multiple) ? a : fmod(a, multiple);
    return fmod(rest * 0x1p64f, multiple) * 0x1p-64f;
}

// Mesa's lgamma is also infinite for tiny negative arguments, and negative at minus infinity.
static inline float clove_small_lgamma(float a) { return isinf(a) ? INFINITY : fabs(a) < 0x1p-30f ? -log(fabs(a)) : lgamma(a); }

#define CLOVE_MEND_SMALL(name, f, T, S, N, INT)                                 \
    CLOVE_OVERLOAD T name(T clove_a) {                                          \
        if (sizeof(S) != 4) return f(clove_a);                                  \
        CLOVE_EACH_LANE(T, S, N, clove_small_##f(clove_x.lane[clove_k]))        \
    }
#define CLOVE_SMALL_BINARY(name, f, T, S, N, U, R)                              \
    CLOVE_OVERLOAD T name(T clove_a, U clove_b) {                               \
        if (sizeof(S) != 4) return f(clove_a, clove_b);                         \
        CLOVE_LANES_OF(U, R, N, clove_y, clove_b);                              \
        CLOVE_EACH_LANE(T, S, N, clove_small_##f(clove_x.lane[clove_k], clove_y.lane[clove_k])) \
    }
#define CLOVE_MEND_SMALL_BINARY(name, f, T, S, N, INT) CLOVE_SMALL_BINARY(name, f, T, S, N, T, S)
#define CLOVE_MEND_SMALL_WITH_INT(name, f, T, S, N, INT) CLOVE_SMALL_BINARY(name, f, T, S, N, INT, int)
