package main

import (
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
)

func TestCentresEndAtTheMeansOfTheirClusters(t *testing.T) {
	dev := ndtest.Device(t)
	// Both centres start in the square at the origin, and one must cross to the far pair.
	points := ndtest.From(t, dev, []float32{0, 0, 2, 2, 0, 2, 2, 0, 50, 60, 54, 62}, 6, 2)
	centres, rounds, err := cluster(t.Context(), points, 2)
	if err != nil {
		t.Fatal(err)
	}
	defer centres.Close()
	if got := ndtest.Get[float32](t, dev, centres); !slices.Equal(got, []float32{1, 1, 52, 61}) || rounds != 3 {
		t.Errorf("got %v after %d rounds, want [1 1 52 61] after 3", got, rounds)
	}
}
