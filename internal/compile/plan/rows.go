package plan

import (
	"fmt"
	"strings"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// RowLimits say when one kernel can make several passes over each row. The zero value allows none.
type RowLimits struct {
	Passes int
	// ItemBytes is the room for one total of each of its folds.
	ItemBytes int
	// A row may have ShortColumns, or LongColumns if there are ManyRows.
	ShortColumns, LongColumns, ManyRows int
	// KeptBytes is the room for what one pass keeps of a row for the later ones, and WorkBytes for all
	// that all of them compute of it. A longer row is read again by each pass, from the cache.
	KeptBytes, WorkBytes int
	// Scans allows running totals.
	Scans bool
}

// Rows is the algorithm that takes each row of a table through several passes. The planner makes it
// of reductions, scans and maps, where [RowLimits] allow.
//
// The numbers in it are those of the body's instructions, among which each total is an [ir.Input]. The
// body's values go through its stores, as in a map, but some of them have one element for each row.
type Rows struct {
	Passes []RowPass
	// Kept says that a row fits the limits. Otherwise no pass keeps anything, and none is a scan.
	Kept bool
	// WorkBytes is the size of the terms, stored values and kept values of all passes, for one element.
	WorkBytes int
	// Held are the values with one element for each row that are needed after they are found, and
	// Before those that are found before the first pass.
	Held, Before []int
	// Stores are the positions, among the body's, of those that have one element for each row.
	Stores []int
}

// RowPass is one of the passes of [Rows]. A map has no folds.
type RowPass struct {
	graph.Pass
	// Terms are the inputs of the folds, and Totals has the result of each.
	Terms, Totals []int
	// Checks are computed at each element because they can fail.
	Checks []int
	// Stores are the positions, among the body's, of those that the pass makes at each element.
	Stores []int
	// Keeps are the values of each element that it hands to the next pass, as it does running totals.
	Keeps []int
	// After are the held values that are found once it has ended.
	After []int
}

// String implements [graph.Algorithm].
func (r Rows) String() string { return "passes along rows" }

// AppendKey implements [graph.Algorithm]. No graph has this algorithm, so no key needs its settings.
func (Rows) AppendKey(key []byte) []byte { return graph.AppendText(key, "rows") }

// Traits implements [graph.Algorithm].
func (r Rows) Traits() (t graph.Traits) {
	var names []string
	for _, pass := range r.Passes {
		for _, f := range pass.Folds {
			one := pass.algorithm(f).Traits()
			names, t.Cost, t.Funcs = append(names, one.Name), t.Cost+one.Cost, append(t.Funcs, one.Funcs...)
		}
	}
	t.Name = "along rows: " + strings.Join(names, ", ")
	return t
}

// algorithm is what would compute one of the pass's folds by itself.
func (p RowPass) algorithm(f graph.Fold) graph.Algorithm {
	if p.Running {
		return graph.Scan{Fold: f}
	}
	return graph.Reduce{Folds: []graph.Fold{f}}
}

// describe has a line for each pass over a body.
func (r Rows) describe(b *ir.Body) (text string) {
	for i, pass := range r.Passes {
		var parts []string
		terms := pass.Terms
		for j, f := range pass.Folds {
			parts = append(parts, fmt.Sprintf("v%d = %v(%s)", pass.Totals[j], pass.algorithm(f), names(terms[:f.Inputs()])))
			terms = terms[f.Inputs():]
		}
		if len(pass.Stores) > 0 {
			parts = append(parts, "store "+names(ir.Renumbered(pass.Stores, b.Values)))
		}
		if len(pass.Keeps) > 0 {
			parts = append(parts, "keep "+names(pass.Keeps))
		}
		text += fmt.Sprintf("  pass %d: %s\n", i+1, strings.Join(parts, "; "))
	}
	return text
}
