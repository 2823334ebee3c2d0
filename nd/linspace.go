package nd

import (
	"math"

	"github.com/clove/clove/internal/compile/arange"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/scalar"
	"github.com/clove/clove/internal/handle"
)

// SpaceOption is an option of [Linspace] and [Logspace]: [NoEndpoint].
type SpaceOption handle.SpaceOption

// NoEndpoint is the option that leaves the stop out of evenly spaced numbers.
var NoEndpoint SpaceOption = handle.NoEndpoint{}

// Arange counts from start by step, up to but not including stop. As in NumPy, the length
// is (stop-start)/step as a float, rounded up; the first two elements are rounded to the
// type, and their difference is the step. An integer type must be able to hold those two.
func Arange[T int | float64](dtype DType, start, stop, step T) Expr {
	return built(arange.Of(dtype.t(), AsExpr(start).node(), AsExpr(stop).node(), AsExpr(step).node()))
}

// Linspace is n evenly spaced numbers from start to stop. An integer type takes their
// floor. Only float16, float32 and complex64 work on a device without float64.
func Linspace(dtype DType, start, stop float64, n int, options ...SpaceOption) Expr {
	return spacingOf(start, stop, n, options).as(dtype)
}

// Logspace is base raised to each number of [Linspace].
func Logspace(dtype DType, start, stop float64, n int, base float64, options ...SpaceOption) Expr {
	s := spacingOf(start, stop, n, options)
	if !s.narrowsTo(dtype) {
		return Pow(base, s.as(Float64)).AsType(dtype)
	}
	f, near := s.fixed(), nearestIn(Float32, base)
	if f.plain || f.exponent < -126 || f.exponent > 0 || !(near > 0 && near <= math.MaxFloat32) {
		return Pow(base, s.as(Float32)).AsType(dtype)
	}
	// A power magnifies the rounding of its operands to float32, so a factor makes up for that.
	i := positions(n)
	exponent, units := f.in(i), f.units(i)
	lost := Sub(units, units.AsType(Float32).AsType(Int64)).AsType(Float32)
	correction := Add(Mul(lost, math.Ldexp(math.Log(base), f.exponent)), Mul(exponent, math.Log(base/near)))
	return Mul(Pow(near, exponent), Exp(Clip(correction, -80, 80))).AsType(dtype)
}

// spacing is NumPy's linspace, whose every operation is rounded to the type of the ends.
type spacing struct {
	working                   DType
	start, stop, length, step float64
	n, intervals              int
}

func spacingOf(start, stop float64, n int, options []SpaceOption) spacing {
	var o handle.Options
	for _, option := range options {
		if option != nil {
			o.ApplySpace(option)
		}
	}
	low, high := endsOf(o, start, stop)
	return newSpacing(low, high, n, !o.NoEndpoint)
}

func endsOf(o handle.Options, low, high float64) (Expr, Expr) {
	if o.Ends != nil {
		return exprFrom(o.Ends.Low), exprFrom(o.Ends.High)
	}
	return AsExpr(low), AsExpr(high)
}

// newSpacing takes real scalars.
func newSpacing(start, stop Expr, n int, endpoint bool) spacing {
	s := spacing{working: Float64, n: n, intervals: n}
	if t, _ := resultType(start, stop); t.IsFloat() { // both are numbers
		s.working = dtypeFrom(t)
	}
	if endpoint {
		s.intervals--
	}
	s.start, s.stop = realOf(start.AsType(s.working)), realOf(stop.AsType(s.working))
	s.length = nearestIn(s.working, s.stop-s.start)
	s.step = nearestIn(s.working, s.length/nearestIn(s.working, float64(max(s.intervals, 1))))
	return s
}

// realOf is the value of a real scalar.
func realOf(x Expr) float64 { return scalar.Real(x.node()) }

// nearestIn rounds to a real float type. float64 has so many more digits than the others that an
// operation which is rounded to it first has the same result.
func nearestIn(t DType, x float64) float64 {
	switch t {
	case Float64:
		return x
	case Float32:
		return float64(float32(x))
	}
	return realOf(AsExpr(x).AsType(t))
}

func (s spacing) endsAtStop() bool { return s.intervals < s.n && s.n > 1 }

// at computes one element on the host.
func (s spacing) at(i int) float64 {
	if i == s.n-1 && s.endsAtStop() {
		return s.stop
	}
	round := func(x float64) float64 { return nearestIn(s.working, x) }
	if s.step == 0 {
		return round(round(round(round(float64(i))/round(float64(max(s.intervals, 1))))*s.length) + s.start)
	}
	return round(round(float64(round(float64(i))*s.step)) + s.start) // the conversion keeps Go from fusing
}

// in computes the elements at the positions i, in the working type.
func (s spacing) in(i Expr) Expr {
	if i = i.AsType(s.working); s.step == 0 {
		return Add(Mul(Div(i, float64(max(s.intervals, 1))), s.length), s.start)
	}
	return Add(Mul(i, s.step), s.start)
}

