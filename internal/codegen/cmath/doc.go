// Package cmath holds complex arithmetic in OpenCL C, which has none of its own.
//
// [Single] declares cfloat_t and functions such as cfloat_mul; [Double] declares
// cdouble_t and cdouble_mul. Each type is a struct with the fields real and imag,
// laid out and aligned as Go's complex64 and complex128 are. Each text has an
// include guard, so it may appear in a program any number of times.
//
// The names are PyOpenCL's. An r in a name marks the side that takes a real
// number: cfloat_mulr(z, x), cfloat_rmul(x, z).
//
//	parts        new fromreal cast real imag abs abs_squared arg
//	arithmetic   neg conj add addr radd sub subr rsub mul mulr rmul fma
//	             divide divider rdivide reciprocal square sign rint
//	tests        equal less less_equal isnan isinf isfinite
//	powers       sqrt pow powr rpow exp exp2 expm1 log log2 log10 log1p
//	circular     sin cos tan asin acos atan
//	hyperbolic   sinh cosh tanh asinh acosh atanh
//
// Branch cuts, signed zeros, infinities and NaNs are NumPy's, which are those of
// C99's Annex G.
package cmath
