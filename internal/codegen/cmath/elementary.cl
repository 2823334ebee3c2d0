// Mirrors z in the diagonal, which turns each odd circular function into its hyperbolic twin.
static inline ${C}_t ${C}_swap(${C}_t z) { return ${C}_new(z.imag, z.real); }

static inline ${C}_t ${C}_sqrt(${C}_t z) {
    $T x = z.real, y = z.imag, zero = 0;
    if (isinf(y)) return ${C}_new(INFINITY, y);
    if (isinf(x)) {
        $T small = isnan(y) ? y : zero;
        return x > 0 ? ${C}_new(x, copysign(small, y)) : ${C}_new(small, copysign(x, y));
    }
    if (x == 0 && y == 0) return ${C}_new(0, y);
    $T s = ${C}_safe_scale(z);
    $T t = sqrt((fabs(x * s) + hypot(x * s, y * s)) / 2) / sqrt(s), u = fabs(y) / (2 * t);
    return x >= 0 ? ${C}_new(t, copysign(u, y)) : ${C}_new(u, copysign(t, y));
}

// k * exp(x) * (cos y + i sin y), which can be finite where exp(x) is not.
static inline ${C}_t ${C}_polar_exp($T k, $T x, $T y) {
    ${C}_t z = ${C}_new(cos(y), sin(y));
    for (int i = 0; i < 2 && x > $LOG_MAX; i++) {
        z = ${C}_mulr(z, k * exp(($T)$LOG_MAX));
        x -= $LOG_MAX;
        k = 1;
    }
    return ${C}_mulr(z, k * exp(x));
}

// f(x), for exp, sinh or cosh. PoCL's overflow a little too early, so there it is e * f(x - step).
#ifdef POCL_DEVICE_ADDRESS_BITS
#define ${C}_growth(f, x, step) (x * step > $LOG_MAX ? f(x - step) * exp(($T)1) : f(x))
#else
#define ${C}_growth(f, x, step) f(x)
#endif

static inline ${C}_t ${C}_exp(${C}_t z) {
    $T x = z.real, y = z.imag, zero = 0;
    if (y == 0) return ${C}_new(${C}_growth(exp, x, 1), y);
    if (isinf(x) && !isfinite(y)) return x > 0 ? ${C}_new(x, NAN) : ${C}_new(0, copysign(zero, y));
    return ${C}_polar_exp(1, x, y);
}

static inline ${C}_t ${C}_exp2(${C}_t z) { return ${C}_exp(${C}_mulr(z, $LN2)); }

static inline ${C}_t ${C}_expm1(${C}_t z) {
    if (z.real > $LOG_MAX && ${C}_isfinite(z)) return ${C}_subr(${C}_exp(z), 1);
    $T s = sin(z.imag / 2);
    return ${C}_new(expm1(z.real) * cos(z.imag) - 2 * s * s, exp(z.real) * sin(z.imag));
}

// log |z|, accurate near the unit circle and at both ends of the range.
static inline $T ${C}_log_abs(${C}_t z) {
    $T x = fabs(z.real), y = fabs(z.imag), big = x < y ? y : x, small = x < y ? x : y;
    if (big > 0.5f && big < 2) return log1p((big - 1) * (big + 1) + small * small) / 2;
    $T s = ${C}_safe_scale(z);
    return log(hypot(x * s, y * s)) - (s > 1 ? $DIGITS : s < 1 ? -2 : 0) * $LN2;
}

static inline ${C}_t ${C}_log(${C}_t z) { return ${C}_new(${C}_log_abs(z), ${C}_arg(z)); }
static inline ${C}_t ${C}_log2(${C}_t z) { return ${C}_mulr(${C}_log(z), $LOG2E); }
static inline ${C}_t ${C}_log10(${C}_t z) { return ${C}_mulr(${C}_log(z), $LOG10E); }

static inline ${C}_t ${C}_log1p(${C}_t z) {
    $T x = z.real, y = z.imag;
    if (fabs(x) < 0.5f && fabs(y) < 0.5f) return ${C}_new(log1p(x * (x + 2) + y * y) / 2, atan2(y, x + 1));
    return ${C}_log(${C}_addr(z, 1));
}

// The product, but infinite rather than NaN when a factor is infinite.
static inline ${C}_t ${C}_mul_infinite(${C}_t a, ${C}_t b) {
    ${C}_t p = ${C}_mul(a, b);
    if (!isnan(p.real) || !isnan(p.imag) || !(${C}_isinf(a) || ${C}_isinf(b))) return p;
    $T v[4] = {a.real, a.imag, b.real, b.imag};
    for (int i = 0; i < 4; i++) {
        if (${C}_isinf(i < 2 ? a : b) || isnan(v[i])) v[i] = copysign(($T)(isinf(v[i]) ? 1 : 0), v[i]);
    }
    return ${C}_mulr(${C}_mul(${C}_new(v[0], v[1]), ${C}_new(v[2], v[3])), INFINITY);
}

// Integer exponents below 100 multiply, as NumPy's do, so that small powers are exact.
static inline ${C}_t ${C}_pow(${C}_t a, ${C}_t b) {
    if (b.real == 0 && b.imag == 0) return ${C}_new(1, 0);
    if (a.real == 0 && a.imag == 0) return b.real > 0 ? ${C}_new(0, 0) : ${C}_new(NAN, NAN);
    if (b.imag != 0 || !(fabs(b.real) < 100) || b.real != rint(b.real)) {
        return ${C}_exp(${C}_mul_infinite(b, ${C}_log(a)));
    }
    if (b.real == 1) return a;
    if (b.real == 2) return ${C}_square(a);
    if (b.real == 3) return ${C}_mul(a, ${C}_square(a));
    ${C}_t p = ${C}_new(1, 0);
    for (int n = (int)fabs(b.real); n > 0; n >>= 1) {
        if (n & 1) p = ${C}_mul(p, a);
        a = ${C}_square(a);
    }
    return b.real < 0 ? ${C}_rdivide(1, p) : p;
}
static inline ${C}_t ${C}_powr(${C}_t a, $T b) { return ${C}_pow(a, ${C}_fromreal(b)); }
static inline ${C}_t ${C}_rpow($T a, ${C}_t b) { return ${C}_pow(${C}_fromreal(a), b); }

