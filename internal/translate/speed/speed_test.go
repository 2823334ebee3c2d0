package speed

import (
	_ "embed"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/cltest"
	"github.com/clove/clove/internal/ndtest"
	"github.com/clove/clove/nd"
)

//go:embed kernels.cl
var byHand string

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// timed runs work once to build it, and then as a benchmark.
func timed(b *testing.B, name string, work, wait func() error) {
	check(b, work())
	check(b, wait())
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			check(b, work())
			check(b, wait())
		}
	})
}

// timeByHand times a kernel of kernels.cl: first with multiplications and additions
// fused, which Go's meaning forbids, and then as the same computation.
func timeByHand(b *testing.B, q *cl.Queue, name string, extent cl.Range, args ...any) {
	for _, variant := range []struct{ name, define string }{{"c-fused", "FUSED"}, {"c", "SEPARATE"}} {
		program := cltest.Keep(q.Context().Build(byHand, cl.Define(variant.define, "1")))(b)
		kernel := cltest.Keep(program.Kernel(name))(b)
		timed(b, variant.name, func() error { return kernel.Launch(q, extent, args...) }, q.Finish)
	}
}

// size picks a problem that takes milliseconds.
func size(b *testing.B, onGPU, onCPU int) int {
	if cltest.Device(b).Traits().Kind == cl.GPU {
		return onGPU
	}
	return onCPU
}

func BenchmarkMandelbrot(b *testing.B) {
	const limit = 256
	dev, q, side := ndtest.Driver(b), cltest.Queue(b), size(b, 8192, 512)
	wait := func() error { return dev.Wait(b.Context()) }
	re, im := ndtest.Eval(b, dev, nd.Linspace(nd.Float32, -2, 1, side)), ndtest.Eval(b, dev, nd.Linspace(nd.Float32, -1, 1, side))
	steps := escapeExpr(re, im.Reshape(side, 1), limit)
	out := ndtest.Eval(b, dev, steps)
	timed(b, "go", func() error { return nd.Assign(b.Context(), out, steps) }, wait)
	total := ndtest.Eval(b, dev, nd.Sum(steps))
	timed(b, "go-sum", func() error { return nd.Assign(b.Context(), total, nd.Sum(steps)) }, wait)

	want := make([]int32, side*side)
	buffer := cltest.Keep(cl.BufferFrom(q.Context(), want))(b)
	timeByHand(b, q, "escape", cl.Global(side, side).Local(256, 1),
		cltest.Keep(cl.BufferFrom(q.Context(), ndtest.Get[float32](b, dev, re)))(b),
		cltest.Keep(cl.BufferFrom(q.Context(), ndtest.Get[float32](b, dev, im)))(b), limit, buffer)
	check(b, buffer.Read(q, 0, want))
	if !slices.Equal(ndtest.Get[int32](b, dev, out), want) {
		b.Error("the two kernels disagree")
	}
}

func BenchmarkNBody(b *testing.B) {
	dev, q, n := ndtest.Driver(b), cltest.Queue(b), size(b, 1<<17, 1<<11)
	bodies, r := make([]body, n), rand.New(rand.NewPCG(1, 2))
	var flat []float32
	for i := range bodies {
		bodies[i] = body{r.Float32(), r.Float32(), r.Float32(), r.Float32()}
		flat = append(flat, bodies[i].X, bodies[i].Y, bodies[i].Z, bodies[i].Mass)
	}
	in, out := ndtest.From(b, dev, bodies), ndtest.From(b, dev, make([]vector, n))
	timed(b, "go", func() error { return accelerateRun(b.Context(), n, in, out) }, func() error { return dev.Wait(b.Context()) })

	want := make([]float32, 3*n)
	buffer := cltest.Keep(cl.BufferFrom(q.Context(), want))(b)
	timeByHand(b, q, "accelerate", cl.Global(n).Local(256), cltest.Keep(cl.BufferFrom(q.Context(), flat))(b), n, buffer)
	check(b, buffer.Read(q, 0, want))
	for i, got := range ndtest.Get[vector](b, dev, out) {
		if !(math.Abs(float64(got.Z-want[3*i+2])) <= 1e-5*float64(n)) {
			b.Fatalf("body %d: the two kernels give %v and %v", i, got.Z, want[3*i+2])
		}
	}
}
