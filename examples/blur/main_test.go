package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/raster"
)

func TestArraysBlurAsAPlainLoopDoes(t *testing.T)   { expectBlur(t, ndtest.Device(t), false) }
func TestSamplerBlursAsAPlainLoopDoes(t *testing.T) { expectBlur(t, ndtest.Driver(t), true) }

func expectBlur(t *testing.T, dev *nd.Device, sampler bool) {
	t.Helper()
	const height, width, radius = 7, 9, 2
	pixels := make([]uint8, height*width*3)
	for i := range pixels {
		pixels[i] = uint8(i * i * 7)
	}
	path := filepath.Join(t.TempDir(), "picture.png")
	if err := raster.Save(t.Context(), dev, path, ndtest.From(t, dev, pixels, height, width, 3)); err != nil {
		t.Fatal(err)
	}
	if err := run(t.Context(), dev, path, path, radius, sampler); err != nil {
		t.Fatal(err)
	}
	blurred, err := raster.Load(t.Context(), dev, path)
	if err != nil {
		t.Fatal(err)
	}
	weights := gaussian(radius)
	for i, got := range ndtest.Get[uint8](t, dev, blurred.Slice("..., :3")) {
		var want float32
		for dy, down := range weights {
			for dx, across := range weights {
				y, x := min(max(i/3/width+dy-radius, 0), height-1), min(max(i/3%width+dx-radius, 0), width-1)
				want += down * across * float32(pixels[(y*width+x)*3+i%3])
			}
		}
		// OpenCL lets a conversion to 8 bits be off by 0.6.
		if math.Abs(float64(got)-float64(want)) > 0.601 {
			t.Fatalf("sample %d is %d, want %v", i, got, want)
		}
	}
}
