package main

import (
	"math"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
)

func TestSolutionIsTheGridThatMadeTheRightSide(t *testing.T) {
	const size = 12
	at := func(y, x int) float32 {
		if min(y, x) < 0 || max(y, x) >= size {
			return 0
		}
		return float32((7*y + x*x) % 5)
	}
	b := make([]float32, size*size)
	for i := range b {
		y, x := i/size, i%size
		b[i] = 4*at(y, x) - at(y-1, x) - at(y+1, x) - at(y, x-1) - at(y, x+1)
	}
	dev := ndtest.Device(t)
	u, _, err := solve(t.Context(), dev, laplacian, ndtest.From(t, dev, b, size, size), 1e-6)
	if err != nil {
		t.Fatal(err)
	}
	defer u.Close()
	for i, got := range ndtest.Get[float32](t, dev, u) {
		if want := at(i/size, i%size); !(math.Abs(float64(got-want)) < 1e-3) {
			t.Fatalf("point %d is %v, want %v", i, got, want)
		}
	}
}
