package main

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/raster"
)

func TestVelocitiesOnTheMiddleLinesAreNumPys(t *testing.T) {
	dev := ndtest.Device(t)
	velocity, err := formula.EvalAll(t.Context(), dev, script, formula.Vars{"n": 9, "steps": 20})
	ndtest.Check(t, err)
	// NumPy 2.5 ran the script, and printed u[:, 4] and v[4].
	for i, want := range [][]float64{
		{0.0, -0.017710041, -0.024078894, -0.031837203, -0.042386316, -0.055941205, -0.032693803, 0.17634219, 1.0},
		{0.0, 0.042645354, 0.03588808, 0.024829566, 0.0114744, -0.0043158657, -0.016913937, -0.034947928, 0.0},
	} {
		all := ndtest.Get[float32](t, dev, velocity[i])
		for k := range want {
			if got := float64(all[[]int{9*k + 4, 9*4 + k}[i]]); !(math.Abs(got-want[k]) < 1e-6) {
				t.Errorf("component %d is %v at point %d, want %v", i, got, k, want[k])
			}
		}
	}
}

func TestPictureIsWhiteAtTheLidAndBlackAtTheFloor(t *testing.T) {
	dev, path := ndtest.Device(t), filepath.Join(t.TempDir(), "cavity.png")
	ndtest.Check(t, run(t.Context(), dev, path, 9, 20))
	picture, err := raster.Load(t.Context(), dev, path)
	ndtest.Check(t, err)
	if all := ndtest.Get[uint8](t, dev, picture); slices.Min(all[:27]) != 255 || slices.Max(all[8*27:]) != 0 {
		t.Errorf("the picture is %v", picture)
	}
}
