// Blurprofile profiles a 33 × 33 Gaussian blur and its separable form, each written with arrays
// and as OpenCL C.
//
//	go run ./examples/blurprofile -size 4096
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"github.com/clove/clove/check"
	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

//go:embed blur.cl
var source string

// repeats is how many blurs each profile has.
const repeats = 10

func main() {
	size := flag.Int("size", 4096, "the side of the blurred image")
	taps := flag.Int("taps", 33, "the side of the blur")
	flag.Parse()
	dev, err := nd.Open("")
	if err == nil {
		err = errors.Join(run(context.Background(), dev, os.Stdout, *size, *taps), dev.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dev *nd.Device, out io.Writer, size, taps int) error {
	if size < 1 || taps < 1 {
		return errors.New("the size and the taps must be at least 1")
	}
	side := size + taps - 1
	image, err := nd.Eval(ctx, dev, nd.Sin(nd.Arange(nd.Float32, 0, side*side, 1)).Reshape(side, side))
	if err != nil {
		return err
	}
	blurred, err := nd.Empty(dev, nd.Float32, size, size)
	if err != nil {
		return err
	}
	forms, err := blurs(ctx, image, blurred, gaussian(taps))
	if err != nil {
		return err
	}
	for _, form := range forms {
		// The first run builds the kernels, which would dominate the profile.
		if err := errors.Join(form.blur(), dev.Wait(ctx)); err != nil {
			return err
		}
		profiler, err := check.StartProfile(dev)
		if err != nil {
			return err
		}
		var failure error
		for range repeats {
			failure = errors.Join(failure, form.blur())
		}
		profile, err := profiler.Stop(ctx)
		if err := errors.Join(failure, err); err != nil {
			return err
		}
		fmt.Fprintf(out, "== %s\n%v\n\n", form.name, profile)
	}
	return nil
}

func gaussian(taps int) []float32 {
	weights, sum := make([]float32, taps), float32(0)
	for i := range weights {
		x := 6 * (float64(i) - float64(taps-1)/2) / float64(taps)
		weights[i] = float32(math.Exp(-x * x / 2))
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

type form struct {
	name string
	blur func() error
}

// blurs returns the ways to blur src, which has a margin, into dst.
func blurs(ctx context.Context, src, dst *nd.Array, weights []float32) ([]form, error) {
	dev, size, taps := src.Device(), dst.Shape()[0], len(weights)
	naive, rows, separable := nd.AsExpr(0), nd.AsExpr(0), nd.AsExpr(0)
	for y, down := range weights {
		for x, across := range weights {
			naive = nd.Add(naive, nd.Mul(src.Slice("?:?, ?:?", y, y+size, x, x+size), down*across))
		}
	}
	for x, weight := range weights {
		rows = nd.Add(rows, nd.Mul(src.Slice(":, ?:?", x, x+size), weight))
	}
	for y, weight := range weights {
		separable = nd.Add(separable, nd.Mul(rows.Slice("?:?", y, y+size), weight))
	}
	forms := []form{
		{"naive, with arrays", func() error { return nd.Assign(ctx, dst, naive) }},
		{"separable, with arrays", func() error { return nd.Assign(ctx, dst, separable) }},
	}

	q, err := dev.Queue()
	if errors.Is(err, errors.ErrUnsupported) {
		return forms, nil // the host engine runs no OpenCL C
	} else if err != nil {
		return nil, err
	}
	program, err := q.Context().Build(source, cl.Define("TAPS", fmt.Sprint(taps)))
	if err != nil {
		return nil, err
	}
	whole, err1 := program.Kernel("naive")
	across, err2 := program.Kernel("along_rows")
	down, err3 := program.Kernel("down_columns")
	w, err4 := nd.From(dev, weights)
	between, err5 := nd.Empty(dev, nd.Float32, size+taps-1, size)
	return append(forms,
		form{"naive, in OpenCL C", func() error { return whole.Launch(q, cl.Global(size, size), src, w, dst) }},
		form{"separable, in OpenCL C", func() error {
			return errors.Join(
				across.Launch(q, cl.Global(size, size+taps-1), src, w, between),
				down.Launch(q, cl.Global(size, size), between, w, dst))
		}},
	), errors.Join(err1, err2, err3, err4, err5)
}
