package skeleton

import (
	"cmp"
	_ "embed"
	"math/rand/v2"
	"testing"

	"github.com/clove/clove/internal/compile/graph"
)

//go:embed testdata/matmul.cl
var matMulSource string

// productCase is two products of matrices that start at an element's offset.
type productCase struct {
	rows, depth, columns      int
	leftFlipped, rightFlipped bool
	offset                    int
	// chain, unless it is 0, replaces the product's own.
	chain int
}

func (r *sortRig) checkProduct(c productCase) {
	r.t.Helper()
	checkProductOf(r, c, graph.Float32, func(re, _ int) float32 { return float32(re) })
}

func checkProductOf[T float32 | int64 | complex64 | complex128](r *sortRig, c productCase, typ graph.Type, element func(re, im int) T) {
	r.t.Helper()
	defer r.release()
	const batches = 2
	size := typ.Size()
	left, right := Factor{LineStep: size * c.depth, DepthStep: size, Aligned: c.offset == 0}, Factor{LineStep: size, DepthStep: size * c.columns, Aligned: c.offset == 0}
	if c.leftFlipped {
		left.LineStep, left.DepthStep = size, size*c.rows
	}
	if c.rightFlipped {
		right.LineStep, right.DepthStep = size*c.depth, size
	}
	// Small whole numbers multiply exactly in any order. Each buffer ends with its last matrix,
	// so that a simulator sees a read past the edge.
	apart, random := divideUp(max(c.rows, c.columns)*c.depth, 4)*4, rand.New(rand.NewPCG(1, 2))
	a, b := make([]T, c.offset+apart+c.rows*c.depth), make([]T, c.offset+apart+c.columns*c.depth)
	for _, matrix := range [][]T{a, b} {
		for i := range matrix {
			matrix[i] = element(random.IntN(17)-8, random.IntN(17)-8)
		}
	}
	m, err := NewMatMul(r, MatMulSpec{
		Hooks: Hooks{Source: matMulSource}, Type: typ,
		Batches: batches, Rows: c.rows, Columns: c.columns, Depth: c.depth, Left: left, Right: right,
	})
	r.check(err)
	m.chain = cmp.Or(c.chain, m.chain)
	out := upload(r, make([]T, batches*c.rows*c.columns))
	r.bind(upload(r, a).Bytes(), upload(r, b).Bytes(), out.Bytes(), size*c.offset, size*apart)
	r.check(m.Run(r))
	for i, got := range download(r, out) {
		start, row, column := c.offset+i/c.columns/c.rows*apart, i/c.columns%c.rows, i%c.columns
		var want T
		for k := range c.depth {
			want += a[start+(row*left.LineStep+k*left.DepthStep)/size] * b[start+(column*right.LineStep+k*right.DepthStep)/size]
		}
		if got != want {
			r.t.Fatalf("%+v: element %d is %v, want %v", c, i, got, want)
		}
	}
}

func TestMatMulIsRightAroundEveryTileEdge(t *testing.T) {
	rig := newSortRig(t, deviceTarget(t), 256)
	if rig.slow {
		rig.checkProduct(productCase{rows: 36, depth: 12, columns: 20})
	} else {
		rig.checkProduct(productCase{rows: 132, depth: 20, columns: 68})
	}
	if rig.slow || rig.full {
		rig.checkProduct(productCase{rows: 65, depth: 3, columns: 7})
	}
	if !rig.full {
		return
	}
	rig.checkProduct(productCase{rows: 260, depth: 36, columns: 8})
	for i, side := range []int{1, 15, 16, 17, 64, 95, 96, 97, 127, 128, 129, 256, 257} {
		for j, depth := range []int{1, 8, 17, 128, 129} {
			if rig.slow && (side > 129 || j != i%3) {
				continue
			}
			rig.checkProduct(productCase{side, depth, side, (i+j)%2 == 1, (i+j)%4 >= 2, bit(j == 3 && i%2 == 1), 0})
		}
	}
}

func TestMatMulSharesALongDepthAmongGroups(t *testing.T) {
	rig := newSortRig(t, deviceTarget(t), 256)
	rig.target.Units, rig.target.GroupSize = 8, 4
	depth := 5*tune(rig.target, matMulTunings).splitDepth + 3
	for chain := range 2 {
		rig.checkProduct(productCase{rows: 3, depth: depth, columns: 5, leftFlipped: true, rightFlipped: true, offset: 1, chain: 2 * chain})
	}
}

func TestMatMulFitsASmallDevice(t *testing.T) {
	rig := newSortRig(t, deviceTarget(t), 16)
	if rig.target.Tier == CPU {
		t.Skip("the CPU tier has no local memory or groups to fit")
	}
	rig.target.LocalBytes = 4 << 10
	rig.checkProduct(productCase{rows: 33, depth: 9, columns: 17})
}
