package stream

import (
	"context"
	"math"
	"slices"

	"github.com/clove/clove/internal/compile/chunked"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// total makes a task's array of its chunks' partial results. It combines those of a tile as a
// binary counter carries, so that rounding errors grow with the logarithm of their number.
type total struct {
	dev  *nd.Device
	task *chunked.Task
	// pieces is the number of partial results of each tile.
	pieces int
	tiles  map[string]*tree
	array  *nd.Array
}

// tree holds combined partial results, the earliest and largest first.
type tree struct {
	count    int
	partials [][]*nd.Array
}

func newTotal(dev *nd.Device, task *chunked.Task, pieces int) *total {
	return &total{dev: dev, task: task, pieces: pieces, tiles: map[string]*tree{}}
}

// add takes over the partial result of a box.
func (t *total) add(ctx context.Context, box chunked.Box, partial []*nd.Array) error {
	tile := t.task.Tile(box)
	key := tile.Key()
	if t.tiles[key] == nil {
		t.tiles[key] = &tree{}
	}
	tr := t.tiles[key]
	tr.partials = append(tr.partials, partial)
	tr.count++
	for carry := tr.count; len(tr.partials) > 1 && (carry%2 == 0 || tr.count == t.pieces); carry /= 2 {
		n := len(tr.partials) - 2
		a, b := tr.partials[n], tr.partials[n+1]
		both, err := nd.EvalAll(ctx, t.dev, combined(t.task.Fold, a, b)...)
		if err != nil {
			return err
		}
		closeAll(slices.Concat(a, b))
		tr.partials = append(tr.partials[:n], both)
	}
	if tr.count < t.pieces {
		return nil
	}
	delete(t.tiles, key)
	last := tr.partials[0]
	closeAll(last[:len(last)-1])
	return t.place(ctx, tile, last[len(last)-1])
}

func combined(fold graph.Fold, a, b []*nd.Array) []nd.Value {
	// Neither can fail, since the operands have one shape.
	if fold.Func != nil {
		results, _ := graph.Call(fold.Func, nodeOf(a[0]), nodeOf(b[0]))
		return []nd.Value{exprOf(results[0])}
	}
	n, _ := graph.Apply(fold.Op, fold.Type, nodeOf(a[0]), nodeOf(b[0]))
	value := exprOf(n)
	if !fold.Arg {
		return []nd.Value{value}
	}
	position := func(p []*nd.Array) nd.Expr {
		return nd.Where(nd.LogicalOr(nd.Equal(p[0], value), nd.NotEqual(p[0], p[0])), p[1], int64(math.MaxInt64))
	}
	return []nd.Value{value, nd.Minimum(position(a), position(b))}
}

// place takes over a finished tile.
func (t *total) place(ctx context.Context, tile chunked.Box, value *nd.Array) (err error) {
	result := exprOf(t.task.Node)
	if value.Size() == result.Size() && value.DType() == result.DType() {
		t.array = value
		return nil
	}
	defer value.Close()
	if t.array == nil {
		if t.array, err = nd.Empty(t.dev, result.DType(), result.Shape()...); err != nil {
			return err
		}
	}
	return nd.Assign(ctx, exprOf(tile.Of(nodeOf(t.array))), value)
}

// finish hands over the array.
func (t *total) finish() (*nd.Array, error) {
	array, result := t.array, exprOf(t.task.Node)
	if t.array = nil; array == nil { // there were no chunks
		return nd.Empty(t.dev, result.DType(), result.Shape()...)
	}
	return array, nil
}

func (t *total) close() {
	_ = t.array.Close()
	for _, tr := range t.tiles {
		closeAll(slices.Concat(tr.partials...))
	}
}
