package main

import (
	"math"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

const size, taps, side = 8, 3, size + taps - 1

func device(t *testing.T) *nd.Device {
	t.Helper()
	dev := ndtest.Device(t)
	if !ndtest.IsHost(dev) {
		cltest.QuickDevice(t)
	}
	return dev
}

func TestEveryFormBlursAsAPlainLoopDoes(t *testing.T) {
	dev, weights := device(t), []float32{0.2, 0.5, 0.3}
	pixels := make([]float32, side*side)
	for i := range pixels {
		pixels[i] = float32(i * i % 17)
	}
	dst := ndtest.From(t, dev, make([]float32, size*size), size, size)
	forms, err := blurs(t.Context(), ndtest.From(t, dev, pixels, side, side), dst, weights)
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range forms {
		if err := nd.Write(t.Context(), dst, make([]float32, size*size)); err != nil {
			t.Fatal(err)
		}
		if err := form.blur(); err != nil {
			t.Fatal(err)
		}
		for i, got := range ndtest.Get[float32](t, dev, dst) {
			var want float32
			for tap := range taps * taps {
				want += weights[tap/taps] * weights[tap%taps] * pixels[(i/size+tap/taps)*side+i%size+tap%taps]
			}
			if !(math.Abs(float64(got-want)) < 1e-5) {
				t.Fatalf("%s: pixel %d is %v, not %v", form.name, i, got, want)
			}
		}
	}
}

func TestEachFormGetsAProfile(t *testing.T) {
	dev := device(t)
	var out strings.Builder
	if err := run(t.Context(), dev, &out, size, taps); err != nil {
		t.Fatal(err)
	}
	want := []string{"a*k over 8 × 8 float32", "k + (k + a*k + a*k + a*k)*k"}
	if !ndtest.IsHost(dev) {
		want = append(want, "naive over 8 × 8", "along_rows over 8 × 10", "down_columns over 8 × 8")
	}
	for _, kernel := range want {
		if !strings.Contains(out.String(), kernel) {
			t.Errorf("no %q in\n%s", kernel, &out)
		}
	}
}
