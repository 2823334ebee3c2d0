package graph

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

type standIn struct{ bytes int }

func (s *standIn) Bytes() int { return s.bytes }

func array(t Type, shape ...int) *Node {
	return new(ArrayOf(&standIn{t.Size() * Count(shape)}, t, shape))
}

// offsets lists where each element starts, in row-major order.
func offsets(l Layout, shape []int) []int {
	all := []int{l.Offset}
	for axis, n := range shape {
		var next []int
		for _, offset := range all {
			for i := range n {
				next = append(next, offset+i*l.Strides[axis])
			}
		}
		all = next
	}
	return all
}

// windows are slices, flips and transposes of a 6 × 8 × 4 array of int16.
var windows = rapid.Custom(func(t *rapid.T) *Node {
	n := array(Int16, 6, 8, 4)
	for axis, length := range n.Shape {
		start, step := rapid.IntRange(0, length-1).Draw(t, "start"), rapid.SampledFrom([]int{1, 1, 2, 3, -1, -2}).Draw(t, "step")
		most := (length-1-start)/max(step, 1) + 1
		if step < 0 {
			most = start/-step + 1
		}
		n = Range(n, axis, start, step, rapid.IntRange(1, most).Draw(t, "count"))
	}
	return Permute(n, rapid.Permutation([]int{0, 1, 2}).Draw(t, "order"))
})

func regionOf(n *Node, id int) Region {
	return Region{Size: n.Type.Size(), Shape: n.Shape, Layout: n.Layout, ID: id}
}

func TestRegionsOfDifferentGroupsShareNoElement(t *testing.T) {
	for seed := range 3000 {
		var regions []Region
		for i, n := range rapid.SliceOfN(windows, 2, 5).Example(seed) {
			regions = append(regions, regionOf(n, i))
		}
		GroupOverlapping(regions)
		groups := map[int]int{}
		for _, r := range regions {
			for _, offset := range offsets(r.Layout, r.Shape) {
				if group, ok := groups[offset]; ok && group != r.Group || r.Group > r.ID {
					t.Fatalf("seed %d: byte %d is in groups %d and %d of %+v", seed, offset, group, r.Group, regions)
				}
				groups[offset] = r.Group
			}
		}
	}
}

func TestRegionsThatInterleaveAreKnownToBeApart(t *testing.T) {
	x := array(Float32, 8, 8)
	tile := func(row, column int) *Node { return Range(Range(x, 0, row, 1, 4), 1, column, 1, 4) }
	for name, pair := range map[string][2]*Node{
		"rows":         {Range(x, 0, 0, 1, 2), Range(x, 0, 2, 1, 2)},
		"columns":      {Range(x, 1, 7, 1, 1), Range(x, 1, 2, 1, 1)},
		"tiles":        {tile(0, 0), tile(2, 4)},
		"even and odd": {Range(x, 1, 0, 2, 4), Range(x, 1, 1, 2, 4)},
	} {
		if regionOf(pair[0], 0).Overlaps(regionOf(pair[1], 0)) {
			t.Errorf("%s are taken to overlap", name)
		}
	}
}

func TestAReshapedLayoutVisitsTheSameElements(t *testing.T) {
	possible := 0
	for seed := range 2000 {
		n := windows.Example(seed)
		a, b, c := n.Shape[0], n.Shape[1], n.Shape[2]
		for _, shape := range [][]int{{a * b * c}, {a * b, c}, {a, 1, b * c}, {c, b, a}} {
			if layout, ok := n.Layout.Reshape(n.Shape, shape); ok {
				possible++
				if !slices.Equal(offsets(layout, shape), offsets(n.Layout, n.Shape)) {
					t.Fatalf("%v %v as %v is %v", n.Shape, n.Layout, shape, layout)
				}
			}
		}
		all := offsets(n.Layout, n.Shape)
		if start, end := n.Layout.Extent(n.Shape, 2); start != slices.Min(all) || end != slices.Max(all)+2 {
			t.Fatalf("the extent of %v %v is %d to %d", n.Shape, n.Layout, start, end)
		}
	}
	if possible < 2000 {
		t.Errorf("only %d reshapes needed no copy", possible)
	}
}

// The expected types are NumPy's promote_types.
func TestPromotionFollowsNumPy(t *testing.T) {
	for _, c := range [][3]Type{
		{Bool, Int8, Int8}, {Int8, Uint8, Int16}, {Int64, Uint64, Float64}, {Uint32, Int8, Int64}, {Uint8, Float16, Float16},
		{Int16, Float16, Float32}, {Int32, Float32, Float64}, {Float64, Complex64, Complex128}, {Int16, Complex64, Complex64},
	} {
		if Promote(c[0], c[1]) != c[2] || Promote(c[1], c[0]) != c[2] {
			t.Errorf("%v and %v give %v, want %v", c[0], c[1], Promote(c[0], c[1]), c[2])
		}
	}
}

func TestAProductChoosesTilesOnlyForMatrices(t *testing.T) {
	for want, shapes := range map[string][2][]int{
		"matmul [50 50]":      {{50, 9}, {9, 50}},
		"matmul [350 2]":      {{7, 50, 9}, {9, 2}},
		"reduce add [50]":     {{50, 9}, {9, 1}},
		"reduce add [99 3 3]": {{99, 3, 3}, {99, 3, 3}},
	} {
		run := MatrixProduct(array(Float32, shapes[0]...), array(Float32, shapes[1]...)).In[0]
		owner, _ := Product{}.Choose(run, Machine{})[0].Memory()
		if got := fmt.Sprint(owner.In[0].Job.Algorithm, " ", owner.Shape); got != want {
			t.Errorf("%v: got %s, want %s", shapes, got, want)
		}
	}
}

func TestAlgorithmsSayWhichAxesAreIndependent(t *testing.T) {
	x := array(Float32, 2, 3, 4)
	for want, result := range map[string]*Node{
		"[[0 -1 1]]":             Reduction(FoldOf(OpAdd, Float32, 0), x, 1<<1),
		"[[-1 1 2]]":             Scan{Fold: FoldOf(OpAdd, Float32, 0)}.Of(x, nil, 0),
		"[[0 1 -1]]":             Sorted(Sort{}, x)[0],
		"[[0 1 2] [-1]]":         Searched(Search{}, array(Float32, 9), x),
		"[[1 2 -1] [0 -1 -1 3]]": MatrixProduct(x, array(Float32, 6, 1, 4, 5)),
	} {
		run := result.In[0]
		if got := fmt.Sprint(run.Job.Algorithm.(Divisible).Follows(run)); got != want {
			t.Errorf("%v: got %s, want %s", run.Job.Algorithm, got, want)
		}
	}
}