// maxCompared is the longest Linspace that is worth comparing with NumPy's on the host.
const maxCompared = 1<<12 + 1

// as returns the numbers in a type. Where that is a narrow float and the ends are float64, it
// needs no float64 from the device, and an element that lies halfway between two of the type's
// numbers may round the other way than in NumPy. See [spacing.exactly].
func (s spacing) as(dtype DType) Expr {
	i := positions(s.n)
	if i.err() != nil {
		return i
	}
	if !s.narrowsTo(dtype) {
		return s.finished(i, s.in(i), dtype)
	}
	f := s.fixed()
	if values, ok := s.corrected(i, f, dtype, maxCompared); ok {
		return values
	}
	return s.finished(i, f.in(i), dtype)
}

// exactly is [spacing.as] with NumPy's bits in every element. If more than a few would differ,
// it computes in float64.
func (s spacing) exactly(dtype DType) Expr {
	i := positions(s.n)
	if s.narrowsTo(dtype) {
		if values, ok := s.corrected(i, s.fixed(), dtype, s.n); ok {
			return values
		}
	}
	return s.finished(i, s.in(i), dtype)
}

func (s spacing) narrowsTo(dtype DType) bool {
	t := dtype.t().Real()
	return s.working == Float64 && t.IsFloat() && t != graph.Float64
}

func (s spacing) finished(i, values Expr, dtype DType) Expr {
	stop := AsExpr(s.stop)
	if dtype.t().IsInteger() {
		values, stop = Floor(values), Floor(stop)
	}
	if values = values.AsType(dtype); s.endsAtStop() {
		return Where(Equal(i, s.n-1), stop.AsType(dtype), values)
	}
	return values
}

// corrected is the range in fixed point, with NumPy's values in place of the few that differ. It
// reports false if there are too many of those, or more than longest elements.
func (s spacing) corrected(i Expr, f fixedLine, dtype DType, longest int) (Expr, bool) {
	const most = 16
	if s.n > longest {
		return Expr{}, false
	}
	t := dtypeFrom(dtype.t().Real())
	var differing []int
	for k := range min(s.n, s.intervals) {
		want, got := s.at(k), f.at(k)
		const belowFloat16 = 1<<12 - 1 // these bits are 0 in a float32 that may round twice
		if got == float32(want) && (t == Float32 || math.Float32bits(got)&belowFloat16 != 0) {
			continue
		}
		if a, b := nearestIn(t, want), nearestIn(t, float64(got)); a != b && !(math.IsNaN(a) && math.IsNaN(b)) {
			if differing = append(differing, k); len(differing) > most {
				return Expr{}, false
			}
		}
	}
	for len(differing)%4 != 0 { // so that few kernels serve all ranges
		differing = append(differing, differing[0])
	}
	values := f.in(i)
	for _, k := range differing {
		values = Where(Equal(i, k), nearestIn(t, s.at(k)), values)
	}
	return s.finished(i, values, dtype), true
}

// fixedLine is start + i*step in 62-bit fixed point, rounded to float32. It counts from the
// element nearest to zero, where cancellation makes NumPy's own rounding visible.
type fixedLine struct {
	nearest, origin, step, exponent int
	// A line that is level or not finite is computed in float32, from these.
	plain                 bool
	plainStart, plainStep float32
}

func (s spacing) fixed() fixedLine {
	last := float64(max(s.n-1, 1))
	end := s.start + last*s.step
	if s.step == 0 || math.IsNaN(end-end) {
		return fixedLine{plain: true, plainStart: float32(s.start), plainStep: float32(s.step)}
	}
	_, exponent := math.Frexp(max(math.Abs(s.start), math.Abs(end)))
	nearest := min(max(math.Round(-s.start/s.step), 0), last)
	units := func(x float64) int { return int(math.Round(math.Ldexp(x, 61-exponent))) }
	return fixedLine{nearest: int(nearest), origin: units(float64(nearest*s.step) + s.start), step: units(s.step), exponent: exponent - 61}
}

func (f fixedLine) at(i int) float32 {
	if f.plain {
		return float32(float32(i)*f.plainStep) + f.plainStart
	}
	return float32(math.Ldexp(float64(float32((i-f.nearest)*f.step+f.origin)), f.exponent))
}

func (f fixedLine) units(i Expr) Expr { return Add(Mul(Sub(i, f.nearest), f.step), f.origin) }

func (f fixedLine) in(i Expr) Expr {
	if f.plain {
		return Add(Mul(i.AsType(Float32), f.plainStep), f.plainStart)
	}
	units := f.units(i).AsType(Float32)
	if f.exponent < -126 || f.exponent > 127 { // float32 lacks the power of two
		return Ldexp(units, int32(f.exponent))
	}
	return Mul(units, math.Ldexp(1, f.exponent))
}
