// Built-in functions that some drivers get wrong. Each CLOVE_MEND_ macro defines name, in place of f, for
// one type T of N lanes, whose scalar is S; workaround.go applies it to every type.

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#define CLOVE_OVERLOAD CLOVE_INLINE __attribute__((overloadable))

#define CLOVE_LANES_OF(T, S, N, lanes, value) union { T whole; S lane[N]; } lanes = {value}
#define CLOVE_EACH_LANE(T, S, N, value)                                         \
    CLOVE_LANES_OF(T, S, N, clove_x, clove_a);                                  \
    for (int clove_k = 0; clove_k < N; clove_k++) clove_x.lane[clove_k] = value; \
    return clove_x.whole;

// PoCL's vector forms go wrong in the small lanes when one lane reaches 2^23.
#define CLOVE_MEND_CIRCULAR(name, f, T, S, N, INT)                                    \
    CLOVE_OVERLOAD T name(T clove_a) {                                     \
        if (N == 1 || all(fabs(clove_a) < (T)(0x1p23f))) return f(clove_a);     \
        CLOVE_EACH_LANE(T, S, N, f(clove_x.lane[clove_k]))                      \
    }

#define CLOVE_SINCOS_IN(space, T, N)                                            \
    CLOVE_OVERLOAD T clove_sincos(T clove_a, space T* clove_c) {                \
        if (N == 1) return sincos(clove_a, clove_c);                            \
        *clove_c = clove_cos(clove_a);                                          \
        return clove_sin(clove_a);                                              \
    }
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
#define CLOVE_MEND_SINCOS(name, f, T, S, N, INT) CLOVE_SINCOS_IN(, T, N)
#else
#define CLOVE_MEND_SINCOS(name, f, T, S, N, INT) CLOVE_SINCOS_IN(__private, T, N) CLOVE_SINCOS_IN(__global, T, N) CLOVE_SINCOS_IN(__local, T, N)
#endif

// With AVX-512, PoCL 3.1 and 5 let one 64-bit lane spoil the others, or never end.
#define CLOVE_BINARY(name, f, T, S, N, U, R)                                          \
    CLOVE_OVERLOAD T name(T clove_a, U clove_b) {                          \
        if (N == 1 || sizeof(S) != 8) return f(clove_a, clove_b);               \
        CLOVE_LANES_OF(U, R, N, clove_y, clove_b);                              \
        CLOVE_EACH_LANE(T, S, N, f(clove_x.lane[clove_k], clove_y.lane[clove_k])) \
    }
#define CLOVE_MEND_BINARY(name, f, T, S, N, INT) CLOVE_BINARY(name, f, T, S, N, T, S)
#define CLOVE_MEND_WITH_INT(name, f, T, S, N, INT) CLOVE_BINARY(name, f, T, S, N, INT, int)

// PoCL, and NVIDIA 580 in tanpi, give zeros the wrong signs, and Oclgrind multiplies by pi first. So the
// argument is reduced here, exactly.
#define CLOVE_TURN(T, a) (a - (T)(2) * rint(a / (T)(2)))
#define CLOVE_MEND_SINPI(name, f, T, S, N, INT)                                 \
    CLOVE_OVERLOAD T name(T clove_a) {                                          \
        T clove_r = CLOVE_TURN(T, clove_a);                                     \
        clove_r = fabs(clove_r) > (T)(0.5f) ? copysign((T)(1), clove_r) - clove_r : clove_r; \
        return clove_r == (T)(0) ? copysign(clove_r, clove_a) : f(clove_r);     \
    }
#define CLOVE_MEND_COSPI(name, f, T, S, N, INT)                                 \
    CLOVE_OVERLOAD T name(T clove_a) {                                          \
        const T clove_r = CLOVE_TURN(T, clove_a);                               \
        return fabs(clove_r) == (T)(0.5f) ? (T)(0) : f(clove_r);                \
    }
