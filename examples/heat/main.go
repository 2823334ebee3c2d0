// Heat lets a hot edge and a hot disc warm a cold plate, and draws the result. It shows a
// stencil of slices, in the loop of a program.
//
//	go run ./examples/heat -o heat.png
package main

import (
	"context"
	"flag"
	"log"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/raster"
)

func main() {
	output := flag.String("o", "heat.png", "the file to write")
	size := flag.Int("size", 400, "the side of the plate")
	steps := flag.Uint("steps", 4000, "the number of time steps")
	flag.Parse()
	if *size < 1 {
		log.Fatal("-size must be at least 1")
	}
	dev, err := nd.Open("")
	if err == nil {
		err = run(context.Background(), dev, *output, *size, int(*steps))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dev *nd.Device, output string, size, steps int) error {
	x := nd.Linspace(nd.Float32, -1, 1, size)
	start := formula.Expr("(hypot(x - 0.3, y) < 0.35) | (x == -1)", formula.Vars{"x": x, "y": x.Reshape(-1, 1)})
	u, err := diffuse(ctx, dev, start.AsType(nd.Float32), steps)
	if err != nil {
		return err
	}
	defer u.Close()
	// From black through red and yellow to white.
	colours := formula.Expr("uint8(255 * clip(3*u[..., None] - arange(3, dtype=float32), 0, 1))", formula.Vars{"u": u})
	return raster.Save(ctx, dev, output, colours)
}

// diffuse returns the temperatures after some steps. Those on the edges stay as they are.
func diffuse(ctx context.Context, dev *nd.Device, start nd.Value, steps int) (*nd.Array, error) {
	u, err := nd.Eval(ctx, dev, start)
	if err != nil {
		return nil, err
	}
	inside := u.Slice("1:-1, 1:-1")
	around := nd.Add(nd.Add(u.Slice(":-2, 1:-1"), u.Slice("2:, 1:-1")), nd.Add(u.Slice("1:-1, :-2"), u.Slice("1:-1, 2:")))
	heat, err := nd.Compile(ctx, dev, nd.For(steps, nil, nd.Set(inside, nd.Mul(0.2, nd.Add(around, inside)))))
	if err != nil {
		return nil, err
	}
	defer heat.Close()
	return u, heat.Run(ctx)
}
