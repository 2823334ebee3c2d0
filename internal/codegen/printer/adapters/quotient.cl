// A correctly rounded a / b, for a divisor that several quotients share, so that NVIDIA's compiler takes
// its reciprocal once. One correction of the product suffices (Brisebarre, Muller and Raina, 2004) while
// nothing is near the ends of the range. The division for the rest is PTX, since a branch in C would
// keep later loads from starting early.
#define CLOVE_QUOTIENT(T, PTX, R, divisors, quotients)                                            \
    CLOVE_INLINE T clove_quotient_##T(T a, T b) {                                                 \
        const T r = fabs(b) >= 1 / divisors && fabs(b) <= divisors ? 1 / b : (T)NAN, q = a * r;   \
        T exact = fma(fma(-q, b, a), r, q);                                                       \
        asm("{ .reg .pred p; setp.ltu." PTX " p, %3, %4; setp.gtu.or." PTX " p, %3, %5, p;"       \
            "@p div.rn." PTX " %0, %1, %2; }"                                                     \
            : "+" R(exact) : R(a), R(b), R(fabs(q)), R(1 / quotients), R(quotients));             \
        return exact;                                                                             \
    }
#define CLOVE_QUOTIENT_float CLOVE_QUOTIENT(float, "f32", "f", 0x1p30f, 0x1p64f)
#define CLOVE_QUOTIENT_double CLOVE_QUOTIENT(double, "f64", "d", 0x1p300, 0x1p600)
