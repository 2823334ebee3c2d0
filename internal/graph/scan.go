package graph

// Scan is the algorithm that gives the running totals of each row, under a fold that
// need not commute. The body's values are the item and, if the scan is segmented, a
// bool that is true where a segment starts. Its one result is aligned, and not empty.
type Scan struct {
	Fold Fold
	// Exclusive leaves each item out of its own total, so that rows and segments begin
	// with the identity.
	Exclusive bool
	Segmented bool
}

// String implements [Algorithm].
func (s Scan) String() string {
	text := "scan " + s.Fold.String()
	if s.Exclusive {
		text += ", exclusive"
	}
	if s.Segmented {
		text += ", segmented"
	}
	return text
}

// AppendKey implements [Algorithm].
func (s Scan) AppendKey(key []byte) []byte {
	return s.Fold.AppendKey(AppendInts(AppendText(key, "scan"), Bit(s.Exclusive), Bit(s.Segmented)))
}

// Exact reports whether every grouping of the items gives the same bits.
func (s Scan) Exact() bool {
	f := s.Fold
	return f.Func == nil && !f.Type.IsComplex() && (!f.Type.IsFloat() || f.Op == OpMinimum || f.Op == OpMaximum)
}

// Scanned returns the running totals of x along an axis. The starts of segments have
// x's shape, or are nil.
func Scanned(fold Fold, exclusive bool, x, starts *Node, axis int) *Node {
	job := Job{
		Algorithm: Scan{Fold: fold, Exclusive: exclusive, Segmented: starts != nil},
		Axes:      1 << axis,
		Results:   []Result{{Type: fold.Type, Shape: x.Shape, Aligned: true}},
	}
	if fold.Func != nil {
		job.Faults = fold.Func.Faults
	}
	fused := []*Node{x}
	if starts != nil {
		fused = append(fused, starts)
	}
	_, results := Run(job, fused, nil)
	return results[0]
}
