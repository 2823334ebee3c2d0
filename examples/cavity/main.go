// Cavity stirs a fluid by sliding the lid of its box, and draws its speed. It shows a NumPy script
// with loops and functions, which runs as it is.
//
//	go run ./examples/cavity -o cavity.png
package main

import (
	"context"
	_ "embed"
	"flag"
	"log"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/raster"
)

//go:embed cavity.txt
var script string

func main() {
	output := flag.String("o", "cavity.png", "the file to write")
	size := flag.Int("size", 128, "the side of the box")
	steps := flag.Int("steps", 2000, "the number of time steps")
	flag.Parse()
	if *size < 3 {
		log.Fatal("-size must be at least 3")
	}
	dev, err := nd.Open("")
	if err == nil {
		err = run(context.Background(), dev, *output, *size, *steps)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dev *nd.Device, output string, size, steps int) error {
	velocity, err := formula.EvalAll(ctx, dev, script, formula.Vars{"n": size, "steps": steps})
	if err != nil {
		return err
	}
	u, v := velocity[0], velocity[1]
	defer u.Close()
	defer v.Close()
	// From black through blue to white, with the lid on top.
	const colours = "uint8(255 * clip(3*sqrt(hypot(u, v))[::-1, :, None] - float32([2, 1, 0]), 0, 1))"
	return raster.Save(ctx, dev, output, formula.Expr(colours, formula.Vars{"u": u, "v": v}))
}
