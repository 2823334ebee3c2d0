package host

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
)

// items are contiguous values and, for a fold that asks where, their int64 positions.
type items struct{ values, positions unsafe.Pointer }

// folder carries out a [graph.Fold].
type folder struct {
	size     int
	arg      bool
	identity string
	foldLoops
	// Without a loop of its own for pairs, a fold has one of these.
	loop     loops.Loop
	function *graph.Func
}

func folderOf(fold graph.Fold) (*folder, error) {
	f := &folder{size: fold.Type.Size(), arg: fold.Arg, identity: fold.Identity, function: fold.Func}
	if fold.Func != nil {
		return f, checkLoop(fold.Func)
	}
	if f.foldLoops = foldLoopsOf(fold).withVectors(fold); f.pairs != nil {
		return f, nil
	}
	if f.loop = loops.Apply(fold.Op, []graph.Type{fold.Type, fold.Type}); f.loop == nil || f.arg {
		return nil, fmt.Errorf("the host engine has no loop for %v of %v", fold, fold.Type)
	}
	return f, nil
}

// bytes is the memory for n items, and itemsAt lays them out in it.
func (f *folder) bytes(n int) int { return 8 * (n*graph.Bit(f.arg) + ceilDiv(n*f.size, 8)) }

func (f *folder) itemsAt(p unsafe.Pointer, n int) items {
	if f.arg {
		return items{values: unsafe.Add(p, 8*n), positions: p}
	}
	return items{values: p}
}

// from returns the items from number i on.
func (f *folder) from(x items, i int) items {
	x.values = unsafe.Add(x.values, i*f.size)
	if f.arg {
		x.positions = unsafe.Add(x.positions, 8*i)
	}
	return x
}

func (f *folder) copy(dst, src items, n int) {
	copyBytes(dst.values, src.values, n*f.size)
	if f.arg {
		copyBytes(dst.positions, src.positions, 8*n)
	}
}

// reset sets n items to the identity.
func (f *folder) reset(x items, n int) {
	copy(bytesAt(x.values, f.size), f.identity)
	move(grid{x.values, 0, f.size}, grid{start: x.values}, 1, n, f.size)
	if f.arg {
		*(*int64)(x.positions) = math.MaxInt64
		repeat(x.positions, n, 8)
	}
}

// combine folds n pairs of items. The result may be a itself.
func (f *folder) combine(w *worker, n int, out, a, b items) error {
	if f.pairs != nil {
		f.pairs(n, out, a, b)
		return nil
	}
	for done := 0; done < n; done += maxBlock {
		count, to := min(maxBlock, n-done), f.from(out, done).values
		x, y, result := f.from(a, done).values, f.from(b, done).values, to
		if to == x {
			result = grow(&w.blocks, count*f.size)
		}
		if f.loop != nil {
			f.loop(count, result, x, y, nil)
		} else {
			w.args = append(w.args[:0], x, y, result)
			if err := w.call(f.function, count, w.args[:2:2], w.args[2:]); err != nil {
				return err
			}
		}
		if result != to {
			copyBytes(to, result, count*f.size)
		}
	}
	return nil
}

// halve folds lists of n items each into one list, as a tree. It works in spare,
// which may be in itself.
func (f *folder) halve(w *worker, spare, in items, lists, n int) (items, error) {
	for lists > 1 {
		pairs := lists / 2
		lists -= pairs
		if err := f.combine(w, pairs*n, spare, in, f.from(in, lists*n)); err != nil {
			return items{}, err
		}
		if lists > pairs && in != spare {
			f.copy(f.from(spare, pairs*n), f.from(in, pairs*n), n)
		}
		in = spare
	}
	return in, nil
}

// collapse folds each row of a tile. It works in spare, which holds a tile.
func (f *folder) collapse(w *worker, spare, in items, t tile) (items, error) {
	switch {
	case t.down && t.rows > 1:
	case f.rows != nil:
		f.rows(spare, in, t.rows, t.columns)
		return spare, nil
	case t.columns == 1:
	case t.rows > 1:
		// Column after column, one loop serves all the rows.
		move(grid{spare.values, f.size, t.rows * f.size}, grid{in.values, t.columns * f.size, f.size}, t.rows, t.columns, f.size)
		if f.arg {
			move(grid{spare.positions, 8, t.rows * 8}, grid{in.positions, t.columns * 8, 8}, t.rows, t.columns, 8)
		}
		in = spare
	}
	return f.halve(w, spare, in, t.columns, t.rows)
}
