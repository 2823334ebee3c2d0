package nd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// dense is a plain Go tensor, the reference for random expressions.
type dense struct {
	shape []int
	data  []int32
}

func sizeOf(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func tabulate(shape []int, element func(at []int) int32) dense {
	d := dense{shape, make([]int32, sizeOf(shape))}
	at := make([]int, len(shape))
	for i := range d.data {
		for axis, rest := len(shape)-1, i; axis >= 0; axis-- {
			at[axis], rest = rest%shape[axis], rest/shape[axis]
		}
		d.data[i] = element(slices.Clone(at))
	}
	return d
}

// at broadcasts.
func (d dense) at(at []int) int32 {
	i := 0
	for axis, n := range d.shape {
		i = i*n + at[len(at)-len(d.shape)+axis]%n
	}
	return d.data[i]
}

// term is one operation of a random expression.
type term struct {
	text  string
	want  dense
	in    []*term
	build func(in []nd.Expr) nd.Expr // nil for an array
}

// expr builds the term. Each operation's result goes through finish.
func (m *term) expr(built map[*term]nd.Expr, leaf func(dense) nd.Expr, finish func(nd.Expr) nd.Expr) nd.Expr {
	if e, ok := built[m]; ok {
		return e
	}
	if m.build == nil {
		built[m] = leaf(m.want)
		return built[m]
	}
	var in []nd.Expr
	for _, operand := range m.in {
		in = append(in, operand.expr(built, leaf, finish))
	}
	built[m] = finish(m.build(in))
	return built[m]
}

func randomLeaf(t *rapid.T, shape []int) *term {
	state := rapid.Uint32().Draw(t, "data")
	return &term{text: fmt.Sprint("array", shape), want: tabulate(shape, func([]int) int32 {
		state = state*1664525 + 1013904223
		return int32(state>>20) - 2048
	})}
}

func unary(x *term, text string, shape []int, source func(at []int) []int, build func(nd.Expr) nd.Expr) *term {
	return &term{
		text: x.text + "." + text, in: []*term{x},
		want:  tabulate(shape, func(at []int) int32 { return x.want.at(source(at)) }),
		build: func(in []nd.Expr) nd.Expr { return build(in[0]) },
	}
}

func along(axis int, f func(int) int) func([]int) []int {
	return func(at []int) []int { at[axis] = f(at[axis]); return at }
}

func randomView(t *rapid.T, x *term) *term {
	shape := slices.Clone(x.want.shape)
	axis := rapid.IntRange(0, len(shape)-1).Draw(t, "axis")
	n := shape[axis]
	switch rapid.IntRange(0, 7).Draw(t, "view") {
	case 0:
		start, step := rapid.IntRange(0, min(n-1, 2)).Draw(t, "start"), rapid.IntRange(1, 3).Draw(t, "step")
		shape[axis] = (n - start + step - 1) / step
		index := strings.Repeat(":,", axis) + "?::?"
		return unary(x, fmt.Sprint("slice", axis, start, step), shape, along(axis, func(i int) int { return start + i*step }),
			func(e nd.Expr) nd.Expr { return e.Slice(index, start, step) })
	case 1:
		return unary(x, fmt.Sprint("flip", axis), shape, along(axis, func(i int) int { return n - 1 - i }),
			func(e nd.Expr) nd.Expr { return e.Flip(axis) })
	case 2:
		slices.Reverse(shape)
		return unary(x, "T", shape, func(at []int) []int { slices.Reverse(at); return at }, nd.Expr.T)
	case 3:
		var to []int
		for rest := sizeOf(shape); len(to) == 0 || rest > 1; rest /= to[len(to)-1] {
			factor := rapid.IntRange(1, rest).Draw(t, "factor")
			for rest%factor != 0 || len(to) == 2 && factor != rest {
				factor++
			}
			to = append(to, factor)
		}
		return &term{text: fmt.Sprint(x.text, ".reshape", to), want: dense{to, x.want.data}, in: []*term{x},
			build: func(in []nd.Expr) nd.Expr { return in[0].Reshape(to...) }}
	case 4:
		shift := rapid.IntRange(0, n-1).Draw(t, "shift")
		return unary(x, fmt.Sprint("roll", axis, shift), shape, along(axis, func(i int) int { return (i + n - shift) % n }),
			func(e nd.Expr) nd.Expr { return nd.Roll(e, shift, nd.Axis(axis)) })
	case 5:
		shape[axis] *= 2
		return unary(x, fmt.Sprint("twice", axis), shape, along(axis, func(i int) int { return i % n }),
			func(e nd.Expr) nd.Expr { return nd.Concat(axis, e, e) })
	case 6:
		return unary(x, fmt.Sprint("take", axis), shape, along(axis, func(i int) int { return i * i % n }),
			func(e nd.Expr) nd.Expr {
				return nd.Take(e, nd.Sub(nd.Mod(nd.Square(nd.Arange(nd.Int64, 0, n, 1)), n), n), nd.Axis(axis))
			})
	}
	shape[axis] = 1
	return &term{text: fmt.Sprint(x.text, ".sum", axis), in: []*term{x},
		want: tabulate(shape, func(at []int) (sum int32) {
			for at[axis] = 0; at[axis] < n; at[axis]++ {
				sum += x.want.at(at)
			}
			return sum
		}),
		build: func(in []nd.Expr) nd.Expr { return nd.Sum(in[0], nd.Axis(axis), nd.KeepDims, nd.Int32) }}
}

func broadcastShape(a, b []int) ([]int, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, n := range b {
		at := len(a) - len(b) + i
		if n != 1 && a[at] != 1 && n != a[at] {
			return nil, false
		}
		shape[at] = max(n, a[at])
	}
	return shape, sizeOf(shape) <= 20000
}

func randomBinary(t *rapid.T, x *term, earlier []*term) *term {
	partners := slices.DeleteFunc(slices.Clone(earlier), func(y *term) bool {
		_, ok := broadcastShape(x.want.shape, y.want.shape)
		return !ok
	})
	partners = append(partners, randomLeaf(t, x.want.shape[rapid.IntRange(0, len(x.want.shape)-1).Draw(t, "from"):]))
	y := rapid.SampledFrom(partners).Draw(t, "partner")
	shape, ok := broadcastShape(x.want.shape, y.want.shape)
	if !ok {
		return x
	}
	k := rapid.Int32Range(-9, 9).Draw(t, "scalar")
	op := rapid.SampledFrom([]struct {
		name  string
		plain func(a, b int32) int32
		build func(a, b nd.Expr) nd.Expr
	}{
		{"+", func(a, b int32) int32 { return a + b }, nd.Add[nd.Expr, nd.Expr]},
		{"*", func(a, b int32) int32 { return a * b }, nd.Mul[nd.Expr, nd.Expr]},
		{"max", func(a, b int32) int32 { return max(a, b) }, nd.Maximum[nd.Expr, nd.Expr]},
		{"-k*", func(a, b int32) int32 { return a - k*b }, func(a, b nd.Expr) nd.Expr { return nd.Sub(a, nd.Mul(k, b)) }},
		{"narrow", func(a, b int32) int32 { return int32(int8(a)) + b }, func(a, b nd.Expr) nd.Expr { return nd.Add(a.AsType(nd.Int8), b) }},
		{"where", func(a, b int32) int32 { return map[bool]int32{true: a, false: k}[a < b] },
			func(a, b nd.Expr) nd.Expr { return nd.Where(nd.Less(a, b), a, k) }},
	}).Draw(t, "op")
	return &term{
		text: fmt.Sprintf("(%s %s %s)", x.text, op.name, y.text), in: []*term{x, y},
		want:  tabulate(shape, func(at []int) int32 { return op.plain(x.want.at(at), y.want.at(at)) }),
		build: func(in []nd.Expr) nd.Expr { return op.build(in[0], in[1]) },
	}
}

var randomTerms = rapid.Custom(func(t *rapid.T) *term {
	shape := rapid.SampledFrom([][]int{{1}, {7}, {1100}, {4, 4}, {3, 36}, {32, 32}, {70, 17}, {1, 64}, {2, 3, 4}, {6, 1, 20}, {8, 8, 8}}).Draw(t, "shape")
	terms := []*term{randomLeaf(t, shape)}
	for range 4 + rapid.IntRange(0, 8).Draw(t, "length") {
		last := terms[len(terms)-1]
		if rapid.Bool().Draw(t, "isView") && len(last.want.data) <= 5000 {
			terms = append(terms, randomView(t, last))
		} else {
			terms = append(terms, randomBinary(t, last, terms))
		}
	}
	return terms[len(terms)-1]
})

// examples is how many seeded cases a property gets: a driver builds kernels for each.
func examples(dev *nd.Device, onHost, onDriver int) int {
	switch {
	case ndtest.IsHost(dev):
		return onHost
	case ndtest.IsFull():
		return 20 * onDriver
	}
	return onDriver
}

func TestFusedExpressionsEqualStepwiseOnesAndPlainGo(t *testing.T) {
	dev := ndtest.Device(t)
	host, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	for seed := range examples(dev, 1500, 12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := randomTerms.Example(seed)
			on := func(dev *nd.Device) func(dense) nd.Expr {
				return func(d dense) nd.Expr { return ndtest.From(t, dev, d.data, d.shape...).Expr() }
			}
			fused := m.expr(map[*term]nd.Expr{}, on(dev), nd.Expr.Expr)
			stepwise := m.expr(map[*term]nd.Expr{}, on(host), func(e nd.Expr) nd.Expr { return ndtest.Eval(t, host, e).Expr() })
			got := ndtest.Get[int32](t, dev, fused)
			if !slices.Equal(got, ndtest.Get[int32](t, host, stepwise)) {
				t.Errorf("fused differs from operation by operation: %s", m.text)
			}
			if !slices.Equal(got, m.want.data) || !slices.Equal(fused.Shape(), m.want.shape) {
				t.Errorf("fused differs from plain Go: %s", m.text)
			}
		})
	}
}

