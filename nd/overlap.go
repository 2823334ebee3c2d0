package nd

import (
	"context"
	"reflect"
	"slices"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine/opencl"
)

// aliases reports whether another array shares a byte with a, which only [FromBuffer] can bring about.
func (a *Array) aliases(other *Array) bool {
	if a == other || !a.adopted && !other.adopted || a.device != other.device {
		return false
	}
	var regions [2]cl.Region
	for i, array := range [2]*Array{a, other} {
		block, open := array.memory.Retain()
		if !open {
			return false // the evaluation will refuse it
		}
		regions[i] = cl.Region{Buffer: opencl.BufferOf(block), Len: array.memory.Bytes(), Elem: reflect.TypeFor[byte]()}
		array.memory.Release()
	}
	return regions[0].Overlaps(regions[1])
}

// overlaps reports whether two arrays are the same, or share a byte.
func (a *Array) overlaps(other *Array) bool { return a == other || a.aliases(other) }

// writesAlias reports whether a destination shares memory with another of an evaluation's arrays.
// The planner takes different arrays to be apart.
func writesAlias(outputs []plan.Output, arrays []graph.Array) bool {
	return slices.ContainsFunc(outputs, func(output plan.Output) bool {
		return output.Dest != nil && slices.ContainsFunc(arrays, func(array graph.Array) bool {
			return arrayUnder(output.Dest).aliases(array.(*memory).array)
		})
	})
}

// assignThroughCopies computes every source into an array of its own, and then writes them in order.
func (d *Device) assignThroughCopies(ctx context.Context, outputs []plan.Output) error {
	sources, copies := make([]plan.Output, len(outputs)), make([]*Array, len(outputs))
	for i, output := range outputs {
		sources[i].Value = output.Value
	}
	err := d.run(ctx, sources, copies)
	for i := 0; i < len(outputs) && err == nil; i++ {
		err = d.run(ctx, []plan.Output{{Value: &copies[i].node, Dest: outputs[i].Dest}}, nil)
		// A driver queues all of an evaluation or none of it.
		ctx = context.WithoutCancel(ctx)
	}
	for _, a := range copies {
		_ = a.Close()
	}
	return err
}
