package nd_test

import (
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// plainProduct is the rows by columns sums of left(i, k) * right(k, j), each put through after.
func plainProduct(rows, depth, columns int, left, right func(int, int) float32, after func(sum float32, i, j int) float32) (all []float32) {
	for i := range rows {
		for j := range columns {
			var sum float32
			for k := range depth {
				sum += left(i, k) * right(k, j)
			}
			all = append(all, after(sum, i, j))
		}
	}
	return all
}

func matrixOf(data []float32, columns int) func(i, j int) float32 {
	return func(i, j int) float32 { return data[i*columns+j] }
}

func TestALayerIsOneKernelAndOnlyItsResult(t *testing.T) {
	const rows, depth, columns = 2 * 21, 36, 20
	xs, ws := jumbled(rows*depth), ramp(depth*columns, 7)
	got := wantOneKernel(t, slices.Concat(xs, ws), []int{len(xs) + len(ws)}, func(all *nd.Array) nd.Expr {
		x, w := all.Slice(":?", len(xs)).Reshape(2, -1, depth), all.Slice("?:", len(xs)).Reshape(depth, columns)
		return nd.Maximum(nd.Add(nd.Dot(nd.Mul(x, 2), w), w.Slice("1")), 0)
	})
	want := plainProduct(rows, depth, columns, func(i, k int) float32 { return 2 * xs[i*depth+k] }, matrixOf(ws, columns),
		func(sum float32, _, j int) float32 { return max(sum+ws[columns+j], 0) })
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDotOfTwoBatchesIsOneKernelThatStoresInItsOrder(t *testing.T) {
	const batch, side = 3, 9
	xs := ramp(batch*side*side, 11)
	got := wantOneKernel(t, xs, []int{batch, side, side}, func(x *nd.Array) nd.Expr { return nd.Dot(x, x) })
	want := plainProduct(batch*side, side, batch*side, matrixOf(xs, side), func(k, j int) float32 { return xs[(j/side*side+k)*side+j%side] },
		func(sum float32, _, _ int) float32 { return sum })
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAWeightedGramMatrixStoresNoOperand(t *testing.T) {
	dev := ndtest.Open(t)
	const side = 7
	depth := scaled(dev, 20003, 1203)
	xs, ws := ramp(depth*side, 5), ramp(depth, 3)
	x, w := ndtest.From(t, dev, xs, depth, side), ndtest.From(t, dev, ws)
	var got []float32
	cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, nd.Sub(nd.MatMul(nd.Mul(x.T(), w), x), w.Slice(":?", side))) })
	want := plainProduct(side, depth, side, func(i, k int) float32 { return xs[k*side+i] * ws[k] }, matrixOf(xs, side),
		func(sum float32, _, j int) float32 { return sum - ws[j] })
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	// The second launch adds up the splits of the depth.
	if joinsAllSteps(dev) && (cost.Launches > 2 || cost.Allocated >= int64(len(xs))) {
		t.Errorf("%d launches and %d bytes", cost.Launches, cost.Allocated)
	}
}

func TestAProductUpdatesAnArrayUnlessItIsAnOperand(t *testing.T) {
	dev := ndtest.Open(t)
	const side = 37
	xs, ys := ramp(side*side, 7), ramp(side*side, 5)
	x, y := ndtest.From(t, dev, xs, side, side), ndtest.From(t, dev, ys, side, side)
	update := func(to *nd.Array, old []float32) nd.Stats {
		cost := spent(dev, func() { ndtest.Check(t, nd.Assign(t.Context(), to, nd.Sub(to, nd.MatMul(x, x)))) })
		want := plainProduct(side, side, side, matrixOf(xs, side), matrixOf(xs, side), func(sum float32, i, j int) float32 { return old[i*side+j] - sum })
		expect(t, dev, to, want...)
		return cost
	}
	if cost := update(y, ys); joinsAllSteps(dev) && (cost.Launches != 1 || cost.Allocated != 0) {
		t.Errorf("%d launches and %d bytes", cost.Launches, cost.Allocated)
	}
	if cost := update(x, xs); cost.Launches != 2 {
		t.Errorf("an operand was written in %d launches", cost.Launches)
	}
}

func TestSumsByMembershipStoreOnlyTheLabels(t *testing.T) {
	dev := ndtest.Open(t)
	const n, classes, columns = 1100, 16, 3
	xs := ramp(n*columns, 11)
	x := ndtest.From(t, dev, xs, n, columns)
	labels := nd.Mod(nd.Sum(nd.Square(x), nd.Axis(1), nd.KeepDims), classes)
	members := nd.Equal(labels, ndtest.From(t, dev, ramp(classes, classes))).AsType(nd.Float32)
	var got []float32
	cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, nd.MatMul(members.T(), x)) })
	want := make([]float32, classes*columns)
	for row := range slices.Chunk(xs, columns) {
		for j, x := range row {
			want[int(row[0]*row[0]+row[1]*row[1]+row[2]*row[2])%classes*columns+j] += x
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if joinsAllSteps(dev) && cost.Allocated >= 4*n*classes {
		t.Errorf("%d bytes, in %d launches", cost.Allocated, cost.Launches)
	}
}

func TestADeepGramMatrixIsMirroredFromItsUpperHalf(t *testing.T) {
	dev := ndtest.Device(t)
	depth, side := scaled(dev, 4100, 1030), scaled(dev, 100, 18)
	xs := ramp(depth*side, 13)
	x := ndtest.From(t, dev, xs, depth, side)
	expect(t, dev, nd.MatMul(x.T(), x), plainProduct(side, depth, side, func(i, k int) float32 { return xs[k*side+i] }, matrixOf(xs, side),
		func(sum float32, _, _ int) float32 { return sum })...)
}
