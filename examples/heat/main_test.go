package main

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/raster"
)

func TestSineWaveDecaysAtItsKnownRate(t *testing.T) {
	const size, steps, angle = 20, 31, math.Pi / 19
	dev, wave := ndtest.Device(t), make([]float32, size*size)
	for i := range wave {
		wave[i] = float32(math.Sin(angle*float64(i/size)) * math.Sin(angle*float64(i%size)))
	}
	u, err := diffuse(t.Context(), dev, ndtest.From(t, dev, wave, size, size), steps)
	if err != nil {
		t.Fatal(err)
	}
	defer u.Close()
	decay := math.Pow(0.2+0.8*math.Cos(angle), steps)
	for i, got := range ndtest.Get[float64](t, dev, u) {
		if want := decay * float64(wave[i]); !(math.Abs(got-want) < 1e-5) {
			t.Fatalf("point %d is %v, want %v", i, got, want)
		}
	}
}

func TestPictureIsWhiteOnTheHotEdgeAndBlackOnTheCold(t *testing.T) {
	dev, path := ndtest.Device(t), filepath.Join(t.TempDir(), "heat.png")
	if err := run(t.Context(), dev, path, 20, 10); err != nil {
		t.Fatal(err)
	}
	picture, err := raster.Load(t.Context(), dev, path)
	if err != nil {
		t.Fatal(err)
	}
	if row := ndtest.Get[uint8](t, dev, picture.Slice("10")); slices.Min(row[:3]) != 255 || slices.Max(row[57:]) != 0 {
		t.Errorf("the middle row is %v", row)
	}
}
