package random_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

// The seeds are fixed. A sound generator would fail one check at these limits for
// about one seed in a million.
const (
	sigmas = 5
	tail   = 1e-6
)

// A law is a draw and the distribution that it must have.
type law struct {
	draw           recorded
	mean, variance float64
	kurtosis       float64 // the fourth moment over the squared variance
	cells          []float64
	// cell says which of the cells, of the probabilities above, holds x. It is -1 out of range.
	cell func(x float64) int
}

const continuousCells = 256

func continuous(draw recorded, d interface {
	CDF(float64) float64
	Mean() float64
	Variance() float64
	ExKurtosis() float64
}, low, high float64,
) law {
	cells := slices.Repeat([]float64{1.0 / continuousCells}, continuousCells)
	return law{draw, d.Mean(), d.Variance(), d.ExKurtosis() + 3, cells, func(x float64) int {
		if !(x >= low && x < high) {
			return -1
		}
		return min(int(d.CDF(x)*continuousCells), continuousCells-1)
	}}
}

func laws() []law {
	var all []law
	for _, t := range []string{"float32", "float64"} {
		all = append(all,
			continuous(recorded{Kind: "uniform", Type: t, A: "-2", B: "5"}, distuv.Uniform{Min: -2, Max: 5}, -2, 5),
			continuous(recorded{Kind: "normal", Type: t, A: "3", B: "2"}, distuv.Normal{Mu: 3, Sigma: 2}, 3-2*9.5, 3+2*9.5),
			continuous(recorded{Kind: "exponential", Type: t, A: "4", B: "0"}, distuv.Exponential{Rate: 0.25}, 0, 4*45))
	}
	coin := distuv.Bernoulli{P: 0.3}
	die := law{recorded{Kind: "integers", Type: "int32", A: "-3", B: "4"}, 0, 4, 1.75, slices.Repeat([]float64{1.0 / 7}, 7), func(x float64) int {
		if x < -3 || x >= 4 {
			return -1
		}
		return int(x) + 3
	}}
	// Without rejection, a range of three quarters of the words would favour every third integer.
	thirds := continuous(recorded{Kind: "integers", Type: "uint32", A: "0", B: "3221225472"}, distuv.Uniform{Max: 3 << 30}, 0, 3<<30)
	thirds.cells, thirds.cell = []float64{1.0 / 3, 1.0 / 3, 1.0 / 3}, func(x float64) int {
		if x >= 3<<30 {
			return -1
		}
		return int(int64(x) % 3)
	}
	return append(all, die, thirds,
		law{recorded{Kind: "bernoulli", Type: "bool", A: "0.3", B: "0"}, coin.Mean(), coin.Variance(), coin.ExKurtosis() + 3, []float64{0.7, 0.3}, func(x float64) int { return int(x) }},
		continuous(recorded{Kind: "integers", Type: "int64", A: "-9223372036854775808", B: "4611686018427387904"}, distuv.Uniform{Min: -1 << 63, Max: 1 << 62}, -1<<63, 1<<62),
		continuous(recorded{Kind: "bits", Type: "uint32", A: "0", B: "0"}, distuv.Uniform{Max: 1 << 32}, 0, 1<<32),
		continuous(recorded{Kind: "bits", Type: "uint64", A: "0", B: "0"}, distuv.Uniform{Max: 1 << 64}, 0, 1<<64))
}

func (l law) test(t *testing.T, xs []float64) {
	t.Helper()
	n := float64(len(xs))
	counts := make([]float64, len(l.cells))
	var first, second float64
	for i, x := range xs {
		cell := l.cell(x)
		if cell < 0 {
			t.Fatalf("element %d, %v, is out of range", i, x)
		}
		counts[cell]++
		first += x - l.mean
		second += (x - l.mean) * (x - l.mean)
	}
	if z := first / math.Sqrt(n*l.variance); !(math.Abs(z) < sigmas) {
		t.Errorf("the mean is off by %.1f standard errors", z)
	}
	if z := (second/l.variance - n) / math.Sqrt(n*(l.kurtosis-1)); !(math.Abs(z) < sigmas) {
		t.Errorf("the variance is off by %.1f standard errors", z)
	}
	chiSquare(t, counts, l.cells, n)
	// A block has four lanes, and RANLUX has lags of 10 and 24.
	part := xs[:min(len(xs), 200_000)]
	for _, lag := range []int{1, 2, 3, 4, 10, 24} {
		uncorrelated(t, fmt.Sprint("lag ", lag), part[lag:], part[:len(part)-lag])
	}
}

