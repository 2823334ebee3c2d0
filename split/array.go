package split

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/nd"
)

// Array is an array whose rows lie on the devices of a [Layout]. Close frees it. A new
// array's halos are up to date.
type Array struct{ pieces }

// pieces is one array for each part of a layout.
type pieces struct {
	layout *Layout
	arrays []*nd.Array
}

// newPieces calls create for all parts at once. After an error it keeps nothing.
func newPieces(ctx context.Context, l *Layout, create func(context.Context, Part) (*nd.Array, error)) (pieces, error) {
	s := pieces{l, make([]*nd.Array, len(l.Parts()))}
	err := l.Each(ctx, func(ctx context.Context, p Part) (err error) {
		s.arrays[p.Index], err = create(ctx, p)
		return err
	})
	if err != nil {
		s.close()
	}
	return s, err
}

func (s *pieces) close() {
	for _, array := range s.arrays {
		_ = array.Close() // the error is always nil
	}
}

var errNoArray = errors.New("split: the array is nil or was not made by this package")

func (s *pieces) on(p Part) nd.Expr {
	switch {
	case s.layout == nil:
		return nd.Invalid(errNoArray)
	case p.layout != s.layout || !slices.Contains(s.layout.parts, p):
		return nd.Invalid(errors.New("split: the part is not one of the array's layout"))
	}
	return s.arrays[p.Index].Expr()
}

func newArray(ctx context.Context, l *Layout, create func(context.Context, Part) (*nd.Array, error)) (*Array, error) {
	s, err := newPieces(ctx, l, create)
	if err != nil {
		return nil, err
	}
	return &Array{s}, nil
}

// shaped returns a value that has the shape that [nd.From] would give so many elements.
func shaped(size int, shape []int) nd.Expr {
	flat := nd.Full(false, size)
	if len(shape) == 0 {
		return flat
	}
	return flat.Reshape(shape...)
}

// upload is [nd.From] with a context.
func upload[T any](ctx context.Context, dev *nd.Device, data []T, shape []int) (*nd.Array, error) {
	dtype, err := nd.DTypeOf[T]()
	if err != nil {
		return nil, err
	}
	array, err := nd.Empty(dev, dtype, shape...)
	if err != nil {
		return nil, err
	}
	return array, nd.Write(ctx, array, data)
}

// Scatter returns a new array with a copy of data. The shape is the whole array's, as for
// [nd.From], and its first axis has the layout's rows.
func Scatter[T any](ctx context.Context, l *Layout, data []T, shape ...int) (*Array, error) {
	whole := shaped(len(data), shape)
	if err := l.checkWhole(whole); err != nil {
		return nil, err
	}
	return newArray(ctx, l, func(ctx context.Context, p Part) (*nd.Array, error) {
		start, stop := p.padded()
		shape := whole.Shape()
		shape[0] = stop - start
		width := graph.Count(shape[1:])
		return upload(ctx, p.Device, data[start*width:stop*width], shape)
	})
}

// Eval returns a new array with the elements of a whole value. If the value reads no array,
// as with [nd.Full] or a random draw, each device computes its own rows. Otherwise they are
// copied from the device that has the value's arrays.
func Eval(ctx context.Context, l *Layout, whole nd.Value) (*Array, error) {
	if err := l.checkWhole(whole); err != nil {
		return nil, err
	}
	return newArray(ctx, l, func(ctx context.Context, p Part) (*nd.Array, error) {
		start, stop := p.padded()
		return nd.Copy(ctx, p.Device, whole.Expr().Slice("?:?", start, stop))
	})
}

