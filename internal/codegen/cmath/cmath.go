package cmath

import (
	_ "embed"
	"strings"
)

// The .cl files are written once for both precisions, over the placeholders
// that instantiate replaces.
var (
	//go:embed arithmetic.cl
	arithmetic string
	//go:embed elementary.cl
	elementary string
)

// Single returns the OpenCL C for cfloat_t. It builds on devices without float64.
func Single() string {
	return instantiate("CLOVE_CFLOAT_H", "",
		"complex_", "cfloat_", "real_t", "float",
		"REAL_MAX", "FLT_MAX", "REAL_MIN", "FLT_MIN", "REAL_EPSILON", "FLT_EPSILON",
		"REAL_LOG_MAX", "88", "REAL_DIGITS", "24", "REAL_LIFT", "0x1p24f",
		"REAL_LN2", "M_LN2_F", "REAL_LOG2E", "M_LOG2E_F", "REAL_LOG10E", "M_LOG10E_F",
		"REAL_HALF_PI", "M_PI_2_F")
}

// Double returns the OpenCL C for cdouble_t. It enables cl_khr_fp64.
func Double() string {
	return instantiate("CLOVE_CDOUBLE_H", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
		"complex_", "cdouble_", "real_t", "double",
		"REAL_MAX", "DBL_MAX", "REAL_MIN", "DBL_MIN", "REAL_EPSILON", "DBL_EPSILON",
		"REAL_LOG_MAX", "709", "REAL_DIGITS", "54", "REAL_LIFT", "0x1p54",
		"REAL_LN2", "M_LN2", "REAL_LOG2E", "M_LOG2E", "REAL_LOG10E", "M_LOG10E",
		"REAL_HALF_PI", "M_PI_2")
}

// instantiate fills in the placeholders, given as pairs. REAL_LOG_MAX is the
// largest integer whose exponential is finite. REAL_LIFT is 2^REAL_DIGITS, an
// even power of two that makes every denormal number normal.
func instantiate(guard, pragma string, pairs ...string) string {
	body := strings.NewReplacer(pairs...).Replace(arithmetic + "\n" + elementary)
	return "#ifndef " + guard + "\n#define " + guard + "\n" + pragma + body + "#endif\n"
}