static inline ${C}_t ${C}_sinh(${C}_t z) {
    $T x = z.real, y = z.imag;
    if (y == 0) return ${C}_new(${C}_growth(sinh, x, sign(x)), y);
    if (!isfinite(y) && (x == 0 || isinf(x))) return ${C}_new(x, NAN);
    if (fabs(x) > $LOG_MAX) {
        ${C}_t w = ${C}_polar_exp(0.5f, fabs(x), y);
        return ${C}_new(sign(x) * w.real, w.imag);
    }
    return ${C}_new(sinh(x) * cos(y), cosh(x) * sin(y));
}

static inline ${C}_t ${C}_cosh(${C}_t z) {
    $T x = z.real, y = z.imag, zero = 0;
    if (y == 0) return ${C}_new(${C}_growth(cosh, x, sign(x)), copysign(zero, x) * y);
    if (!isfinite(y) && x == 0) return ${C}_new(NAN, 0);
    if (!isfinite(y) && isinf(x)) return ${C}_new(INFINITY, NAN);
    if (fabs(x) > $LOG_MAX) {
        ${C}_t w = ${C}_polar_exp(0.5f, fabs(x), y);
        return ${C}_new(w.real, sign(x) * w.imag);
    }
    return ${C}_new(cosh(x) * cos(y), sinh(x) * sin(y));
}

// Kahan's formula, which has no cancellation near the poles.
static inline ${C}_t ${C}_tanh(${C}_t z) {
    $T x = z.real, y = z.imag, zero = 0;
    if (y == 0) return ${C}_new(tanh(x), y);
    if (!isfinite(y)) return isinf(x) ? ${C}_new(sign(x), copysign(zero, y)) : ${C}_new(x == 0 ? x : NAN, NAN);
    if (fabs(x) > $DIGITS / 2) {
        $T e = exp(-fabs(x));
        return ${C}_new(sign(x), 4 * sin(y) * cos(y) * e * e);
    }
    $T t = tan(y), s = sinh(x), b = 1 + t * t, d = 1 + b * s * s;
    return ${C}_new(b * sqrt(1 + s * s) * s / d, t / d);
}

static inline ${C}_t ${C}_sin(${C}_t z) { return ${C}_swap(${C}_sinh(${C}_swap(z))); }
static inline ${C}_t ${C}_cos(${C}_t z) { return ${C}_cosh(${C}_new(-z.imag, z.real)); }
static inline ${C}_t ${C}_tan(${C}_t z) { return ${C}_swap(${C}_tanh(${C}_swap(z))); }

// Whether z is so large that 1 vanishes beside it.
static inline int ${C}_is_huge(${C}_t z) { return fmax(fabs(z.real), fabs(z.imag)) > 1 / $EPSILON; }

// The inverse sine and cosine are Kahan's, from the roots of 1 - z and 1 + z.
static inline ${C}_t ${C}_asin(${C}_t z) {
    $T x = z.real, y = z.imag;
    if (${C}_is_huge(z)) return ${C}_new(atan2(x, fabs(y)), copysign(${C}_log_abs(z) + $LN2, y));
    if (x == 0) return ${C}_new(x, asinh(y));
    ${C}_t m = ${C}_sqrt(${C}_rsub(1, z)), p = ${C}_sqrt(${C}_radd(1, z));
    return ${C}_new(atan2(x, m.real * p.real - m.imag * p.imag), asinh(m.real * p.imag - m.imag * p.real));
}

static inline ${C}_t ${C}_acos(${C}_t z) {
    $T x = z.real, y = z.imag;
    if (${C}_is_huge(z)) return ${C}_new(atan2(fabs(y), x), -copysign(${C}_log_abs(z) + $LN2, y));
    if (x == 0) return ${C}_new($HALF_PI, -asinh(y));
    ${C}_t m = ${C}_sqrt(${C}_rsub(1, z)), p = ${C}_sqrt(${C}_radd(1, z));
    return ${C}_new(2 * atan2(m.real, p.real), asinh(p.real * m.imag - p.imag * m.real));
}

static inline ${C}_t ${C}_atanh(${C}_t z) {
    $T x = fabs(z.real), y = z.imag, re, im;
    if (${C}_is_huge(z)) {
        re = ${C}_isinf(z) ? 0 : ${C}_reciprocal(z).real;
        im = isnan(y) || (isnan(x) && !isinf(y)) ? NAN : $HALF_PI;
    } else if (x == 0) {
        re = 0;
        im = atan(y);
    } else {
        // At x = 1 the square of a tiny y would underflow.
        re = x == 1 && fabs(y) < $EPSILON ? ($LN2 - log(fabs(y))) / 2
                                              : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        im = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return ${C}_new(copysign(re, z.real), copysign(im, y));
}

static inline ${C}_t ${C}_asinh(${C}_t z) { return ${C}_swap(${C}_asin(${C}_swap(z))); }
static inline ${C}_t ${C}_atan(${C}_t z) { return ${C}_swap(${C}_atanh(${C}_swap(z))); }
static inline ${C}_t ${C}_acosh(${C}_t z) {
    ${C}_t w = ${C}_acos(z);
    return ${C}_new(fabs(w.imag), isnan(z.imag) ? z.imag : copysign(w.real, z.imag));
}