// Map returns a new array whose rows in each part are the value that f gives for it. The
// values have their parts' rows, and agree in their other axes and their type.
func Map(ctx context.Context, l *Layout, f func(Part) nd.Value) (*Array, error) {
	if f == nil {
		return nil, errNoFunc
	}
	a, err := newArray(ctx, l, func(ctx context.Context, p Part) (*nd.Array, error) { return evalPadded(ctx, p, f(p)) })
	if err != nil {
		return nil, err
	}
	first := a.arrays[0]
	for _, p := range l.parts {
		if own := a.arrays[p.Index]; own.DType() != first.DType() || !slices.Equal(own.Shape()[1:], first.Shape()[1:]) {
			err = p.blame(fmt.Errorf("the rows are %v of shape %s, and those of the first part %v of shape %s",
				own.DType(), graph.FormatShape(own.Shape()[1:]), first.DType(), graph.FormatShape(first.Shape()[1:])))
		}
	}
	if err == nil {
		err = a.Exchange(ctx)
	}
	if err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

// evalPadded evaluates a part's own rows into an array that has room for its halo.
func evalPadded(ctx context.Context, p Part, v nd.Value) (*nd.Array, error) {
	if err := valid(v); err != nil {
		return nil, err
	}
	shape := v.Shape()
	if len(shape) == 0 || shape[0] != p.Stop-p.Start {
		return nil, fmt.Errorf("shape %s does not have the part's %d rows", graph.FormatShape(shape), p.Stop-p.Start)
	}
	start, stop := p.padded()
	if stop-start == shape[0] {
		return nd.Eval(ctx, p.Device, v)
	}
	array, err := nd.Empty(p.Device, v.DType(), append([]int{stop - start}, shape[1:]...)...)
	if err != nil {
		return nil, err
	}
	return array, nd.Assign(ctx, array.Slice("?:?", p.Start-start, p.Stop-start), v.Expr())
}

// Gather returns all the elements in row-major order, converted as by [nd.Get].
func Gather[T any](ctx context.Context, a *Array) ([]T, error) {
	if err := a.err(); err != nil {
		return nil, err
	}
	width := graph.Count(a.Shape()[1:])
	data, err := engine.MakeSlice[T](a.layout.rows * width)
	if err != nil {
		return nil, fmt.Errorf("split.Gather: %w", err)
	}
	err = a.layout.Each(ctx, func(ctx context.Context, p Part) error {
		return nd.Read(ctx, p.Device, data[p.Start*width:p.Stop*width], a.Local(p))
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

func (a *Array) err() error {
	if a == nil || a.layout == nil {
		return errNoArray
	}
	return a.arrays[0].Err()
}

// Local returns a part's own rows, as a view that can be written to.
func (a *Array) Local(p Part) nd.Expr { return a.rows(p, p.Start, p.Stop) }

// rows returns those of a part's rows, or its halo's, that have these numbers in the whole.
func (a *Array) rows(p Part, start, stop int) nd.Expr {
	padded := a.Padded(p)
	if padded.Err() != nil || a.layout.halo == 0 {
		return padded
	}
	first, _ := p.padded()
	return padded.Slice("?:?", start-first, stop-first)
}

// Padded returns a part's rows with the [Halo] before and after them, as a view that can be
// written to. There is no halo beyond the ends of the whole array. So with a halo of 1, the
// slices "1:-1" of all parts are together the slice "1:-1" of the whole.
func (a *Array) Padded(p Part) nd.Expr {
	if a == nil {
		return nd.Invalid(errNoArray)
	}
	return a.on(p)
}

// Exchange brings every [Halo] up to date with the rows that it is a copy of. It waits for
// the work that writes those, and moves them through Go's memory.
func (a *Array) Exchange(ctx context.Context) error {
	if err := a.err(); err != nil {
		return err
	}
	type move struct {
		from, to    Part
		start, stop int
	}
	var moves []move
	for _, to := range a.layout.parts {
		start, stop := to.padded()
		// A halo can reach past a thin neighbour.
		for _, from := range a.layout.parts {
			if m := (move{from, to, max(start, from.Start), min(stop, from.Stop)}); from != to && m.start < m.stop {
				moves = append(moves, m)
			}
		}
	}
	return together(ctx, len(moves), func(ctx context.Context, i int) error {
		m := moves[i]
		edge := a.rows(m.from, m.start, m.stop)
		data := make([]byte, edge.Size()*a.DType().Size())
		if err := nd.ReadBytes(ctx, m.from.Device, data, edge); err != nil {
			return m.from.blame(err)
		}
		if err := nd.WriteBytes(ctx, a.rows(m.to, m.start, m.stop), data); err != nil {
			return m.to.blame(err)
		}
		return nil
	})
}

// Shape returns the length of each axis of the whole array.
func (a *Array) Shape() []int {
	if a == nil || a.layout == nil {
		return nil
	}
	shape := a.arrays[0].Shape()
	shape[0] = a.layout.rows
	return shape
}

// DType returns the type of the elements.
func (a *Array) DType() nd.DType {
	if a == nil || a.layout == nil {
		return nd.DType{}
	}
	return a.arrays[0].DType()
}

// Close frees the array on every device. A second call does nothing. The error is always nil.
func (a *Array) Close() error {
	if a != nil {
		a.close()
	}
	return nil
}
