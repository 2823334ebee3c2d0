package nd

import (
	"context"
	"fmt"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// Run calls an index function once for each index from 0 to n-1, in any order and
// at the same time. A slice that it writes takes an [*Array] of exactly its type.
// One that it only reads takes any value, and has that value's elements from before
// the run. Other arguments are single values. Run returns once the work is
// queued, unless the function can fail. If one call fails, or the context ends on the
// host engine, others may already have written their results.
//
// If one array is given for two slices that it writes, the calls are made as by [Func.RunSerial].
func (f *Func) Run(ctx context.Context, n int, args ...Value) error {
	return f.run(ctx, n, args, false)
}

// RunSerial is [Func.Run] with the calls made one at a time, from index 0 up, so
// that they may share elements. On a GPU it is far slower.
func (f *Func) RunSerial(ctx context.Context, n int, args ...Value) error {
	return f.run(ctx, n, args, true)
}

func (f *Func) run(ctx context.Context, n int, args []Value, serial bool) error {
	chosen, in, bad := f.bind(indexFunction, args)
	if chosen == nil {
		return bad.err()
	}
	if err := graph.CheckShape([]int{n}, graph.Int64); err != nil {
		return locate(fmt.Errorf("function %s cannot run for %d indices: %w", f.name, n, err))
	}
	var written []*Array
	for i, p := range chosen.params {
		array, isArray := args[i].(*Array)
		switch {
		case p.written && !isArray:
			return locate(fmt.Errorf("function %s writes to %s, which must be an *Array", f.name, chosen.describe(i)))
		case p.written && slices.ContainsFunc(written, array.aliases):
			return locate(fmt.Errorf("function %s writes to %s, which shares memory with another array that it writes to; pass arrays that are apart", f.name, chosen.describe(i)))
		case p.written:
			serial = serial || slices.Contains(written, array)
			written = append(written, array)
		case !p.slice && in[i].Count() != 1:
			return locate(fmt.Errorf("function %s, %s: it takes a single value, not shape %s", f.name, chosen.describe(i), graph.FormatShape(in[i].Shape)))
		}
	}
	for i, p := range chosen.params {
		// A single value is loaded by every call, and may be computed from any array.
		if !p.written && slices.ContainsFunc(written, func(a *Array) bool { return mayRead(in[i], a) }) {
			in[i] = graph.Copy(in[i])
		}
	}
	if n == 0 {
		return nil
	}
	return written[0].device.run(ctx, []plan.Output{{Value: graph.RunIndexed(graph.Indexed{Func: chosen.fn, Serial: serial}, n, in...)}}, nil)
}

// mayRead reports whether evaluating n inside a kernel may load from the array.
func mayRead(n *graph.Node, array *Array) bool {
	if n.Stored() {
		under := arrayUnder(n)
		return under != nil && under.overlaps(array)
	}
	return n.Reads > 0
}
