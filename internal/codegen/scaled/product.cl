// $T is the type of the factors and $R that of their parts. $S starts every name.
typedef struct { long exponent; $T mantissa; } $S;

#if $COMPLEX
static inline $T ${S}_times($T a, $T b) { return c${R}_mul(a, b); }
static inline $T ${S}_ldexp($T a, int n) { return c${R}_new(ldexp(a.real, n), ldexp(a.imag, n)); }
static inline $R ${S}_size($T a) { return isnan(a.real) || isnan(a.imag) ? NAN : fmax(fabs(a.real), fabs(a.imag)); }
#else
static inline $T ${S}_times($T a, $T b) { return a * b; }
static inline $T ${S}_ldexp($T a, int n) { return ldexp(a, n); }
static inline $R ${S}_size($T a) { return fabs(a); }
#endif

static inline void ${S}_scale($T x, $S* result) {
    result->exponent = 0;
    result->mantissa = x;
}

static inline void ${S}_multiply($S a, $S b, $S* result) {
#if $COMPLEX
    if (a.exponent == LONG_MIN || b.exponent == LONG_MIN) {
        *result = a.exponent == LONG_MIN ? b : a;
        return;
    }
#endif
    result->exponent = a.exponent + b.exponent;
    result->mantissa = ${S}_times(a.mantissa, b.mantissa);
    const $R size = ${S}_size(result->mantissa);
    if (size >= $LEAST && size < INFINITY) return;
    const $R size_a = ${S}_size(a.mantissa), size_b = ${S}_size(b.mantissa);
    if (!(size_a > 0 && size_a < INFINITY && size_b > 0 && size_b < INFINITY)) return;
    const int shift_a = ilogb(size_a), shift_b = ilogb(size_b);
    result->exponent += shift_a + shift_b;
    result->mantissa = ${S}_times(${S}_ldexp(a.mantissa, -shift_a), ${S}_ldexp(b.mantissa, -shift_b));
}

static inline void ${S}_unscale($S x, $T* result) {
    *result = x.mantissa;
    if (x.exponent != 0 && x.exponent != LONG_MIN) *result = ${S}_ldexp(x.mantissa, (int)clamp(x.exponent, -4096L, 4096L));
}