func TestAssignmentsBetweenViewsOfOneArrayReadBeforeWriting(t *testing.T) {
	dev := ndtest.Device(t)
	const side = 24
	type window struct{ top, left, rowStep, columnStep, turned int }
	type assignment struct{ to, from, also window }
	for seed := range examples(dev, 1500, 6) {
		var rows, columns int
		assignments := rapid.Custom(func(t *rapid.T) []assignment {
			rows, columns = rapid.IntRange(1, 8).Draw(t, "rows"), rapid.IntRange(1, 8).Draw(t, "columns")
			windows := rapid.Custom(func(t *rapid.T) window {
				small := rapid.IntRange(0, 2)
				return window{small.Draw(t, "top"), small.Draw(t, "left"), 1 + small.Draw(t, "rowStep"), 1 + small.Draw(t, "columnStep"), small.Draw(t, "turned")}
			})
			return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) assignment {
				return assignment{windows.Draw(t, "to"), windows.Draw(t, "from"), windows.Draw(t, "also")}
			}), 1, 3).Draw(t, "assignments")
		}).Example(seed)

		before := tabulate([]int{side * side}, func(at []int) int32 { return int32(at[0]) }).data
		want, a := slices.Clone(before), ndtest.From(t, dev, before, side, side)
		place := func(w window, i int) int {
			r, c := w.top+i/columns*w.rowStep, w.left+i%columns*w.columnStep
			if w.turned == 2 {
				r, c = c, r
			}
			return r*side + c
		}
		view := func(w window) nd.Expr {
			e := a.Expr()
			if w.turned == 2 {
				e = e.T()
			}
			return e.Slice("?::?, ?::?", w.top, w.rowStep, w.left, w.columnStep).Slice(":?, :?", rows, columns)
		}
		var sets []nd.Assignment
		for _, s := range assignments {
			sets = append(sets, nd.Set(view(s.to), nd.Add(nd.Mul(1000, view(s.from)), view(s.also))))
			for i := range rows * columns {
				want[place(s.to, i)] = 1000*before[place(s.from, i)] + before[place(s.also, i)]
			}
		}
		if err := nd.AssignAll(t.Context(), sets...); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(ndtest.Get[int32](t, dev, a), want) {
			t.Fatalf("seed %d: %d × %d windows %+v", seed, rows, columns, assignments)
		}
	}
}
