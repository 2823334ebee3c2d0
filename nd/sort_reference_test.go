package nd_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/x448/float16"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// keyType is an element type with NumPy's order, written with plain comparisons.
type keyType[T any] struct {
	// compare takes 1 for the rising order and -1 for the falling one.
	compare func(a, b T, sign int) int
	draw    func(*rand.Rand) T
}

func integerKeys[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64]() keyType[T] {
	return keyType[T]{
		compare: func(a, b T, sign int) int { return sign * cmp.Compare(a, b) },
		draw: func(r *rand.Rand) T {
			top := T(1) << (8*unsafe.Sizeof(T(0)) - 1)
			if r.IntN(4) == 0 {
				return []T{0, 1, ^T(0), top, top - 1}[r.IntN(5)]
			}
			return T(r.Uint64())
		},
	}
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func compareNaNLast(a, b float64, sign int) int {
	if math.IsNaN(a) || math.IsNaN(b) {
		return oneIf(math.IsNaN(a)) - oneIf(math.IsNaN(b))
	}
	return sign * cmp.Compare(a, b)
}

func drawFloatKey(r *rand.Rand) float64 {
	if r.IntN(3) == 0 {
		special := []float64{0, 1, math.Inf(1), math.NaN(), 1e-7, 1e-42, 5e-324}
		return math.Copysign(special[r.IntN(len(special))], r.NormFloat64())
	}
	return r.NormFloat64() * 100
}

func floatKeys[T any](to func(T) float64, from func(float64) T) keyType[T] {
	return keyType[T]{
		compare: func(a, b T, sign int) int { return compareNaNLast(to(a), to(b), sign) },
		draw:    func(r *rand.Rand) T { return from(drawFloatKey(r)) },
	}
}

func complexKeys[T complex64 | complex128]() keyType[T] {
	class := func(z complex128) int { return 2*oneIf(math.IsNaN(real(z))) + oneIf(math.IsNaN(imag(z))) }
	return keyType[T]{
		compare: func(a, b T, sign int) int {
			x, y := complex128(a), complex128(b)
			return cmp.Or(class(x)-class(y), compareNaNLast(real(x), real(y), sign), compareNaNLast(imag(x), imag(y), sign))
		},
		draw: func(r *rand.Rand) T { return T(complex(drawFloatKey(r), drawFloatKey(r))) },
	}
}

var (
	boolKeys = keyType[bool]{
		compare: func(a, b bool, sign int) int { return sign * (oneIf(a) - oneIf(b)) },
		draw:    func(r *rand.Rand) bool { return r.IntN(2) == 0 },
	}
	float16Keys = floatKeys(func(x float16.Float16) float64 { return float64(x.Float32()) },
		func(x float64) float16.Float16 { return float16.Fromfloat32(float32(x)) })
	float32Keys = floatKeys(func(x float32) float64 { return float64(x) }, func(x float64) float32 { return float32(x) })
	float64Keys = floatKeys(func(x float64) float64 { return x }, func(x float64) float64 { return x })
)

func (k keyType[T]) random(n int) []T {
	r, data := rand.New(rand.NewPCG(5, uint64(n))), make([]T, n)
	for i := range data {
		data[i] = k.draw(r)
	}
	return data
}

func (k keyType[T]) rising(n int) []T {
	data := k.random(n)
	slices.SortFunc(data, func(a, b T) int { return k.compare(a, b, 1) })
	return data
}

// first sorts each line along an axis, and returns its first count elements with their
// positions.
func (k keyType[T]) first(data []T, shape []int, axis, count int, direction nd.Direction) (values []T, order []int64) {
	outer, n, inner := 1, shape[axis], 1
	for i, length := range shape {
		if i < axis {
			outer *= length
		} else if i > axis {
			inner *= length
		}
	}
	values, order = make([]T, outer*count*inner), make([]int64, outer*count*inner)
	line, sign := make([]int, n), 1-2*oneIf(direction == nd.Descending)
	for o := range outer {
		for i := range inner {
			at := func(j int) T { return data[(o*n+j)*inner+i] }
			for j := range line {
				line[j] = j
			}
			slices.SortFunc(line, func(a, b int) int { return cmp.Or(k.compare(at(a), at(b), sign), a-b) })
			for j, source := range line[:count] {
				values[(o*count+j)*inner+i], order[(o*count+j)*inner+i] = at(source), int64(source)
			}
		}
	}
	return values, order
}

// wantSameBits evaluates a value, and tells NaNs and zeros apart by their bits.
func wantSameBits[T any](t *testing.T, what string, v nd.Value, want []T) {
	t.Helper()
	if dtype, _ := nd.DTypeOf[T](); v.Err() == nil && v.DType() != dtype {
		t.Fatalf("%s has type %v, want %v", what, v.DType(), dtype)
	}
	got := ndtest.Get[T](t, ndtest.Device(t), v)
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", what, len(got), len(want))
	}
	bits := func(x *T) string { return unsafe.String((*byte)(unsafe.Pointer(x)), unsafe.Sizeof(*x)) }
	for i := range got {
		if bits(&got[i]) != bits(&want[i]) {
			t.Fatalf("%s: element %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// sortCase is one operand and its options.
type sortCase[T any] struct {
	keyType[T]
	data      []T
	shape     []int
	axis      int
	direction nd.Direction
}

// along is a case of random data.
func (k keyType[T]) along(axis int, direction nd.Direction, shape ...int) sortCase[T] {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return sortCase[T]{k, k.random(n), shape, axis, direction}
}

func (c sortCase[T]) name(function string) string {
	return fmt.Sprintf("%s of %T%v on axis %d, direction %d", function, c.data, c.shape, c.axis, c.direction)
}

func (c sortCase[T]) array(t *testing.T) *nd.Array {
	return ndtest.From(t, ndtest.Device(t), c.data, c.shape...)
}

func (c sortCase[T]) checkSort(t *testing.T) {
	t.Helper()
	values, _ := c.first(c.data, c.shape, c.axis, c.shape[c.axis], c.direction)
	wantSameBits(t, c.name("Sort"), nd.Sort(c.array(t), nd.Axis(c.axis), c.direction), values)
}

func (c sortCase[T]) checkArgSort(t *testing.T) {
	t.Helper()
	_, order := c.first(c.data, c.shape, c.axis, c.shape[c.axis], c.direction)
	wantSameBits(t, c.name("ArgSort"), nd.ArgSort(c.array(t), nd.Axis(c.axis), c.direction), order)
}

func (c sortCase[T]) checkTopK(t *testing.T, k int) {
	t.Helper()
	values, order := c.first(c.data, c.shape, c.axis, k, c.direction)
	gotValues, gotOrder := nd.TopK(c.array(t), k, nd.Axis(c.axis), c.direction)
	wantSameBits(t, c.name(fmt.Sprint("the positions of the top ", k)), gotOrder, order)
	wantSameBits(t, c.name(fmt.Sprint("the top ", k)), gotValues, values)
}
