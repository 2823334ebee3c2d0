package stream_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/stream"
)

// workload returns a number of elements, and how many sines of each take about as long as
// moving it.
func workload(dev *nd.Device) (n, sines int) {
	if q, err := dev.Queue(); err == nil && q.Device().Traits().Kind == cl.GPU {
		return 1 << 28, 200
	}
	return 1 << 26, 1
}

func timed(b *testing.B, name string, bytes int, work func() error) {
	b.Run(name, func(b *testing.B) {
		ndtest.Check(b, work())
		b.SetBytes(int64(bytes))
		for b.Loop() {
			ndtest.Check(b, work())
		}
	})
}

// With no overlap, "streamed" would take as long as "transfers" and "kernels" together, as
// "in_turn" does. With a perfect one it takes as long as the slower of them.
func BenchmarkOverlap(b *testing.B) {
	const chunk = 4 << 20
	ctx, dev := b.Context(), ndtest.Device(b)
	n, sines := workload(dev)
	f := func(x nd.Expr) nd.Expr {
		for range sines {
			x = nd.Sin(x)
		}
		return x
	}
	xs, ys := slices.Repeat(wholeNumbers(chunk, 1), n/chunk), make([]float32, n)
	x, y := ndtest.From(b, dev, xs[:chunk]), ndtest.From(b, dev, ys[:chunk])
	timed(b, "transfers", 4*n, func() error { return stream.Read(ctx, dev, ys, stream.From(xs)) })
	timed(b, "kernels", 4*n, func() (err error) {
		for i := 0; i < n && err == nil; i += chunk {
			err = nd.Assign(ctx, y, f(x.Expr()))
		}
		return errors.Join(err, dev.Wait(ctx))
	})
	timed(b, "in_turn", 4*n, func() (err error) {
		for i := 0; i < n && err == nil; i += chunk {
			err = errors.Join(nd.Write(ctx, x, xs[i:][:chunk]), nd.Read(ctx, dev, ys[i:][:chunk], f(x.Expr())))
		}
		return err
	})
	timed(b, "streamed", 4*n, func() error { return stream.Read(ctx, dev, ys, f(stream.From(xs))) })
}

// The file is in the system's cache.
func BenchmarkSumOfAFile(b *testing.B) {
	dev := ndtest.Device(b)
	n, _ := workload(dev)
	x := opened(b, counting(b, n/2))
	timed(b, "int64", 4*n, func() error {
		_, err := stream.Scalar[int](b.Context(), dev, nd.Sum(x))
		return err
	})
}
