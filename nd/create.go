package nd

import (
	"math"
	"slices"

	"github.com/clove/clove/internal/graph"
)

// constant fills a shape with a small number. A struct can only be zero.
func constant(t graph.Type, x float64, shape []int) Expr {
	if err := checkShape(DType{t}, shape); err != nil {
		return fail(err)
	}
	if !t.IsStruct() {
		return Expr{node: graph.Stretch(graph.Scalar(t, graph.FromFloat(t, x), false), slices.Clone(shape))}
	}
	if x != 0 {
		return failf("%v cannot be filled with %v", t, x)
	}
	word := map[int]graph.Type{1: graph.Uint8, 2: graph.Uint16, 4: graph.Uint32, 8: graph.Uint64}[t.Align()]
	one := constant(word, 0, []int{t.Size() / word.Size()})
	return Expr{node: graph.Stretch(graph.StructOver(one.node, t), slices.Clone(shape))}
}

// Full repeats a value, which is broadcast, to fill a shape. It has the value's type:
// Full(float32(1), 3) is float32.
func Full[T Operand](value T, shape ...int) Expr { return AsExpr(value).BroadcastTo(shape...) }

// FullLike is [Full] with the shape and type of x.
func FullLike[T Operand](x Value, value T) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	return AsExpr(value).AsType(e.DType()).BroadcastTo(e.node.Shape...)
}

// ZerosLike is zeros with the shape and type of x. Like any expression it takes no
// memory until [Eval] makes an array of it.
func ZerosLike(x Value) Expr { return like(x, 0) }

// OnesLike is ones with the shape and type of x.
func OnesLike(x Value) Expr { return like(x, 1) }

func like(x Value, number float64) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	return constant(e.node.Type, number, e.node.Shape)
}

// positions is 0, 1, …, n-1.
func positions(n int) Expr {
	if err := graph.CheckShape([]int{n}, graph.Int64); err != nil {
		return fail(err)
	}
	return Expr{node: graph.Iota(n)}
}

// Eye is a matrix with ones on one diagonal: the main one for an offset of 0, and one
// above it for a positive offset.
func Eye(dtype DType, rows, columns, offset int) Expr {
	return Equal(Sub(positions(columns), positions(rows).ExpandDims(1)), offset).AsType(dtype)
}

// Arange counts from start by step, up to but not including stop. As in NumPy, the
// first two elements are rounded to the type, and their difference is the step.
func Arange[T int | float64](dtype DType, start, stop, step T) Expr {
	if step == 0 {
		return failf("the step cannot be 0")
	}
	count, ok := rangeLength(start, stop, step)
	if !ok {
		return failf("there are too many steps of %v from %v to %v", step, start, stop)
	}
	if kind := dtype.t.Kind(); kind == graph.KindBool || kind == graph.KindStruct {
		return failf("%v cannot count", dtype)
	}
	first := widened(AsExpr(start).AsType(dtype))
	delta := Sub(widened(AsExpr(start+step).AsType(dtype)), first)
	return Add(first, Mul(positions(count).AsType(first.DType()), delta)).AsType(dtype)
}

func rangeLength[T int | float64](start, stop, step T) (int, bool) {
	if step > 0 && stop <= start || step < 0 && stop >= start {
		return 0, true
	}
	if _, whole := any(start).(int); whole {
		distance, stride := uint64(int(stop)-int(start)), uint64(int(step))
		if step < 0 {
			distance, stride = -distance, -stride
		}
		count := (distance-1)/stride + 1
		return int(count), count < 1<<56
	}
	count := max(math.Ceil(float64((stop-start)/step)), 1)
	return int(count), count < 1<<56
}

// SpaceOption is an option of [Linspace] and [Logspace]: [NoEndpoint].
type SpaceOption interface{ withoutEndpoint() }

type noEndpoint struct{}

func (noEndpoint) withoutEndpoint() {}

// NoEndpoint is the option that leaves the stop out of evenly spaced numbers.
var NoEndpoint SpaceOption = noEndpoint{}

// Linspace is n evenly spaced numbers from start to stop. An integer type takes their
// floor. Only float16, float32 and complex64 work on a device without float64.
func Linspace(dtype DType, start, stop float64, n int, options ...SpaceOption) Expr {
	i := positions(n)
	if i.err != nil {
		return i
	}
	intervals := n
	if !slices.Contains(options, NoEndpoint) {
		intervals--
	}
	step := (stop - start) / float64(max(intervals, 1))
	var line Expr
	switch t := dtype.t.Real(); {
	case t.IsFloat() && t != graph.Float64:
		line = line32(i, start, step)
	case step == 0:
		line = Add(Mul(Div(i, max(intervals, 1)), stop-start), start)
	default:
		line = Add(Mul(i, step), start)
	}
	if intervals == n-1 && n > 1 {
		line = Where(Equal(i, n-1), stop, line)
	}
	if dtype.t.IsInteger() {
		line = Floor(line)
	}
	return line.AsType(dtype)
}

// line32 is start + i*step rounded once to float32, as if computed in float64. It uses
// 62-bit fixed point, and counts from the element nearest to zero, where cancellation
// makes NumPy's own rounding visible.
func line32(i Expr, start, step float64) Expr {
	last := float64(max(i.Size()-1, 1))
	_, exponent := math.Frexp(max(math.Abs(start), math.Abs(start+last*step)))
	if sum := start + last*step; step == 0 || math.IsNaN(sum-sum) || exponent < -60 || exponent > 128 {
		return Add(Mul(i.AsType(Float32), step), start)
	}
	nearest := min(max(math.Round(-start/step), 0), last)
	fixed := func(x float64) int { return int(math.Round(math.Ldexp(x, 61-exponent))) }
	units := Add(Mul(Sub(i, int(nearest)), fixed(step)), fixed(float64(nearest*step)+start))
	return Mul(units.AsType(Float32), math.Ldexp(1, exponent-61))
}

// Logspace is base raised to each number of [Linspace].
func Logspace(dtype DType, start, stop float64, n int, base float64, options ...SpaceOption) Expr {
	working := Float64
	if t := dtype.t.Real(); t.IsFloat() && t != graph.Float64 {
		working = Float32
	}
	return Pow(base, Linspace(working, start, stop, n, options...)).AsType(dtype)
}