func chiSquare(t *testing.T, counts, probabilities []float64, n float64) {
	t.Helper()
	var sum float64
	for i, p := range probabilities {
		sum += (counts[i] - n*p) * (counts[i] - n*p) / (n * p)
	}
	if p := (distuv.ChiSquared{K: float64(len(counts) - 1)}).Survival(sum); !(p > tail && p < 1-tail) {
		t.Errorf("chi-square is %.1f over %d cells: p = %g", sum, len(counts), p)
	}
}

func uncorrelated(t *testing.T, what string, x, y []float64) {
	t.Helper()
	if z := stat.Correlation(x, y, nil) * math.Sqrt(float64(len(x))); !(math.Abs(z) < sigmas) {
		t.Errorf("%s: the correlation is %.1f standard errors", what, z)
	}
}

// floats downloads v without a cast, which would cost a kernel of its own.
func floats(t *testing.T, v nd.Value) []float64 {
	t.Helper()
	switch v.DType() {
	case nd.Bool:
		return widened[uint8](t, ndtest.Eval(t, ndtest.Device(t), v).View(nd.Uint8))
	case nd.Int32:
		return widened[int32](t, v)
	case nd.Int64:
		return widened[int64](t, v)
	case nd.Uint32:
		return widened[uint32](t, v)
	case nd.Uint64:
		return widened[uint64](t, v)
	case nd.Float32:
		return widened[float32](t, v)
	}
	return ndtest.Get[float64](t, ndtest.Device(t), v)
}

func widened[T uint8 | int32 | int64 | uint32 | uint64 | float32](t *testing.T, v nd.Value) []float64 {
	t.Helper()
	xs := ndtest.Get[T](t, ndtest.Device(t), v)
	wide := make([]float64, len(xs))
	for i, x := range xs {
		wide[i] = float64(x)
	}
	return wide
}

func sampleSize(t *testing.T, large bool) int {
	switch {
	case ndtest.IsSimulator(ndtest.Device(t)):
		return 2003
	case large || ndtest.IsFull():
		return 10_000_007
	}
	return 200_003
}

func TestDistributions(t *testing.T) {
	skipSimulator(t)
	for i, l := range laws() {
		name := fmt.Sprintf("%s-%s", l.draw.Kind, l.draw.Type)
		t.Run("Philox/"+name, func(t *testing.T) {
			g := random.New(uint64(i))
			if !l.draw.affordable(t, g, false) {
				ndtest.Full(t)
			}
			l.test(t, floats(t, l.draw.drawFrom(t, g, sampleSize(t, everything(t) || i == 0), false)))
		})
		t.Run("Threefry/"+name, func(t *testing.T) {
			g := random.NewThreefry(uint64(i))
			if !l.draw.affordable(t, g, false) {
				ndtest.Full(t)
			}
			l.test(t, floats(t, l.draw.drawFrom(t, g, sampleSize(t, false), false)))
		})
		t.Run("Ranlux/"+name, func(t *testing.T) {
			dst := empty(t, l.draw.dtype(), sampleSize(t, false))
			check(t, l.draw.fill(t, newRanlux(t, uint64(i), random.RanluxStreams(1000)), dst))
			l.test(t, floats(t, dst))
		})
	}
}

// independent tests the joint distribution of two runs of uniforms, on a grid.
func independent(t *testing.T, what string, x, y []float64) {
	t.Helper()
	const side = 8
	uncorrelated(t, what, x, y)
	counts := make([]float64, side*side)
	for i := range x {
		counts[int(x[i]*side)*side+int(y[i]*side)]++
	}
	chiSquare(t, counts, slices.Repeat([]float64{1.0 / (side * side)}, side*side), float64(len(x)))
}

