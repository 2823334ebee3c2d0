// A correctly rounded a / b, for a divisor that several quotients share, so that the compiler takes its
// reciprocal once. One correction of the product suffices (Brisebarre, Muller and Raina, 2004) while
// nothing is near the ends of the range.
#define CLOVE_QUOTIENT(T, divisors, quotients)                                                     \
    CLOVE_INLINE T clove_quotient_##T(T a, T b) {                                                  \
        const T r = fabs(b) >= 1 / divisors && fabs(b) <= divisors ? 1 / b : (T)NAN, q = a * r;    \
        if (fabs(q) >= 1 / quotients && fabs(q) <= quotients) return fma(fma(-q, b, a), r, q);     \
        return a == 0 && r == r ? q : a / b;                                                       \
    }
#define CLOVE_QUOTIENT_float CLOVE_QUOTIENT(float, 0x1p30f, 0x1p64f)
#define CLOVE_QUOTIENT_double CLOVE_QUOTIENT(double, 0x1p300, 0x1p600)
