// Complex numbers, through package cmath. See this package's documentation for the notation.

//@ real complex
$a.real

//@ imag complex
$a.imag

//@ not_equal complex
$bool(!${C}_equal($a, $b))

//@ greater complex
$bool(${C}_less($b, $a))

//@ greater_equal complex
$bool(${C}_less_equal($b, $a))

//@ minimum complex
${C}_isnan($a) || ${C}_less_equal($a, $b) ? $a : $b

//@ maximum complex
${C}_isnan($a) || ${C}_less_equal($b, $a) ? $a : $b

//@ fmin complex
${C}_isnan($b) || ${C}_less_equal($a, $b) ? $a : $b

//@ fmax complex
${C}_isnan($b) || ${C}_less_equal($b, $a) ? $a : $b

//@ equal complex
$bool(${C}_equal($a, $b))

//@ less complex
$bool(${C}_less($a, $b))

//@ less_equal complex
$bool(${C}_less_equal($a, $b))

//@ isnan complex
$bool(${C}_isnan($a))

//@ isinf complex
$bool(${C}_isinf($a))

//@ isfinite complex
$bool(${C}_isfinite($a))

//@ add complex
${C}_add($a, $b)

//@ subtract complex
${C}_sub($a, $b)

//@ multiply complex
${C}_mul($a, $b)

//@ divide complex
${C}_divide($a, $b)

//@ power complex
${C}_pow($a, $b)

//@ negative complex
${C}_neg($a)

//@ absolute complex
${C}_abs($a)

//@ conjugate complex
${C}_conj($a)

//@ sign complex
${C}_sign($a)

//@ reciprocal complex
${C}_reciprocal($a)

//@ rint complex
${C}_rint($a)

//@ sqrt complex
${C}_sqrt($a)

//@ exp complex
${C}_exp($a)

//@ exp2 complex
${C}_exp2($a)

//@ expm1 complex
${C}_expm1($a)

//@ log complex
${C}_log($a)

//@ log2 complex
${C}_log2($a)

//@ log10 complex
${C}_log10($a)

//@ log1p complex
${C}_log1p($a)

//@ sin complex
${C}_sin($a)

//@ cos complex
${C}_cos($a)

//@ tan complex
${C}_tan($a)

//@ arcsin complex
${C}_asin($a)

//@ arccos complex
${C}_acos($a)

//@ arctan complex
${C}_atan($a)

//@ sinh complex
${C}_sinh($a)

//@ cosh complex
${C}_cosh($a)

//@ tanh complex
${C}_tanh($a)

//@ arcsinh complex
${C}_asinh($a)

//@ arccosh complex
${C}_acosh($a)

//@ arctanh complex
${C}_atanh($a)
