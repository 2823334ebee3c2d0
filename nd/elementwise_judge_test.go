package nd_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/x448/float16"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// realTolerances is the error allowed in float32 and float64, in ULP: 4, or
// OpenCL's limit where that is larger. A function that is not listed is exact.
// docs/accuracy.md has the same numbers.
var realTolerances = map[string]float64{
	"Abs": 4, "Hypot": 4, "Cbrt": 4, "Exp": 4, "Exp2": 4, "Exp10": 4, "Expm1": 4,
	"Log": 4, "Log2": 4, "Log10": 4, "Log1p": 4, "LogAddExp": 4, "LogAddExp2": 4,
	"Sin": 4, "Cos": 4, "Tan": 5, "ArcSin": 4, "ArcCos": 4, "ArcTan": 5, "ArcTan2": 6, "Angle": 6,
	"Sinh": 4, "Cosh": 4, "Tanh": 5, "ArcSinh": 4, "ArcCosh": 4, "ArcTanh": 5,
	"SinPi": 4, "CosPi": 4, "TanPi": 6, "ArcSinPi": 5, "ArcCosPi": 5, "ArcTanPi": 5, "ArcTan2Pi": 6,
	"Sinc": 4,
	"Pow":  16, "FloatPower": 16, "Erf": 16, "Erfc": 16, "Gamma": 16, "GammaLn": 16,
}

// complexTolerances is in ULP of the result's larger part. Other functions that
// are inexact for real numbers get 8.
var complexTolerances = map[string]float64{
	"Div": 4, "Reciprocal": 4, "Sign": 4, "Sqrt": 4, "Exp2": 64, "Pow": 128, "FloatPower": 128,
}

// The errors of these functions count in ULP of 1 where the result is smaller,
// because it comes from a cancellation.
var cancelling = []string{"LogAddExp", "LogAddExp2", "GammaLn"}

// NumPy's choice between 0 and -0 in these depends on the processor.
var eitherZero = []string{"Minimum", "Maximum", "FMin", "FMax", "Clip"}

// judge compares the elements of one case.
type judge struct {
	dtype     nd.DType
	tolerance float64
	floor     float64
	zeroSigns bool
}

func newJudge(c *ufuncCase, dev *nd.Device) judge {
	j := judge{dtype: ufuncTypes[c.Want.Type], tolerance: realTolerances[c.Func]}
	j.zeroSigns = !slices.Contains(eitherZero, c.Func)
	if slices.Contains(cancelling, c.Func) {
		j.floor = 1
	}
	if c.Func == "Abs" && !strings.HasPrefix(c.Args[0].Type, "complex") {
		j.tolerance = 0
	}
	switch special, ok := complexTolerances[c.Func]; {
	case j.dtype.Kind() == 'c' && ok:
		j.tolerance = special
	case j.dtype.Kind() == 'c' && j.tolerance > 0:
		j.tolerance = 8
	case j.dtype == nd.Float16:
		j.tolerance = min(j.tolerance, 1)
	case ndtest.IsHost(dev):
		j.tolerance = min(j.tolerance, 4)
	case ndtest.IsSimulator(dev) && j.dtype == nd.Float64 && (c.Func == "Cos" || c.Func == "Tan"):
		j.tolerance = 14 // it calls the C library, which is that far off at one argument
	}
	// Oclgrind converts a 64-bit integer to float32 by way of float64, rounding twice.
	if ndtest.IsSimulator(dev) && strings.HasSuffix(c.Args[0].Type, "int64") &&
		(c.Func == "AsType(float32)" || c.Func == "AsType(complex64)") {
		j.tolerance = 1
	}
	return j
}

// parts decodes a float or complex element.
func (j judge) parts(element []byte) []float64 {
	var parts []float64
	for part := range slices.Chunk(element, j.partSize()) {
		switch len(part) {
		case 2:
			parts = append(parts, float64(float16.Frombits(binary.LittleEndian.Uint16(part)).Float32()))
		case 4:
			parts = append(parts, float64(math.Float32frombits(binary.LittleEndian.Uint32(part))))
		default:
			parts = append(parts, math.Float64frombits(binary.LittleEndian.Uint64(part)))
		}
	}
	return parts
}

func (j judge) partSize() int {
	if j.dtype.Kind() == 'c' {
		return j.dtype.Size() / 2
	}
	return j.dtype.Size()
}

func (j judge) inexact() bool { return j.dtype.Kind() == 'f' || j.dtype.Kind() == 'c' }

// ulp is the gap between the floats around size.
func (j judge) ulp(size float64) float64 {
	fraction, lowest := 52, -1022
	switch j.partSize() {
	case 2:
		fraction, lowest = 10, -14
	case 4:
		fraction, lowest = 23, -126
	}
	return math.Ldexp(1, max(math.Ilogb(size), lowest)-fraction)
}

// distance is the error of an element in ULP. It is infinite for a wrong
// integer, infinity, NaN or sign of zero.
func (j judge) distance(gotBytes, wantBytes []byte) float64 {
	if bytes.Equal(gotBytes, wantBytes) {
		return 0
	}
	if !j.inexact() {
		return math.Inf(1)
	}
	got, want := j.parts(gotBytes), j.parts(wantBytes)
	size, worst := j.floor, 0.0
	for _, w := range want {
		if math.Abs(w) < math.Inf(1) {
			size = max(size, math.Abs(w))
		}
	}
	// C leaves open the sign of a zero or an infinity beside a NaN.
	signs := !slices.ContainsFunc(want, math.IsNaN)
	for i, w := range want {
		switch g := got[i]; {
		case math.IsNaN(g) && math.IsNaN(w), !signs && math.IsInf(g, 0) && math.IsInf(w, 0):
		case math.IsNaN(g) || math.IsNaN(w), g == w && signs && j.zeroSigns && math.Signbit(g) != math.Signbit(w):
			return math.Inf(1)
		case g != w:
			worst = max(worst, math.Abs(g-w)/j.ulp(size))
		}
	}
	return worst
}

// show makes an element readable.
func (j judge) show(element []byte) any {
	if j.inexact() {
		return j.parts(element)
	}
	var padded [8]byte
	copy(padded[:], element)
	n, spare := binary.LittleEndian.Uint64(padded[:]), 64-8*len(element)
	if j.dtype.Kind() == 'i' {
		return int64(n) << spare >> spare
	}
	return n
}
