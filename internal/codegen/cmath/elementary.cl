// Mirrors z in the diagonal, which turns each odd circular function into its hyperbolic twin.
static inline complex_t complex_swap(complex_t z) { return complex_new(z.imag, z.real); }

static inline complex_t complex_sqrt(complex_t z) {
    real_t x = z.real, y = z.imag, zero = 0;
    if (isinf(y)) return complex_new(INFINITY, y);
    if (isinf(x)) {
        real_t small = isnan(y) ? y : zero;
        return x > 0 ? complex_new(x, copysign(small, y)) : complex_new(small, copysign(x, y));
    }
    if (x == 0 && y == 0) return complex_new(0, y);
    real_t s = complex_safe_scale(z);
    real_t t = sqrt((fabs(x * s) + hypot(x * s, y * s)) / 2) / sqrt(s), u = fabs(y) / (2 * t);
    return x >= 0 ? complex_new(t, copysign(u, y)) : complex_new(u, copysign(t, y));
}

// k * exp(x) * (cos y + i sin y), which can be finite where exp(x) is not.
static inline complex_t complex_polar_exp(real_t k, real_t x, real_t y) {
    complex_t z = complex_new(cos(y), sin(y));
    for (int i = 0; i < 2 && x > REAL_LOG_MAX; i++) {
        z = complex_mulr(z, k * exp((real_t)REAL_LOG_MAX));
        x -= REAL_LOG_MAX;
        k = 1;
    }
    return complex_mulr(z, k * exp(x));
}

// f(x), for exp, sinh or cosh. PoCL's overflow a little too early, so there it is e * f(x - step).
#ifdef POCL_DEVICE_ADDRESS_BITS
#define complex_growth(f, x, step) (x * step > REAL_LOG_MAX ? f(x - step) * exp((real_t)1) : f(x))
#else
#define complex_growth(f, x, step) f(x)
#endif

static inline complex_t complex_exp(complex_t z) {
    real_t x = z.real, y = z.imag, zero = 0;
    if (y == 0) return complex_new(complex_growth(exp, x, 1), y);
    if (isinf(x) && !isfinite(y)) return x > 0 ? complex_new(x, NAN) : complex_new(0, copysign(zero, y));
    return complex_polar_exp(1, x, y);
}

static inline complex_t complex_exp2(complex_t z) { return complex_exp(complex_mulr(z, REAL_LN2)); }

static inline complex_t complex_expm1(complex_t z) {
    if (z.real > REAL_LOG_MAX && complex_isfinite(z)) return complex_subr(complex_exp(z), 1);
    real_t s = sin(z.imag / 2);
    return complex_new(expm1(z.real) * cos(z.imag) - 2 * s * s, exp(z.real) * sin(z.imag));
}

// log |z|, accurate near the unit circle and at both ends of the range.
static inline real_t complex_log_abs(complex_t z) {
    real_t x = fabs(z.real), y = fabs(z.imag), big = x < y ? y : x, small = x < y ? x : y;
    if (big > 0.5f && big < 2) return log1p((big - 1) * (big + 1) + small * small) / 2;
    real_t s = complex_safe_scale(z);
    return log(hypot(x * s, y * s)) - (s > 1 ? REAL_DIGITS : s < 1 ? -2 : 0) * REAL_LN2;
}

static inline complex_t complex_log(complex_t z) { return complex_new(complex_log_abs(z), complex_arg(z)); }
static inline complex_t complex_log2(complex_t z) { return complex_mulr(complex_log(z), REAL_LOG2E); }
static inline complex_t complex_log10(complex_t z) { return complex_mulr(complex_log(z), REAL_LOG10E); }

static inline complex_t complex_log1p(complex_t z) {
    real_t x = z.real, y = z.imag;
    if (fabs(x) < 0.5f && fabs(y) < 0.5f) return complex_new(log1p(x * (x + 2) + y * y) / 2, atan2(y, x + 1));
    return complex_log(complex_addr(z, 1));
}

// The product, but infinite rather than NaN when a factor is infinite.
static inline complex_t complex_mul_infinite(complex_t a, complex_t b) {
    complex_t p = complex_mul(a, b);
    if (!isnan(p.real) || !isnan(p.imag) || !(complex_isinf(a) || complex_isinf(b))) return p;
    real_t v[4] = {a.real, a.imag, b.real, b.imag};
    for (int i = 0; i < 4; i++) {
        if (complex_isinf(i < 2 ? a : b) || isnan(v[i])) v[i] = copysign((real_t)(isinf(v[i]) ? 1 : 0), v[i]);
    }
    return complex_mulr(complex_mul(complex_new(v[0], v[1]), complex_new(v[2], v[3])), INFINITY);
}

// Integer exponents below 100 multiply, as NumPy's do, so that small powers are exact.
static inline complex_t complex_pow(complex_t a, complex_t b) {
    if (b.real == 0 && b.imag == 0) return complex_new(1, 0);
    if (a.real == 0 && a.imag == 0) return b.real > 0 ? complex_new(0, 0) : complex_new(NAN, NAN);
    if (b.imag != 0 || !(fabs(b.real) < 100) || b.real != rint(b.real)) {
        return complex_exp(complex_mul_infinite(b, complex_log(a)));
    }
    if (b.real == 1) return a;
    if (b.real == 2) return complex_square(a);
    if (b.real == 3) return complex_mul(a, complex_square(a));
    complex_t p = complex_new(1, 0);
    for (int n = (int)fabs(b.real); n > 0; n >>= 1) {
        if (n & 1) p = complex_mul(p, a);
        a = complex_square(a);
    }
    return b.real < 0 ? complex_rdivide(1, p) : p;
}
static inline complex_t complex_powr(complex_t a, real_t b) { return complex_pow(a, complex_fromreal(b)); }
static inline complex_t complex_rpow(real_t a, complex_t b) { return complex_pow(complex_fromreal(a), b); }

