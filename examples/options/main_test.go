package main

import (
	"math"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/random"
)

func TestPricesAgreeWithBlackAndScholes(t *testing.T) {
	normal := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	g := random.New(1)
	for _, strike := range []float64{80, 100, 120} {
		spread := volatility * math.Sqrt(years)
		d := (math.Log(spot/strike)+rate*years)/spread + spread/2
		want := spot*normal(d) - strike*math.Exp(-rate*years)*normal(d-spread)
		got, deviation, err := call(t.Context(), ndtest.Device(t), g, strike, 200_000)
		if err != nil || !(math.Abs(got-want) < 4*deviation) || deviation > 0.06 {
			t.Errorf("strike %v: got %v ± %v (%v), want %v", strike, got, deviation, err, want)
		}
	}
}
