// Real floating point. See the package's documentation for the notation.

//@ add float
$a + $b

//@ subtract float
$a - $b

//@ multiply float
$a * $b

//@ divide float
$a / $b

//@ negative float
-$a

//@ reciprocal float
($T)(1) / $a

//@ sign float
$a > ($T)(0) ? ($T)(1) : $a < ($T)(0) ? ($T)(-1) : fabs($a)

//@ mod float
{
    $T zero = 0, r = $fmod(a, b);
    return r == zero ? copysign(zero, b) : (r < zero) != (b < zero) ? r + b : r;
}

// Starts from the exact remainder, so that 1 // 0.1 is 9.
//@ floor_divide float
{
    $T zero = 0, one = 1, r = $fmod(a, b), q = (a - r) / b;
    q = r != zero && (r < zero) != (b < zero) ? q - one : q;
    $T whole = floor(q);
    whole = q - whole > ($T)(0.5f) ? whole + one : whole;
    return b == zero ? a / b : q == zero ? copysign(zero, a / b) : whole;
}

//@ isnan float
$bool($a != $a)

//@ isinf float
$bool(fabs($a) == ($T)(INFINITY))

//@ isfinite float
$bool(fabs($a) < ($T)(INFINITY))

//@ signbit float
$bool(as_$I($a) < ($I)(0))

//@ mantissa float lanes
{
    int exponent;
    return isfinite(a) && a != 0 ? frexp(a, &exponent) : a;
}

//@ exponent float lanes
{
    int exponent = 0;
    if (isfinite(a) && a != 0) frexp(a, &exponent);
    return exponent;
}

//@ complex float
${C}_new($a, $b)

// The argument is reduced here, exactly, because PoCL gives zeros the wrong signs
// and Oclgrind multiplies by pi first.
//@ sinpi float
{
    $T r = a - 2 * rint(a / 2);
    r = fabs(r) > ($T)(0.5f) ? copysign(($T)(1), r) - r : r;
    return r == ($T)(0) ? copysign(r, a) : sinpi(r);
}

//@ cospi float
{ return sinpi(($T)(0.5f) - fabs(a - 2 * rint(a / 2))); }

//@ tanpi float
$sinpi($a) / $cospi($a)

// PoCL underflows and overflows too early, so the arguments at both ends go by the recurrence.
//@ gamma float lanes
{
    if (a < -200) return a == floor(a) ? NAN : copysign(($T)0, ($T)0.5f - (a / 2 - floor(a / 2)));
    if ($OVERFLOWS && a > 171) return tgamma(a - 1) * (a - 1);
    $T product = 1;
    for (; a < ($BITS == 32 ? -32 : -168); a += 1) product *= a;
    return tgamma(a) / product;
}

// PoCL's vector forms go wrong in the small lanes when one lane reaches 2^23.
//@ sin float faulty
{ return all(fabs(a) < ($T)(0x1p23f)) ? sin(a) : $LANES; }

//@ cos float faulty
{ return all(fabs(a) < ($T)(0x1p23f)) ? cos(a) : $LANES; }

//@ tan float faulty
{ return all(fabs(a) < ($T)(0x1p23f)) ? tan(a) : $LANES; }

// With AVX-512, the vector form of PoCL 3.1 and 5 is wrong in other lanes when one is 0, denormal or not finite.
//@ power float64 faulty
{ return $LANES; }

// With AVX-512, PoCL 3.1's vector form is wrong, or never ends, when a divisor is denormal.
//@ fmod float64 faulty
{ return $LANES; }

// PoCL's results overflow a little too early, and its sinh and cosh are NaN there. So the largest
// arguments are made smaller, exactly, and the result larger.
//@ exp float64 overflowing
{ return exp(a > 709 ? a - 1 : a) * (a > 709 ? ($T)(M_E) : ($T)(1)); }

//@ sinh float64 overflowing
{ return sinh(fabs(a) > 709 ? a - sign(a) : a) * (fabs(a) > 709 ? ($T)(M_E) : ($T)(1)); }

//@ cosh float64 overflowing
{ return cosh(fabs(a) > 709 ? a - sign(a) : a) * (fabs(a) > 709 ? ($T)(M_E) : ($T)(1)); }

//@ gammaln float overflowing
{
    $T huge = 0x1p100f, r = lgamma(a > huge ? a / 2 : a);
    return a > huge ? 2 * r + a * log(($T)(2)) : r;
}

// The rest are OpenCL's own.

//@ absolute float
fabs($a)

//@ floor float
floor($a)

//@ ceil float
ceil($a)

//@ trunc float
trunc($a)

//@ rint float
rint($a)

//@ sqrt float
sqrt($a)

//@ cbrt float
cbrt($a)

//@ exp float
exp($a)

//@ exp2 float
exp2($a)

//@ exp10 float
exp10($a)

//@ expm1 float
expm1($a)

//@ log float
log($a)

//@ log2 float
log2($a)

//@ log10 float
log10($a)

//@ log1p float
log1p($a)

//@ sin float
sin($a)

//@ cos float
cos($a)

//@ tan float
tan($a)

//@ arcsin float
asin($a)

//@ arccos float
acos($a)

//@ arctan float
atan($a)

//@ sinh float
sinh($a)

//@ cosh float
cosh($a)

//@ tanh float
tanh($a)

//@ arcsinh float
asinh($a)

//@ arccosh float
acosh($a)

//@ arctanh float
atanh($a)

//@ erf float
erf($a)

//@ erfc float
erfc($a)

//@ gammaln float
lgamma($a)

//@ fmod float
fmod($a, $b)

//@ power float
pow($a, $b)

//@ copysign float
copysign($a, $b)

//@ nextafter float
nextafter($a, $b)

//@ ldexp float
ldexp($a, $b)

//@ hypot float
hypot($a, $b)

//@ arctan2 float
atan2($a, $b)