static inline complex_t complex_sinh(complex_t z) {
    real_t x = z.real, y = z.imag;
    if (y == 0) return complex_new(complex_growth(sinh, x, sign(x)), y);
    if (!isfinite(y) && (x == 0 || isinf(x))) return complex_new(x, NAN);
    if (fabs(x) > REAL_LOG_MAX) {
        complex_t w = complex_polar_exp(0.5f, fabs(x), y);
        return complex_new(sign(x) * w.real, w.imag);
    }
    return complex_new(sinh(x) * cos(y), cosh(x) * sin(y));
}

static inline complex_t complex_cosh(complex_t z) {
    real_t x = z.real, y = z.imag, zero = 0;
    if (y == 0) return complex_new(complex_growth(cosh, x, sign(x)), copysign(zero, x) * y);
    if (!isfinite(y) && x == 0) return complex_new(NAN, 0);
    if (!isfinite(y) && isinf(x)) return complex_new(INFINITY, NAN);
    if (fabs(x) > REAL_LOG_MAX) {
        complex_t w = complex_polar_exp(0.5f, fabs(x), y);
        return complex_new(w.real, sign(x) * w.imag);
    }
    return complex_new(cosh(x) * cos(y), sinh(x) * sin(y));
}

// Kahan's formula, which has no cancellation near the poles.
static inline complex_t complex_tanh(complex_t z) {
    real_t x = z.real, y = z.imag, zero = 0;
    if (y == 0) return complex_new(tanh(x), y);
    if (!isfinite(y)) return isinf(x) ? complex_new(sign(x), copysign(zero, y)) : complex_new(x == 0 ? x : NAN, NAN);
    if (fabs(x) > REAL_DIGITS / 2) {
        real_t e = exp(-fabs(x));
        return complex_new(sign(x), 4 * sin(y) * cos(y) * e * e);
    }
    real_t t = tan(y), s = sinh(x), b = 1 + t * t, d = 1 + b * s * s;
    return complex_new(b * sqrt(1 + s * s) * s / d, t / d);
}

static inline complex_t complex_sin(complex_t z) { return complex_swap(complex_sinh(complex_swap(z))); }
static inline complex_t complex_cos(complex_t z) { return complex_cosh(complex_new(-z.imag, z.real)); }
static inline complex_t complex_tan(complex_t z) { return complex_swap(complex_tanh(complex_swap(z))); }

// Whether z is so large that 1 vanishes beside it.
static inline int complex_is_huge(complex_t z) { return fmax(fabs(z.real), fabs(z.imag)) > 1 / REAL_EPSILON; }

// The inverse sine and cosine are Kahan's, from the roots of 1 - z and 1 + z.
static inline complex_t complex_asin(complex_t z) {
    real_t x = z.real, y = z.imag;
    if (complex_is_huge(z)) return complex_new(atan2(x, fabs(y)), copysign(complex_log_abs(z) + REAL_LN2, y));
    if (x == 0) return complex_new(x, asinh(y));
    complex_t m = complex_sqrt(complex_rsub(1, z)), p = complex_sqrt(complex_radd(1, z));
    return complex_new(atan2(x, m.real * p.real - m.imag * p.imag), asinh(m.real * p.imag - m.imag * p.real));
}

static inline complex_t complex_acos(complex_t z) {
    real_t x = z.real, y = z.imag;
    if (complex_is_huge(z)) return complex_new(atan2(fabs(y), x), -copysign(complex_log_abs(z) + REAL_LN2, y));
    if (x == 0) return complex_new(REAL_HALF_PI, -asinh(y));
    complex_t m = complex_sqrt(complex_rsub(1, z)), p = complex_sqrt(complex_radd(1, z));
    return complex_new(2 * atan2(m.real, p.real), asinh(p.real * m.imag - p.imag * m.real));
}

static inline complex_t complex_atanh(complex_t z) {
    real_t x = fabs(z.real), y = z.imag, re, im;
    if (complex_is_huge(z)) {
        re = complex_isinf(z) ? 0 : complex_reciprocal(z).real;
        im = isnan(y) || (isnan(x) && !isinf(y)) ? NAN : REAL_HALF_PI;
    } else if (x == 0) {
        re = 0;
        im = atan(y);
    } else {
        // At x = 1 the square of a tiny y would underflow.
        re = x == 1 && fabs(y) < REAL_EPSILON ? (REAL_LN2 - log(fabs(y))) / 2
                                              : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        im = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return complex_new(copysign(re, z.real), copysign(im, y));
}

static inline complex_t complex_asinh(complex_t z) { return complex_swap(complex_asin(complex_swap(z))); }
static inline complex_t complex_atan(complex_t z) { return complex_swap(complex_atanh(complex_swap(z))); }
static inline complex_t complex_acosh(complex_t z) {
    complex_t w = complex_acos(z);
    return complex_new(fabs(w.imag), isnan(z.imag) ? z.imag : copysign(w.real, z.imag));
}
