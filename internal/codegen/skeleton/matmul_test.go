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

// productCase is two products of float32 matrices that start at an element's offset.
type productCase struct {
	rows, depth, columns      int
	leftFlipped, rightFlipped bool
	offset                    int
	// chain, unless it is 0, replaces the product's own.
	chain int
}

func (r *sortRig) checkProduct(c productCase) {
	r.t.Helper()
	defer r.release()
	const batches = 2
	left, right := Factor{4 * c.depth, 4, c.offset == 0}, Factor{4, 4 * c.columns, c.offset == 0}
	if c.leftFlipped {
		left.LineStep, left.DepthStep = 4, 4*c.rows
	}
	if c.rightFlipped {
		right.LineStep, right.DepthStep = 4*c.depth, 4
	}
	// Small whole numbers multiply exactly in any order. Each buffer ends with its last matrix,
	// so that a simulator sees a read past the edge.
	apart, random := divideUp(max(c.rows, c.columns)*c.depth, 4)*4, rand.New(rand.NewPCG(1, 2))
	a, b := make([]float32, c.offset+apart+c.rows*c.depth), make([]float32, c.offset+apart+c.columns*c.depth)
	for _, matrix := range [][]float32{a, b} {
		for i := range matrix {
			matrix[i] = float32(random.IntN(17) - 8)
		}
	}
	m, err := NewMatMul(r, MatMulSpec{
		Hooks: Hooks{Source: matMulSource}, Type: graph.Float32,
		Batches: batches, Rows: c.rows, Columns: c.columns, Depth: c.depth, Left: left, Right: right,
	})
	r.check(err)
	m.chain = cmp.Or(c.chain, m.chain)
	out := upload(r, make([]float32, batches*c.rows*c.columns))
	r.bind(upload(r, a).Bytes(), upload(r, b).Bytes(), out.Bytes(), 4*c.offset, 4*apart)
	r.check(m.Run(r))
	for i, got := range download(r, out) {
		start, row, column := c.offset+i/c.columns/c.rows*apart, i/c.columns%c.rows, i%c.columns
		var want float32
		for k := range c.depth {
			want += a[start+(row*left.LineStep+k*left.DepthStep)/4] * b[start+(column*right.LineStep+k*right.DepthStep)/4]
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
