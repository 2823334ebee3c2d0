package host_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/nd"
)

// table is an expression of two axes, and its elements by a plain rule.
type table struct {
	e  nd.Expr
	at func(row, column int) float32
}

// drawTable builds an expression whose leaves change along one side, both or none, and lie in
// memory in many ways. Its values are small whole numbers, so that their sums are exact.
func drawTable(t *rapid.T, dev *nd.Device, rows, columns, depth int) table {
	sub := func(rows, columns int) table { return drawTable(t, dev, rows, columns, depth-1) }
	kind, seed := rapid.IntRange(0, min(13, 3+20*depth)).Draw(t, "kind"), rapid.IntRange(1, 40).Draw(t, "seed")
	stored := func(rows, columns int) table {
		xs := series(rows*columns, func(i int) float32 { return float32(noise(i+seed)%5 - 2) })
		a := from(t, dev, xs, rows, columns)
		t.Cleanup(func() { check(t, a.Close()) })
		return table{a.Expr(), func(i, j int) float32 { return xs[i%rows*columns+j%columns] }}
	}
	axis, sides := seed%2, [2]int{rows, columns}
	along := func(x table, e nd.Expr, source func(int) int) table {
		return table{e, func(i, j int) float32 {
			at := [2]int{i, j}
			if at[axis] = source(at[axis]); at[axis] < 0 {
				return 0
			}
			return x.at(at[0], at[1])
		}}
	}
	n := sides[axis]
	switch kind {
	case 0:
		return stored(rows, columns)
	case 1:
		x := stored(max(1, rows*(seed%2)), max(1, columns*(seed/2%2)))
		return table{x.e.BroadcastTo(rows, columns), x.at}
	case 2:
		step := 1 + seed%4*(seed%3)
		x := stored(rows+1, step*columns+1)
		return table{x.e.Slice("1:, 1::?", step), func(i, j int) float32 { return x.at(i+1, 1+step*j) }}
	case 3:
		x := stored(columns, rows)
		return table{x.e.T(), func(i, j int) float32 { return x.at(j, i) }}
	case 4:
		x := sub(rows, columns)
		return along(x, nd.Roll(x.e, seed, nd.Axis(axis)), func(i int) int { return (i + 40*n - seed) % n })
	case 5:
		x, widths := sub(rows, columns), make([][2]int, 2)
		widths[axis][0] = seed
		return along(x, nd.Pad(x.e, widths).Slice(":?, :?", rows, columns), func(i int) int { return i - seed })
	case 6:
		x, picks := sub(rows, columns), series(n, func(i int) int32 { return int32((i*(seed%3) + noise(i/seed)) % n) })
		return along(x, nd.Take(x.e, from(t, dev, picks), nd.Axis(axis)), func(i int) int { return int(picks[i]) })
	case 7:
		x, y, cut := sub(rows, columns), sub(rows, columns), n*seed/41
		slice := [2]string{"?:?", ":, ?:?"}[axis]
		return table{nd.Concat(axis, x.e.Slice(slice, 0, cut), y.e.Slice(slice, cut, n)), func(i, j int) float32 {
			if [2]int{i, j}[axis] < cut {
				return x.at(i, j)
			}
			return y.at(i, j)
		}}
	case 8:
		x, y := sub(rows, columns), sub(rows, columns)
		return table{nd.Where(nd.Greater(x.e, y.e), x.e, y.e), func(i, j int) float32 { return max(x.at(i, j), y.at(i, j)) }}
	case 9, 10:
		x, y := sub(rows, columns), drawTable(t, dev, rows, columns, 0)
		return table{nd.Mul(x.e, y.e), func(i, j int) float32 { return x.at(i, j) * y.at(i, j) }}
	case 11:
		x := sub(rows, columns)
		return table{nd.Cbrt(nd.Mul(x.e, nd.Square(x.e))), x.at}
	}
	x, y := sub(rows, columns), sub(rows, columns)
	return table{nd.Sub(x.e, y.e), func(i, j int) float32 { return x.at(i, j) - y.at(i, j) }}
}

