// Integers and bools. See the package's documentation for the notation.
//
// Arithmetic is unsigned, because signed overflow is undefined in C.

//@ add bool
$toT($a | $b)

//@ add integer
$toT($toW($a) + $toW($b))

//@ subtract integer
$toT($toW($a) - $toW($b))

//@ multiply bool
$toT($a & $b)

//@ multiply integer
$toT($toW($a) * $toW($b))

// Intel's CPU compiler, 2026, can take the sign of -a for a > 0, which is wrong for the lowest
// integer. It cannot tell that the offset's top bit is zero.
//@ negative integer
{
#ifdef cl_intel_vec_len_hint
    return $toT(($W)(get_global_offset(0) >> 63) - $toW(a));
#else
    return $toT(-$toW(a));
#endif
}

//@ absolute unsigned
$a

// The built-in abs is undefined for the lowest integer on some drivers.
//@ absolute signed
{ return a < ($T)(0) ? $negative(a) : a; }

//@ sign unsigned
min($a, ($T)(1))

//@ sign signed
max(min($a, ($T)(1)), ($T)(-1))

// Dividing by 0, or the lowest integer by -1, would trap on a CPU.
//@ floor_divide unsigned
{ return b == ($T)(0) ? b : $toT(a / max(b, ($T)(1))); }

//@ floor_divide signed
{
    $T d = b == ($T)(0) || b == ($T)(-1) ? ($T)(1) : b;
    $T q = a / d, r = a - q * d;
    q -= r != ($T)(0) && (r ^ d) < ($T)(0) ? ($T)(1) : ($T)(0);
    return d == b ? q : $multiply(a, b);
}

//@ fmod unsigned
$toT($a % max($b, ($T)(1)))

//@ fmod signed
{ return a % (b == ($T)(0) || b == ($T)(-1) ? ($T)(1) : b); }

//@ mod unsigned
$fmod($a, $b)

//@ mod signed
{
    $T r = $fmod(a, b);
    return r + (r != ($T)(0) && (r ^ b) < ($T)(0) ? b : ($T)(0));
}

//@ power integer lanes
{
    $W p = 1, x = a;
    for (; b > 0; b >>= 1) {
        if (b & 1) p *= x;
        x *= x;
    }
    return ($T)p;
}

//@ gcd integer lanes
{
    $U x = $absolute(a), y = $absolute(b);
    while (y != 0) {
        $U r = x % y;
        x = y;
        y = r;
    }
    return ($T)x;
}

//@ lcm integer lanes
{
    $U x = $absolute(a), y = $absolute(b), g = $gcd(a, b);
    return g == 0 ? 0 : ($T)(($W)(x / g) * y);
}

//@ bitwise_and bool integer
$toT($a & $b)

//@ bitwise_or bool integer
$toT($a | $b)

//@ bitwise_xor bool integer
$toT($a ^ $b)

//@ invert bool
$toT($a ^ ($T)(1))

//@ invert integer
$toT(~$a)

// OpenCL takes a count modulo the width. NumPy shifts every bit out, also for a
// negative count.
//@ left_shift integer
$toU($b) < ($U)($BITS) ? $toT($toW($a) << $toW($b)) : ($T)(0)

//@ right_shift unsigned
$b < ($T)($BITS) ? $toT($a >> $b) : ($T)(0)

//@ right_shift signed
$toT($a >> $toT(min($toU($b), ($U)($BITS - 1))))

//@ bitwise_count integer
$toR(popcount($toU($absolute($a))))
