package split_test

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/split"
)

const (
	plateRows, plateColumns, heatSteps = 29, 12, 16
	points, features, clusters, rounds = 83, 3, 4, 3
)

func noise(n int) []float32 {
	r := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, n)
	for i := range values {
		values[i] = r.Float32()
	}
	return values
}

// diffuse is one step of the heat equation, on a whole plate or on a padded part of one.
func diffuse(ctx context.Context, u nd.Expr) error {
	around := nd.Add(nd.Add(u.Slice(":-2, 1:-1"), u.Slice("2:, 1:-1")), nd.Add(u.Slice("1:-1, :-2"), u.Slice("1:-1, 2:")))
	inside := u.Slice("1:-1, 1:-1")
	return nd.Assign(ctx, inside, nd.Add(nd.Mul(0.5, inside), nd.Mul(0.125, around)))
}

// heat calls before at the start of each step.
func heat(ctx context.Context, devices []*nd.Device, before func(step int), options ...split.LayoutOption) ([]float32, error) {
	l, err := split.NewLayout(devices, plateRows, append(options, split.Halo(1))...)
	if err != nil {
		return nil, err
	}
	u, err := split.Scatter(ctx, l, noise(plateRows*plateColumns), plateRows, plateColumns)
	if err != nil {
		return nil, err
	}
	defer u.Close()
	for step := range heatSteps {
		before(step)
		if err := l.Each(ctx, func(ctx context.Context, p split.Part) error { return diffuse(ctx, u.Padded(p)) }); err != nil {
			return nil, err
		}
		if err := u.Exchange(ctx); err != nil {
			return nil, err
		}
	}
	return split.Gather[float32](ctx, u)
}

func heatInGo() []float32 {
	u := noise(plateRows * plateColumns)
	for range heatSteps {
		old := slices.Clone(u)
		for row := 1; row < plateRows-1; row++ {
			for i := row*plateColumns + 1; i < (row+1)*plateColumns-1; i++ {
				u[i] = 0.5*old[i] + 0.125*((old[i-plateColumns]+old[i+plateColumns])+(old[i-1]+old[i+1]))
			}
		}
	}
	return u
}

// checkHeat asks for equal bits: products by powers of two are exact, fused or not.
func checkHeat(t *testing.T, devices []*nd.Device, options ...split.LayoutOption) {
	ctx := t.Context()
	got, err := heat(ctx, devices, func(int) {}, options...)
	ndtest.Check(t, err)
	expect(t, got, heatInGo())

	whole := ndtest.From(t, devices[1], noise(plateRows*plateColumns), plateRows, plateColumns)
	for range heatSteps {
		ndtest.Check(t, diffuse(ctx, whole.Expr()))
	}
	expect(t, got, ndtest.Get[float32](t, devices[1], whole))
}

// tally returns, for each centre, the sum of the points that are nearest to it, then their number.
func tally(x, centres nd.Expr) nd.Expr {
	nearest := nd.ArgMin(nd.Sum(nd.Square(nd.Sub(x.Slice(":, None"), centres)), nd.Axis(2)), nd.Axis(1))
	member := nd.Equal(nearest.Slice(":, None, None"), nd.Arange(nd.Int64, 0, clusters, 1).Slice(":, None"))
	return nd.Sum(nd.Where(member, nd.Pad(x, [][2]int{{0, 0}, {0, 1}}, nd.PadValue(1)).Slice(":, None"), 0), nd.Axis(0))
}

// kMeans is Lloyd's algorithm, from the first points.
func kMeans(tally func(centres []float32) []float32) []float32 {
	centres := noise(clusters * features)
	for range rounds {
		sums := tally(centres)
		for i := range centres {
			row := sums[i/features*(features+1):]
			centres[i] = row[i%features] / row[features]
		}
	}
	return centres
}

func tallyInGo(centres []float32) []float32 {
	sums := make([]float32, clusters*(features+1))
	for point := range slices.Chunk(noise(points*features), features) {
		distances := make([]float32, clusters)
		for i, c := range centres {
			d := point[i%features] - c
			distances[i/features] += d * d
		}
		row := sums[slices.Index(distances, slices.Min(distances))*(features+1):]
		for i, x := range point {
			row[i] += x
		}
		row[features]++
	}
	return sums
}

func checkKMeans(t *testing.T, devices []*nd.Device, options ...split.LayoutOption) {
	ctx, l := t.Context(), must(split.NewLayout(devices, points, options...))
	x := must(split.Scatter(ctx, l, noise(points*features), points, features))
	defer x.Close()
	run := func() []float32 {
		return kMeans(func(centres []float32) []float32 {
			c := must(split.Replicate(ctx, l, centres, clusters, features))
			defer c.Close()
			return must(split.Sum[float32](ctx, l, func(p split.Part) nd.Value { return tally(x.Local(p), c.Local(p)) }))
		})
	}
	// Sums of about 20 float32 values in another order. One point in the wrong cluster is 1e-2.
	rounding := cmpopts.EquateApprox(1e-5, 0)
	got := run()
	expect(t, got, kMeans(tallyInGo), rounding)
	expect(t, run(), got)

	dev := devices[1]
	whole := ndtest.From(t, dev, noise(points*features), points, features)
	expect(t, got, kMeans(func(centres []float32) []float32 {
		return ndtest.Get[float32](t, dev, tally(whole.Expr(), ndtest.From(t, dev, centres, clusters, features).Expr()))
	}), rounding)
}

func TestHeatEquationMatchesOneDeviceAndGo(t *testing.T) {
	devices := mixed(t)
	checkHeat(t, devices)
	checkHeat(t, devices, split.Weights{1, 27, 1})
}

// inOneTier skips, under CLOVE_TUNING, a test with many kernels to build.
func inOneTier(t *testing.T) {
	t.Helper()
	if os.Getenv("CLOVE_TUNING") != "" && !ndtest.IsFull() {
		t.Skip("splitting does not depend on the tier")
	}
}

func TestKMeansMatchesOneDeviceAndGo(t *testing.T) {
	inOneTier(t)
	checkKMeans(t, mixed(t), split.Weights{1, 3, 2})
}

func TestProgramsRunOverEveryKindOfDeviceAtOnce(t *testing.T) {
	ndtest.Full(t)
	devices := hosts(t, 1)
	for _, selector := range []string{"gpu", "cpu"} {
		found, err := nd.OpenAll(selector)
		t.Log(selector, found, err)
		for _, dev := range found {
			defer dev.Close()
		}
		devices = append(devices, found...)
	}
	if len(devices) == 1 {
		t.Skip("needs an OpenCL driver")
	}
	checkHeat(t, devices)
	checkKMeans(t, devices)
	weights := must(split.Measure(t.Context(), devices))
	t.Log(weights)
	checkHeat(t, devices, weights)
}