#define CLOVE_MEND_TANPI(name, f, T, S, N, INT)                                 \
    CLOVE_OVERLOAD T name(T clove_a) {                                          \
        const T clove_r = CLOVE_TURN(T, clove_a);                               \
        return clove_r == rint(clove_r) ? copysign((T)(0), clove_r == (T)(0) ? clove_a : -clove_a) : f(clove_r); \
    }
#define CLOVE_MEND_ODD(name, f, T, S, N, INT) \
    CLOVE_OVERLOAD T name(T clove_a) { return copysign(f(clove_a), clove_a); }

// PoCL's results overflow a little too early. So the largest arguments are made smaller, exactly, and
// the result larger.
#define CLOVE_SHRUNK(name, f, T, S, large)                                      \
    CLOVE_OVERLOAD T name(T clove_a) {                                          \
        if (sizeof(S) != 8) return f(clove_a);                                  \
        return f(large ? clove_a - sign(clove_a) : clove_a) * (large ? (T)((S)CLOVE_E) : (T)(1)); \
    }
#define CLOVE_MEND_EXP(name, f, T, S, N, INT) CLOVE_SHRUNK(name, f, T, S, clove_a > (T)(709))
#define CLOVE_MEND_HYPERBOLIC(name, f, T, S, N, INT) CLOVE_SHRUNK(name, f, T, S, fabs(clove_a) > (T)(709))

#define CLOVE_MEND_LGAMMA(name, f, T, S, N, INT)                                \
    CLOVE_OVERLOAD T name(T clove_a) {                                          \
        const T clove_huge = (T)(0x1p100f), clove_r = f(clove_a > clove_huge ? clove_a / (T)(2) : clove_a); \
        return clove_a > clove_huge ? (T)(2) * clove_r + clove_a * log((T)(2)) : clove_r; \
    }

// PoCL's tgamma underflows and overflows too early, so the arguments at both ends go by the recurrence.
#define CLOVE_MEND_GAMMA(name, f, T, S, N, INT)                                       \
    CLOVE_OVERLOAD T name(T clove_a) {                                     \
        CLOVE_EACH_LANE(T, S, N, ({                                             \
            S clove_v = clove_x.lane[clove_k], clove_product = 1;               \
            const S clove_half = clove_v / 2 - floor(clove_v / 2);              \
            const bool clove_far = clove_v < -200 && clove_v != floor(clove_v); \
            for (; clove_v >= -200 && clove_v < (sizeof(S) == 8 ? -168 : -32); clove_v += 1) clove_product *= clove_v; \
            const bool clove_large = clove_v > 171;                             \
            clove_v -= clove_large;                                             \
            clove_far ? copysign((S)0, (S)0.5f - clove_half) : f(clove_v) * (clove_large ? clove_v : 1) / clove_product; \
        }))                                                                     \
    }

// Mesa 25 and 26 take tgamma as exp(lgamma), which is precise only near 1 and 2. This goes there by the
// recurrence, whose factors are exact. Far below zero the product is scaled, so that it cannot overflow.
#define CLOVE_GAMMA_BY_STEPS_1(name, f, T, S, N)                                \
    CLOVE_OVERLOAD S name(S clove_a) {                                          \
        const bool clove_binary64 = sizeof(S) == 8;                               \
        if (sizeof(S) == 2 || clove_a != clove_a) return f(clove_a);            \
        if (clove_a > (clove_binary64 ? 172 : 36)) return INFINITY;               \
        if (clove_a < 0 && clove_a == floor(clove_a)) return NAN;               \
        if (clove_a < (clove_binary64 ? -190 : -50)) return copysign((S)0, (S)0.5f - (clove_a / 2 - floor(clove_a / 2))); \
        if (clove_a >= 1) {                                                     \
            S clove_v = clove_a - floor(clove_a) + 1, clove_r = clove_v == 1 ? 1 : f(clove_v); \
            for (; clove_v < clove_a; clove_v += 1) clove_r *= clove_v;         \
            return clove_r;                                                     \
        }                                                                       \
        S clove_scale = clove_a < -20 ? 0x1p-100f : 1;                          \
        if (clove_binary64) clove_scale *= clove_scale;                           \
        S clove_product = clove_scale * clove_a;                                \
        for (clove_a += 1; clove_a < 1; clove_a += 1) clove_product *= clove_a; \
        return f(clove_a) / clove_product * clove_scale;                        \
    }
