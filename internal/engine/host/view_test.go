package host_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns the host engine, with more workers than most tests' machines have cores.
func open(t testing.TB) *nd.Device {
	dev, err := nd.Open("host")
	check(t, err)
	if _, ok := t.(*testing.T); ok {
		before := runtime.GOMAXPROCS(4)
		t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	}
	t.Cleanup(func() { check(t, dev.Close()) })
	return dev
}

func from[T any](t rapid.TB, dev *nd.Device, data []T, shape ...int) *nd.Array {
	t.Helper()
	a, err := nd.From(dev, data, shape...)
	check(t, err)
	return a
}

func series[T any](n int, element func(i int) T) []T {
	xs := make([]T, n)
	for i := range xs {
		xs[i] = element(i)
	}
	return xs
}

// noise is a number below 2^31 that looks random.
func noise(i int) int { return int(uint64(i+1) * 0x9e3779b97f4a7c15 >> 20 * 0xbf58476d1ce4e5b9 >> 33) }

type contextual interface {
	rapid.TB
	Context() context.Context
}

func expect[T comparable](t contextual, dev *nd.Device, v nd.Value, want []T) {
	t.Helper()
	got, err := nd.Get[T](t.Context(), dev, v)
	check(t, err)
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("element %d of %v: got %v, want %v", i, v.Shape(), got[i], want[i])
		}
	}
}

// drawShape favours the lengths at which tiles and tasks begin and end.
func drawShape(t *rapid.T) []int {
	lengths := []int{1, 2, 3, 5, 8, 17, 31, 33, 64, 100, 341, 1023, 1024, 1025, 2500, 16385, 70_001}
	var shape []int
	for range rapid.IntRange(1, 4).Draw(t, "rank") {
		fits, _ := slices.BinarySearch(lengths, 150_000/graph.Count(shape)+1)
		shape = append(shape, lengths[rapid.IntRange(0, fits-1).Draw(t, "length")])
	}
	return rapid.Permutation(shape).Draw(t, "shape")
}

// view is a way to see a shape in a larger array, both for nd and as positions.
type view struct {
	shape, stored, order []int
	index                string
	// places has the position in the array of each element, in row-major order.
	places []int
}

func drawView(t *rapid.T, shape []int, broadcast bool) view {
	v := view{shape: shape, stored: make([]int, len(shape)), order: series(len(shape), func(i int) int { return i })}
	if rapid.Bool().Draw(t, "transposed") {
		v.order = rapid.Permutation(v.order).Draw(t, "order")
	}
	starts, steps, index := make([]int, len(shape)), make([]int, len(shape)), make([]string, len(shape))
	for axis, n := range shape {
		switch rapid.IntRange(-2, 3+graph.Bit(broadcast)).Draw(t, "slice") {
		case 1:
			n, starts[axis], steps[axis], index[axis] = n+1, 1, 1, "1:"
		case 2:
			starts[axis], steps[axis], index[axis] = n-1, -1, "::-1"
		case 3:
			n, steps[axis], index[axis] = 2*n-1, 2, "::2"
		case 4:
			n, index[axis] = 1, ":"
		default:
			steps[axis], index[axis] = 1, ":"
		}
		v.stored[v.order[axis]] = n
	}
	v.index, v.places = strings.Join(index, ","), []int{0}
	for axis, n := range shape {
		stride, before := graph.Count(v.stored[v.order[axis]+1:]), v.places
		v.places = series(len(before)*n, func(i int) int { return before[i/n] + (starts[axis]+i%n*steps[axis])*stride })
	}
	return v
}

func (v view) of(a *nd.Array) nd.Expr {
	e := a.Transpose(v.order...).Slice(v.index)
	if slices.Equal(e.Shape(), v.shape) {
		return e
	}
	return e.BroadcastTo(v.shape...)
}

// drawOperand returns a random view of a new array, and the view's elements.
func drawOperand[T any](t *rapid.T, dev *nd.Device, shape []int, element func(i int) T) (nd.Expr, []T) {
	v := drawView(t, shape, true)
	a := from(t, dev, series(graph.Count(v.stored), element), v.stored...)
	t.Cleanup(func() { check(t, a.Close()) })
	return v.of(a), series(len(v.places), func(i int) T { return element(v.places[i]) })
}

// expectAssigned writes a value to a random view, and checks the whole array.
func expectAssigned[T comparable](t *rapid.T, dev *nd.Device, value nd.Expr, elements []T) {
	v := drawView(t, value.Shape(), false)
	want := make([]T, graph.Count(v.stored))
	a := from(t, dev, want, v.stored...)
	defer a.Close()
	check(t, nd.Assign(t.Context(), v.of(a), value))
	for i, place := range v.places {
		want[place] = elements[i]
	}
	expect(t, dev, a, want)
}

func testMove[T comparable](t *testing.T, element func(i int) T) {
	t.Run(fmt.Sprintf("%T", element(0)), func(t *testing.T) {
		dev := open(t)
		rapid.Check(t, func(t *rapid.T) {
			x, xs := drawOperand(t, dev, drawShape(t), element)
			expectAssigned(t, dev, x, xs)
		})
	})
}

type triple struct {
	A    int32
	B, C float32
}

func TestElementsOfAnySizeMoveBetweenAnyViews(t *testing.T) {
	testMove(t, func(i int) uint8 { return uint8(noise(i)) })
	testMove(t, func(i int) int16 { return int16(i) })
	testMove(t, func(i int) float32 { return float32(i) })
	testMove(t, func(i int) int64 { return int64(i) })
	testMove(t, func(i int) complex128 { return complex(float64(i), 1) })
	testMove(t, func(i int) triple { return triple{int32(i), 1, float32(-i)} })
}
