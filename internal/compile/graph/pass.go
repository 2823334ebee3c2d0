package graph

import "slices"

// Pass is one trip along each row, which other such trips can follow within a kernel.
type Pass struct {
	// Folds take their inputs from the body's values in turn.
	Folds []Fold
	// Running asks for the total up to and including each element, in place of one for the row.
	Running bool
	// Finish is that of a [Scan].
	Finish *Func
}

// Passer is an algorithm that may be no more than a [Pass], whose totals are cast to its results.
type Passer interface {
	// AsPass returns a pass with no folds if it is more.
	AsPass() Pass
}

// AsPass implements [Passer].
func (r Reduce) AsPass() Pass {
	if slices.ContainsFunc(r.Folds, Fold.canFail) {
		return Pass{}
	}
	return Pass{Folds: r.Folds}
}

// AsPass implements [Passer].
func (s Scan) AsPass() Pass {
	if s.Exclusive || s.Segmented || s.Fold.canFail() {
		return Pass{}
	}
	return Pass{Folds: []Fold{s.Fold}, Running: true, Finish: s.Finish}
}

func (f Fold) canFail() bool { return f.Func != nil && len(f.Func.Faults) > 0 }

// Monotone reports whether one of the running totals must be, as [Scan.Monotone] says.
func (p Pass) Monotone() bool {
	return p.Running && slices.ContainsFunc(p.Folds, func(f Fold) bool { return Scan{Fold: f}.Monotone() })
}
