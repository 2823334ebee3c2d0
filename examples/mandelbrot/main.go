// Mandelbrot draws the Mandelbrot set with two kernels written in Go, which fuse
// into one. It uses the best device there is, or plain Go if there is no driver.
//
//	go run ./examples/mandelbrot -o mandelbrot.png
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/clove/clove/nd"
)

func main() {
	output := flag.String("o", "mandelbrot.png", "the PNG file to write")
	width := flag.Int("width", 1200, "in pixels")
	height := flag.Int("height", 900, "in pixels")
	limit := flag.Int("limit", 500, "the most steps for one point")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), *output, *width, *height, *limit); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, output string, width, height, limit int) error {
	const maxSide = 1 << 14
	if min(width, height) < 1 || max(width, height) > maxSide {
		return fmt.Errorf("the width and the height must be from 1 to %d, not %d and %d", maxSide, width, height)
	}
	dev, err := nd.Open("")
	if err != nil {
		return err
	}
	defer dev.Close()

	// A row and a column broadcast to the grid, which is never stored.
	reach := 1.6 * float64(height) / float64(width)
	re := nd.Linspace(nd.Float32, -2.2, 1, width)
	im := nd.Linspace(nd.Float32, reach, -reach, height).Reshape(height, 1)
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	if err := nd.ReadBytes(ctx, dev, picture.Pix, shadeExpr(escapeExpr(re, im, limit))); err != nil {
		return err
	}

	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	if err := os.WriteFile(output, encoded.Bytes(), 0o666); err != nil {
		return err
	}
	log.Printf("wrote %s, computed on %s", output, dev)
	return nil
}