func TestStencilsLeaveTheBordersAlone(t *testing.T) {
	dev := open(t)
	for _, shape := range [][2]int{{3, 50}, {400, 101}, {2000, 128}} {
		rows, columns := shape[0], shape[1]
		xs, want := series(rows*columns, func(i int) float64 { return float64(noise(i)) }), series(rows*columns, func(i int) float32 { return float32(-i) })
		x, y := from(t, dev, xs, rows, columns), from(t, dev, want, rows, columns)
		slope := nd.Add(nd.Sub(x.Slice("1:, 2:"), x.Slice(":-1, :-2")), 1)
		check(t, nd.Assign(t.Context(), y.Slice("1:, 1:-1"), slope.AsType(nd.Float32)))
		for i := columns; i < len(want); i++ {
			if column := i % columns; column > 0 && column < columns-1 {
				want[i] = float32(xs[i+1] - xs[i-columns-1] + 1)
			}
		}
		expect(t, dev, y, want)
	}
}

func TestFieldsOfShortRowsEqualPlainLoops(t *testing.T) {
	dev := open(t)
	for _, fields := range []int{2, 3, 4, 5, 9, 16} {
		for _, shape := range [][2]int{{1, 4099}, {7, 131}} {
			checkFields[float32](t, dev, shape[0], shape[1], fields)
			checkFields[float64](t, dev, shape[0], shape[1], fields)
		}
	}
}

// checkFields stacks each field's difference from the next, in all but the first of each row's records.
func checkFields[T float32 | float64](t *testing.T, dev *nd.Device, rows, n, fields int) {
	xs := series(rows*n*fields, func(i int) T { return T(noise(i) % 1000) })
	x := from(t, dev, xs, rows, n, fields)
	at := func(i, field int) T { return xs[(i/(n-1)*n+i%(n-1)+1)*fields+field%fields] }
	parts := series(fields, func(f int) nd.Value { return nd.Sub(x.Slice(":, 1:, ?", f), x.Slice(":, 1:, ?", (f+1)%fields)) })
	expect(t, dev, nd.Stack(2, parts...), series(rows*(n-1)*fields, func(i int) T { return at(i/fields, i) - at(i/fields, i+1) }))
	expect(t, dev, parts[fields-2], series(rows*(n-1), func(i int) T { return at(i, fields-2) - at(i, fields-1) }))
}

func TestBroadcastsRollsPadsAndJoinsEqualPlainLoops(t *testing.T) {
	dev := open(t)
	shapes := [][2]int{{1, 1500}, {1500, 1}, {700, 3}, {3, 700}, {45, 23}, {200, 48}, {130, 65}, {9, 1100}, {1300, 50}, {70, 2100}, {2, 33_000}}
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SampledFrom(shapes).Draw(t, "shape")
		rows, columns := shape[0], shape[1]
		x := drawTable(t, dev, rows, columns, 3)
		want := series(rows*columns, func(i int) float32 { return x.at(i/columns, i%columns) })
		expect(t, dev, x.e, want)
		for axis := range 2 {
			lines := rowsOf(want, shape[:], []int{axis})
			expect(t, dev, nd.Sum(x.e, nd.Axis(axis)), eachRow(lines, plainSum))
			expect(t, dev, nd.Max(x.e, nd.Axis(axis)), eachRow(lines, slices.Max[[]float32]))
			expect(t, dev, nd.ArgMax(x.e, nd.Axis(axis)), eachRow(lines, func(xs []float32) int64 { return int64(plainArgMax(xs)) }))
		}

		// The interior of a larger array is updated where it lies.
		old := series(rows*(columns+2), func(i int) float32 { return float32(i % 7) })
		whole := from(t, dev, old, rows, columns+2)
		interior := whole.Slice(":, 1:-1")
		check(t, nd.Assign(t.Context(), interior, nd.Sub(nd.Mul(interior, 2), x.e)))
		for i, y := range want {
			place := &old[i/columns*(columns+2)+i%columns+1]
			*place = 2**place - y
		}
		expect(t, dev, whole, old)
		check(t, whole.Close())
	})
}
