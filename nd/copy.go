package nd

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
)

// copyBytes is the size of each of the two buffers that [Copy] holds in Go's memory.
const copyBytes = 16 << 20

// Copy returns a new array on a device, with the elements of a value from any device. An
// expression is computed where its arrays are, so only its result travels; one that reads
// no array is computed at the destination. The data passes through at most 32 MiB of Go's
// memory, in pieces, so nothing may write to the source during the call.
func Copy(ctx context.Context, to *Device, v Value) (*Array, error) {
	e := exprOf(v)
	if err := e.Err(); err != nil {
		return nil, err
	}
	from := deviceOf(e)
	if from == nil || from == to {
		return Eval(ctx, to, e)
	}
	result, err := Empty(to, e.DType(), e.node().Shape...)
	if err != nil {
		return nil, err
	}
	source, offset := span(e.node())
	if source == nil {
		if source, err = Eval(ctx, from, e); err == nil {
			defer source.memory.Close()
		}
	}
	if err == nil {
		err = result.fill(orBackground(ctx), source, offset)
	}
	if err != nil {
		result.memory.Close()
		return nil, err
	}
	return result, nil
}

// deviceOf returns the device of an expression's first array, or nil if it reads none.
func deviceOf(e Expr) *Device {
	var walk plan.Walk
	walk.Visit([]plan.Output{{Value: e.node()}})
	for _, array := range walk.Arrays {
		if m, ok := array.(*memory); ok {
			return m.array.device
		}
	}
	return nil
}

// fill copies the bytes of an array on another device, from an offset. It reads one piece
// while it writes the one before.
func (a *Array) fill(ctx context.Context, source *Array, offset int) error {
	from, to, bytes := source.device, a.device, a.memory.Bytes()
	if err := from.enter(); err != nil {
		return err
	}
	defer from.leave()
	src, err := from.retain(&source.memory)
	if err != nil {
		return locate(err)
	}
	defer source.memory.Release()
	return to.transfer(a, func(dst *engine.Block) error {
		if bytes == 0 {
			return ctx.Err()
		}
		buffer := make([]byte, min(bytes, 2*copyBytes))
		var writing errgroup.Group
		for at := 0; at < bytes; at += copyBytes {
			piece := buffer[at%(2*copyBytes):][:min(copyBytes, bytes-at)]
			err := from.engine().Read(ctx, piece, src, offset+at)
			if err = cmp.Or(writing.Wait(), err); err != nil {
				return err
			}
			writing.Go(func() error { return to.engine().Write(ctx, dst, at, piece) })
		}
		return writing.Wait()
	})
}
