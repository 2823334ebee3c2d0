package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/clove/clove/internal/base/atomicfile"
	"github.com/clove/clove/internal/compile/chunked"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/internal/npyfile"
	"github.com/clove/clove/nd"
)

// Eval computes a value that fits the device, such as a reduction, into a new array.
func Eval(ctx context.Context, dev *nd.Device, v nd.Value, options ...Option) (*nd.Array, error) {
	arrays, err := EvalAll(ctx, dev, []nd.Value{v}, options...)
	if err != nil {
		return nil, err
	}
	return arrays[0], nil
}

// EvalAll is [Eval] for several values, which share their passes over the data.
func EvalAll(ctx context.Context, dev *nd.Device, values []nd.Value, options ...Option) ([]*nd.Array, error) {
	e, err := newEvaluation(ctx, dev, values, chunked.Device, options)
	if err != nil {
		return nil, named(err)
	}
	defer e.close()
	if err := e.run(nil); err != nil {
		return nil, named(err)
	}
	arrays := make([]*nd.Array, len(values))
	for i, n := range e.outputs {
		if arrays[i] = e.arrays[n]; arrays[i] != nil {
			delete(e.arrays, n)
		} else if arrays[i], err = nd.Eval(ctx, dev, exprOf(e.resident[n])); err != nil { // given twice
			closeAll(arrays)
			return nil, named(err)
		}
	}
	return arrays, nil
}

// Scalar computes a value with one element. It converts as [Read] does.
func Scalar[T any](ctx context.Context, dev *nd.Device, v nd.Value, options ...Option) (T, error) {
	var result [1]T
	if v != nil && v.Err() == nil && v.Expr().Size() != 1 {
		return result[0], named(fmt.Errorf("shape %s is not one element; use Read or Eval", graph.FormatShape(v.Shape())))
	}
	err := Read(ctx, dev, result[:], v, options...)
	return result[0], err
}

// Read computes a value of any size into a slice of that size, in row-major order. The elements
// are converted to T if that is a safe cast. After an error the slice may be partly written.
//
// The slice may be one that the value reads, unless an element would be needed after its place
// has been written, as in a reversal. That is refused, with the slice untouched.
func Read[T any](ctx context.Context, dev *nd.Device, dst []T, v nd.Value, options ...Option) error {
	dtype, err := nd.DTypeOf[T]()
	switch {
	case err != nil:
		return named(err)
	case v == nil || v.Err() != nil:
	case len(dst) != v.Expr().Size():
		return named(fmt.Errorf("the slice has %d elements, and the value %d", len(dst), v.Expr().Size()))
	case v.DType() == dtype:
	case graph.CanCastSafely(handle.DType(v.DType()).Type(), handle.DType(dtype).Type()):
		v = v.Expr().AsType(dtype)
	default:
		return named(fmt.Errorf("%v does not cast safely to %v; ask for %[1]v, or convert with AsType", v.DType(), dtype))
	}
	e, err := newEvaluation(ctx, dev, []nd.Value{v}, chunked.RowMajor, options)
	if err != nil {
		return named(err)
	}
	defer e.close()
	rest := bytesOf(dst)
	if err := e.checkOverlap(rest); err != nil {
		return named(err)
	}
	return named(e.run(func(elements []byte) error {
		copyInParallel(rest, elements)
		rest = rest[len(elements):]
		return nil
	}))
}

// checkOverlap refuses a destination of which the last pass would read a part that an earlier
// chunk has written.
func (e *evaluation) checkOverlap(dst []byte) error {
	address := func(b []byte) int { return int(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }
	last, written := e.passes[len(e.passes)-1], 0
	overlaps := func(s *chunked.Source, first, end, written int) bool {
		offset := address(s.Memory) - address(dst)
		return s.Memory != nil && max(offset+first*s.Type.Size(), 0) < min(offset+end*s.Type.Size(), written)
	}
	shared := false
	for _, s := range chunked.Sources(e.outputs...) {
		shared = shared || overlaps(s, 0, s.Count, len(dst))
	}
	for i := 0; shared && i < last.Chunks(); i++ {
		chunk := last.Preview(i)
		for _, l := range chunk.Loads {
			if overlaps(l.Source, l.First, l.End(), written) {
				return errors.New("the slice is also an input, whose elements are needed after their places are written; read into another slice")
			}
		}
		written += graph.Count(chunk.Box.Shape) * e.outputs[0].Type.Size()
	}
	return nil
}

// Save computes a value of any size into a .npy file. If it fails, a file that was there is
// untouched, and no partial one is left. So the file may be one that the value reads; on
// Windows that closes its Reader.
//
// The file is in Fortran order if that lets the inputs be read in theirs.
func Save(ctx context.Context, dev *nd.Device, path string, v nd.Value, options ...Option) error {
	e, err := newEvaluation(ctx, dev, []nd.Value{v}, chunked.EitherOrder, options)
	if err != nil {
		return named(err)
	}
	defer e.close()
	return named(atomicfile.Write(path, func(w io.Writer) error {
		appendElements, err := npyfile.Begin(w, v.DType(), v.Shape(), e.passes[len(e.passes)-1].ColumnMajor())
		if err != nil {
			return err
		}
		if err := e.run(appendElements); err != nil {
			return err
		}
		for _, s := range chunked.Sources(e.outputs...) {
			if s.Vacate != nil {
				s.Vacate(path)
			}
		}
		return nil
	}))
}

func named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("stream: %w", err)
}

func closeAll(arrays []*nd.Array) {
	for _, a := range arrays {
		_ = a.Close() // it cannot fail
	}
}