func allIndependent(t *testing.T, what string, runs [][]float64) {
	t.Helper()
	for i := range runs {
		for j := range i {
			independent(t, fmt.Sprintf("%s %d and %d", what, j, i), runs[i], runs[j])
		}
	}
}

// deal takes element i to run i mod n.
func deal(xs []float64, n int) [][]float64 {
	runs := make([][]float64, n)
	for i, x := range xs[:len(xs)/n*n] {
		runs[i%n] = append(runs[i%n], x)
	}
	return runs
}

func TestLanesAndSubstreamsAreIndependent(t *testing.T) {
	skipSimulator(t)
	n := min(sampleSize(t, false), 400_000)
	uniforms := func(g *random.Generator) []float64 { return floats(t, random.Uniform(g, nd.Float32, 0, 1, n)) }
	for _, create := range []func(uint64) *random.Generator{random.New, random.NewThreefry} {
		allIndependent(t, "lanes", deal(uniforms(create(1)), 4))
		g := create(0)
		var runs [][]float64
		for _, each := range []*random.Generator{g, g.Substream(0), g.Substream(1), g.Substream(1 << 32), g.Substream(0).Substream(0), create(1), create(1).Substream(0)} {
			runs = append(runs, uniforms(each))
		}
		allIndependent(t, "generators", runs)
	}
	// The two normals of a pair share a radius, yet must be independent.
	normals := floats(t, random.Normal(random.New(2), nd.Float32, 0, 1, n))
	for i, z := range normals {
		normals[i] = distuv.UnitNormal.CDF(z)
	}
	allIndependent(t, "normal lanes", deal(normals, 4))

	dst := empty(t, nd.Float32, n)
	check(t, newRanlux(t, 1, random.RanluxStreams(5)).Uniform(t.Context(), dst, 0, 1))
	allIndependent(t, "RANLUX streams", deal(floats(t, dst), 5))
}

// Three neighbours are as likely to be in each of their six orders.
func TestPermutationsAreUniform(t *testing.T) {
	skipDrivers(t)
	n := sampleSize(t, false)
	dst := empty(t, nd.Int64, n)
	check(t, newRanlux(t, 1, random.RanluxStreams(100)).Permutation(t.Context(), dst))
	for _, v := range []nd.Value{random.Permutation(random.New(1), n), dst} {
		order := floats(t, v)
		counts := make([]float64, 6)
		for i := 0; i+3 <= n; i += 3 {
			a, b, c := order[i], order[i+1], order[i+2]
			pattern := 2 * slices.Index(order[i:i+3], min(a, b, c))
			if rest := slices.Delete([]float64{a, b, c}, pattern/2, pattern/2+1); rest[0] > rest[1] {
				pattern++
			}
			counts[pattern]++
		}
		chiSquare(t, counts, slices.Repeat([]float64{1.0 / 6}, 6), float64(n/3))
		sorted := slices.Sorted(slices.Values(order))
		uncorrelated(t, "place and value", order, sorted)
		for i, x := range sorted {
			if x != float64(i) {
				t.Fatalf("the permutation lacks %d", i)
			}
		}
	}
}

func monteCarloPi(g *random.Generator, n int) nd.Expr {
	x, y := random.Uniform(g, nd.Float32, 0, 1, n), random.Uniform(g, nd.Float32, 0, 1, n)
	return nd.Sum(nd.Less(nd.Add(nd.Square(x), nd.Square(y)), 1))
}

func TestMonteCarloPiStoresNoPoints(t *testing.T) {
	n := sampleSize(t, true)
	if ndtest.IsFull() && !ndtest.IsSimulator(ndtest.Device(t)) {
		n = 10_000_000_000
	}
	dev := ndtest.Open(t)
	pi := 4 * float64(ndtest.Scalar[int64](t, dev, monteCarloPi(random.New(1), n))) / float64(n)
	peak := dev.Stats().Peak
	t.Logf("%d points give %.7f, in %d bytes", n, pi, peak)
	if z := (pi - math.Pi) / math.Sqrt(math.Pi*(4-math.Pi)/float64(n)); !(math.Abs(z) < sigmas) {
		t.Errorf("%v is %.1f standard errors from π", pi, z)
	}
	if peak >= 1<<20 {
		t.Errorf("the evaluation took %d bytes", peak)
	}
}