#define CLOVE_GAMMA_BY_STEPS_2 CLOVE_BY_LANE
#define CLOVE_GAMMA_BY_STEPS_3 CLOVE_BY_LANE
#define CLOVE_GAMMA_BY_STEPS_4 CLOVE_BY_LANE
#define CLOVE_GAMMA_BY_STEPS_8 CLOVE_BY_LANE
#define CLOVE_GAMMA_BY_STEPS_16 CLOVE_BY_LANE
#define CLOVE_BY_LANE(name, f, T, S, N) CLOVE_OVERLOAD T name(T clove_a) { CLOVE_EACH_LANE(T, S, N, name(clove_x.lane[clove_k])) }
#define CLOVE_MEND_GAMMA_BY_STEPS(name, f, T, S, N, INT) CLOVE_GAMMA_BY_STEPS_##N(name, f, T, S, N)

// Mesa 25 and 26 step over the subnormal floats. This counts in integers, which never take them for zero.
#define CLOVE_MEND_NEXTAFTER(name, f, T, S, N, INT)                             \
    CLOVE_OVERLOAD T name(T clove_a, T clove_b) {                               \
        if (sizeof(S) != 4) return f(clove_a, clove_b);                         \
        CLOVE_LANES_OF(T, int, N, clove_x, clove_a);                            \
        CLOVE_LANES_OF(T, int, N, clove_y, clove_b);                            \
        for (int clove_k = 0; clove_k < N; clove_k++) {                         \
            const int clove_p = clove_x.lane[clove_k], clove_q = clove_y.lane[clove_k]; \
            const int clove_from = clove_p & INT_MAX, clove_to = clove_q & INT_MAX; \
            clove_x.lane[clove_k] = max(clove_from, clove_to) > 0x7f800000 ? 0x7fc00000 \
                : clove_p == clove_q || (clove_from | clove_to) == 0 ? clove_q  \
                : clove_from == 0 ? (clove_q & INT_MIN) | 1                     \
                : clove_p + ((clove_p ^ clove_q) < 0 || clove_to < clove_from ? -1 : 1); \
        }                                                                       \
        return clove_x.whole;                                                   \
    }

// Intel's CPU runtime, NVIDIA 580, Mesa and Oclgrind are wrong in mad_sat. This forms the whole sum in two words.
#define CLOVE_MEND_MAD_SAT(name, f, T, S, N, UNSIGNED)                                \
    CLOVE_OVERLOAD T name(T clove_a, T clove_b, T clove_c) {               \
        if (sizeof(S) < 4) return f(clove_a, clove_b, clove_c);                 \
        CLOVE_LANES_OF(T, S, N, clove_y, clove_b);                              \
        CLOVE_LANES_OF(T, S, N, clove_z, clove_c);                              \
        CLOVE_EACH_LANE(T, S, N, ({                                             \
            const S clove_p = clove_x.lane[clove_k], clove_q = clove_y.lane[clove_k], clove_r = clove_z.lane[clove_k]; \
            const bool clove_signed = (S)-1 < 0;                                \
            const UNSIGNED clove_low = (UNSIGNED)clove_p * (UNSIGNED)clove_q + (UNSIGNED)clove_r; \
            const S clove_high = mul_hi(clove_p, clove_q) + (S)(clove_low < (UNSIGNED)clove_r) - (S)(clove_r < 0); \
            const UNSIGNED clove_most = (UNSIGNED)-1 >> clove_signed;           \
            (S)(clove_high == -(S)((S)clove_low < 0) ? clove_low : clove_high < 0 ? ~clove_most : clove_most); \
        }))                                                                     \
    }
