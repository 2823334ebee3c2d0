// Heat lets a hot edge and a hot disc warm a cold plate, and draws the result. It shows a
// stencil of slices, and an expression that is built once and evaluated many times.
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
	// With two plates that alternate, a step is one kernel and needs no temporary.
	plates, err := nd.EvalAll(ctx, dev, start, start)
	if err != nil {
		return nil, err
	}
	defer plates[1-steps%2].Close()
	moves := []nd.Assignment{step(plates[1], plates[0]), step(plates[0], plates[1])}
	for i := range steps {
		if err := nd.AssignAll(ctx, moves[i%2]); err != nil {
			return nil, err
		}
	}
	return plates[steps%2], nil
}

func step(next, u *nd.Array) nd.Assignment {
	around := nd.Add(nd.Add(u.Slice(":-2, 1:-1"), u.Slice("2:, 1:-1")), nd.Add(u.Slice("1:-1, :-2"), u.Slice("1:-1, 2:")))
	return nd.Set(next.Slice("1:-1, 1:-1"), nd.Mul(0.2, nd.Add(around, u.Slice("1:-1, 1:-1"))))
}
