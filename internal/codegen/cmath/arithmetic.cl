typedef struct { real_t real, imag; } complex_t;

static inline complex_t complex_new(real_t x, real_t y) { complex_t z = {x, y}; return z; }
static inline complex_t complex_fromreal(real_t x) { return complex_new(x, 0); }

// Converts from either precision.
#define complex_cast(z) complex_new((z).real, (z).imag)

static inline real_t complex_real(complex_t z) { return z.real; }
static inline real_t complex_imag(complex_t z) { return z.imag; }
static inline real_t complex_abs(complex_t z) { return hypot(z.real, z.imag); }
static inline real_t complex_abs_squared(complex_t z) { return z.real * z.real + z.imag * z.imag; }
static inline real_t complex_arg(complex_t z) { return atan2(z.imag, z.real); }

static inline int complex_isnan(complex_t z) { return isnan(z.real) || isnan(z.imag); }
static inline int complex_isinf(complex_t z) { return isinf(z.real) || isinf(z.imag); }
static inline int complex_isfinite(complex_t z) { return isfinite(z.real) && isfinite(z.imag); }
static inline int complex_equal(complex_t a, complex_t b) { return a.real == b.real && a.imag == b.imag; }

// The order is by real part, then by imaginary part. A NaN in either part is unordered.
static inline int complex_less(complex_t a, complex_t b) {
    return a.real == b.real ? a.imag < b.imag : a.real < b.real && !isunordered(a.imag, b.imag);
}
static inline int complex_less_equal(complex_t a, complex_t b) {
    return a.real == b.real ? a.imag <= b.imag : a.real < b.real && !isunordered(a.imag, b.imag);
}

static inline complex_t complex_neg(complex_t z) { return complex_new(-z.real, -z.imag); }
static inline complex_t complex_conj(complex_t z) { return complex_new(z.real, -z.imag); }
static inline complex_t complex_rint(complex_t z) { return complex_new(rint(z.real), rint(z.imag)); }

static inline complex_t complex_add(complex_t a, complex_t b) { return complex_new(a.real + b.real, a.imag + b.imag); }
static inline complex_t complex_addr(complex_t a, real_t b) { return complex_new(a.real + b, a.imag); }
static inline complex_t complex_radd(real_t a, complex_t b) { return complex_new(a + b.real, b.imag); }
static inline complex_t complex_sub(complex_t a, complex_t b) { return complex_new(a.real - b.real, a.imag - b.imag); }
static inline complex_t complex_subr(complex_t a, real_t b) { return complex_new(a.real - b, a.imag); }
static inline complex_t complex_rsub(real_t a, complex_t b) { return complex_new(a - b.real, -b.imag); }

static inline complex_t complex_mul(complex_t a, complex_t b) {
    return complex_new(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
}
static inline complex_t complex_mulr(complex_t a, real_t b) { return complex_new(a.real * b, a.imag * b); }
static inline complex_t complex_rmul(real_t a, complex_t b) { return complex_mulr(b, a); }
static inline complex_t complex_square(complex_t z) { return complex_mul(z, z); }
static inline complex_t complex_fma(complex_t a, complex_t b, complex_t c) {
    return complex_new(fma(a.real, b.real, fma(-a.imag, b.imag, c.real)),
                       fma(a.real, b.imag, fma(a.imag, b.real, c.imag)));
}

// An even power of two that moves z away from overflow and from the denormals.
static inline real_t complex_safe_scale(complex_t z) {
    real_t m = fmax(fabs(z.real), fabs(z.imag));
    if (m > REAL_MAX / 4 && isfinite(m)) return 0.25f;
    return m < REAL_MIN * REAL_LIFT ? REAL_LIFT : 1;
}

// Smith's method, on scaled operands.
static inline complex_t complex_divide(complex_t a, complex_t b) {
    if (b.real == 0 && b.imag == 0) return complex_new(a.real / fabs(b.real), a.imag / fabs(b.imag));
    real_t sa = complex_safe_scale(a), sb = complex_safe_scale(b);
    a = complex_mulr(a, sa);
    b = complex_mulr(b, sb);
    complex_t q;
    if (fabs(b.real) >= fabs(b.imag)) {
        real_t r = b.imag / b.real, d = b.real + b.imag * r;
        q = complex_new((a.real + a.imag * r) / d, (a.imag - a.real * r) / d);
    } else {
        real_t r = b.real / b.imag, d = b.imag + b.real * r;
        q = complex_new((a.real * r + a.imag) / d, (a.imag * r - a.real) / d);
    }
    return complex_mulr(q, sb / sa);
}
static inline complex_t complex_divider(complex_t a, real_t b) { return complex_new(a.real / b, a.imag / b); }
static inline complex_t complex_rdivide(real_t a, complex_t b) { return complex_divide(complex_fromreal(a), b); }

static inline complex_t complex_reciprocal(complex_t z) {
    real_t s = complex_safe_scale(z);
    z = complex_mulr(z, s);
    if (fabs(z.real) >= fabs(z.imag)) {
        real_t r = z.imag / z.real, d = z.real + z.imag * r;
        return complex_new(s / d, -r * s / d);
    }
    real_t r = z.real / z.imag, d = z.imag + z.real * r;
    return complex_new(r * s / d, -s / d);
}

// z/|z|, and 0 for 0.
static inline complex_t complex_sign(complex_t z) {
    if (isinf(z.real)) return isinf(z.imag) ? complex_new(NAN, NAN) : complex_new(sign(z.real), 0);
    if (isinf(z.imag)) return complex_new(0, sign(z.imag));
    if (z.real == 0 && z.imag == 0) return complex_new(0, 0);
    z = complex_mulr(z, complex_safe_scale(z));
    return complex_divider(z, complex_abs(z));
}
