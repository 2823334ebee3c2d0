package graph

// MarkTile is the number of columns that share one count in a compaction.
const MarkTile = 8192

// Mark is the algorithm that records a condition, so that it is evaluated only once.
// The body has one row, not empty, and one value, a bool. For each [MarkTile] columns
// or part of that, the first result has as many bits, in uint32 words from the lowest
// bit up, and the second the int64 number of those that are set.
type Mark struct{}

// String implements [Algorithm].
func (Mark) String() string { return "mark" }

// AppendKey implements [Algorithm].
func (Mark) AppendKey(key []byte) []byte { return AppendText(key, "mark") }

// Traits implements [Algorithm].
func (Mark) Traits() Traits { return Traits{Cost: 1} }

// Marks are the elements at which a condition holds.
type Marks struct {
	// Bits is the first result of [Mark], and Ends the inclusive scan of the second. So
	// the last of Ends is the number of marked elements.
	Bits, Ends *Node
}

// MarksOf marks the true elements of a mask that is not empty, in row-major order.
func MarksOf(mask *Node) Marks {
	tiles := (mask.Count() + MarkTile - 1) / MarkTile
	_, results := Run(Job{
		Algorithm: Mark{},
		Axes:      AllAxes(len(mask.Shape)),
		Results:   []Result{{Type: Uint32, Shape: []int{tiles * MarkTile / 32}}, {Type: Int64, Shape: []int{tiles}}},
	}, []*Node{mask}, nil)
	if tiles == 1 {
		return Marks{results[0], results[1]}
	}
	return Marks{results[0], Scan{Fold: FoldOf(OpAdd, Int64, 0)}.Of(results[1], nil, 0)}
}

// Compact is the algorithm that moves the body's one value, at the marked columns of
// its one row, to the start of its result, in order. Its operands are [Marks].
type Compact struct {
	// Partition puts the values at the other columns after those.
	Partition bool
}

// String implements [Algorithm].
func (c Compact) String() string {
	if c.Partition {
		return "partition"
	}
	return "compact"
}

// AppendKey implements [Algorithm].
func (c Compact) AppendKey(key []byte) []byte { return AppendText(key, c.String()) }

// Traits implements [Algorithm].
func (Compact) Traits() Traits { return Traits{Cost: 1} }

// Of compacts x, which has the count of the mask, into a list with room for all that
// is moved.
func (c Compact) Of(x *Node, marks Marks, room int) *Node {
	job := Job{Algorithm: c, Axes: AllAxes(len(x.Shape)), Results: []Result{{Type: x.Type, Shape: []int{room}}}}
	_, results := Run(job, []*Node{x}, []*Node{marks.Bits, marks.Ends})
	return results[0]
}
