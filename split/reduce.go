package split

import (
	"context"
	"fmt"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// Real is a type of element that has an order.
type Real interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Number is a type of element that can be added.
type Number interface{ Real | complex64 | complex128 }

// Reduce gets the value that f gives for each part, as [nd.Get] does, and combines them
// element by element, in the order of the parts: combine(combine(v0, v1), v2). The values
// have one shape, so f has usually reduced the first axis.
func Reduce[T any](ctx context.Context, l *Layout, f func(Part) nd.Value, combine func(a, b T) T) ([]T, error) {
	if f == nil || combine == nil {
		return nil, errNoFunc
	}
	parts := l.Parts()
	results, shapes := make([][]T, len(parts)), make([][]int, len(parts))
	err := l.Each(ctx, func(ctx context.Context, p Part) (err error) {
		v := f(p)
		if results[p.Index], err = nd.Get[T](ctx, p.Device, v); err == nil {
			shapes[p.Index] = v.Shape()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	total := results[0]
	for _, p := range parts[1:] {
		if !slices.Equal(shapes[p.Index], shapes[0]) {
			return nil, p.blame(fmt.Errorf("shape %s cannot be combined with the first part's %s",
				graph.FormatShape(shapes[p.Index]), graph.FormatShape(shapes[0])))
		}
		for i, x := range results[p.Index] {
			total[i] = combine(total[i], x)
		}
	}
	return total, nil
}

// Sum is [Reduce] that adds.
func Sum[T Number](ctx context.Context, l *Layout, f func(Part) nd.Value) ([]T, error) {
	return Reduce(ctx, l, f, func(a, b T) T { return a + b })
}

// Min is [Reduce] that keeps the least, or a NaN.
func Min[T Real](ctx context.Context, l *Layout, f func(Part) nd.Value) ([]T, error) {
	return Reduce(ctx, l, f, func(a, b T) T { return min(a, b) })
}

// Max is [Reduce] that keeps the greatest, or a NaN.
func Max[T Real](ctx context.Context, l *Layout, f func(Part) nd.Value) ([]T, error) {
	return Reduce(ctx, l, f, func(a, b T) T { return max(a, b) })
}
