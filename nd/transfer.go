package nd

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
)

func elementType[T any]() (graph.Type, error) {
	t, err := graph.TypeOf(reflect.TypeFor[T]())
	return t, located(err)
}

func bytesOf[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

// Get computes a value and returns its elements in row-major order. They are
// converted to T if that is a safe cast, as from float32 to float64.
func Get[T any](ctx context.Context, dev *Device, v Value) ([]T, error) {
	e, err := readable[T](v)
	if err != nil {
		return nil, err
	}
	var dst []T
	err = dev.download(ctx, e, func() (_ []byte, err error) {
		// Temporaries can be given back to the system only once their work has run.
		if dst, err = engine.MakeSlice[T](e.Size()); err != nil {
			if err := dev.engine().Wait(orBackground(ctx)); err != nil {
				return nil, err
			}
			if dst, err = engine.MakeSlice[T](e.Size()); err != nil {
				return nil, fmt.Errorf("%w; take a part at a time with Read", err)
			}
		}
		return bytesOf(dst), nil
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}

// Read is [Get] into the caller's slice, which must have the value's size.
func Read[T any](ctx context.Context, dev *Device, dst []T, v Value) error {
	e, err := readable[T](v)
	if err != nil {
		return err
	}
	if len(dst) != e.Size() {
		return locate(fmt.Errorf("the slice has %d elements, and the value %d", len(dst), e.Size()))
	}
	return dev.download(ctx, e, func() ([]byte, error) { return bytesOf(dst), nil })
}

// Scalar is [Get] for a value with one element.
func Scalar[T any](ctx context.Context, dev *Device, v Value) (T, error) {
	var result [1]T
	e, err := readable[T](v)
	if err != nil {
		return result[0], err
	}
	if e.Size() != 1 {
		return result[0], locate(fmt.Errorf("shape %s is not one element; use Get", graph.FormatShape(e.node().Shape)))
	}
	err = dev.download(ctx, e, func() ([]byte, error) { return bytesOf(result[:]), nil })
	return result[0], err
}

// ReadBytes is [Read] for an element type that is known only at run time. It
// fills dst with the memory of the elements, in Go's layout.
func ReadBytes(ctx context.Context, dev *Device, dst []byte, v Value) error {
	e := exprOf(v)
	if err := checkBytes(e, dst); err != nil {
		return err
	}
	return dev.download(ctx, e, func() ([]byte, error) { return dst, nil })
}

func checkBytes(e Expr, data []byte) error {
	if err := e.Err(); err != nil {
		return err
	}
	if want := e.Size() * e.node().Type.Size(); len(data) != want {
		return locate(fmt.Errorf("the slice has %d bytes, and the value %d", len(data), want))
	}
	return nil
}

// readable returns a value as the element type of T.
func readable[T any](v Value) (Expr, error) {
	e := exprOf(v)
	if err := e.Err(); err != nil {
		return e, err
	}
	t, err := elementType[T]()
	switch {
	case err != nil, t == e.node().Type:
		return e, err
	case !graph.CanCastSafely(e.node().Type, t):
		return e, locate(fmt.Errorf("%v does not cast safely to %v; ask for %[1]v, or convert with AsType", e.node().Type, t))
	}
	e = cast(e, t)
	return e, e.err()
}

// span returns the array that holds a node's elements in order, and their offset,
// or else nil.
func span(n *graph.Node) (*Array, int) {
	if n.Class == graph.ArrayNode {
		return arrayUnder(n), 0
	}
	if array := arrayUnder(n); array != nil && n.Layout.Contiguous(n.Shape, n.Type.Size()) {
		return array, n.Layout.Offset
	}
	return nil, 0
}

// download copies a value to the slice that dst gives.
func (d *Device) download(ctx context.Context, e Expr, dst func() ([]byte, error)) error {
	ctx = orBackground(ctx)
	array, offset := span(e.node())
	var fetched []byte
	if array == nil {
		var result [1]*Array
		var err error
		if fetched, err = d.evaluate(ctx, []plan.Output{{Value: e.node()}}, result[:], true); err != nil {
			return err
		}
		array = result[0]
		defer array.memory.Close()
	}
	return d.transfer(array, func(block *engine.Block) error {
		data, err := dst()
		switch {
		case len(data) == 0:
			return cmp.Or(err, ctx.Err())
		case fetched != nil:
			copy(data, fetched)
			return nil
		}
		return d.engine().Read(ctx, data, block, offset)
	})
}

// transfer calls move while the device and an array's block are safe from Close.
func (d *Device) transfer(array *Array, move func(*engine.Block) error) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	block, err := d.retain(&array.memory)
	if err != nil {
		return locate(err)
	}
	defer array.memory.Release()
	return located(move(block))
}

// Write copies src, in row-major order, into an array or a view of one with that
// many elements. It casts as [Assign] does. The caller may change src as soon as
// Write returns. If the context ends the call, some of the elements may have been
// written.
func Write[T any](ctx context.Context, dst Value, src []T) error {
	e := exprOf(dst)
	if err := e.Err(); err != nil {
		return err
	}
	t, err := elementType[T]()
	if err != nil {
		return err
	}
	if len(src) != e.Size() {
		return locate(fmt.Errorf("the slice has %d elements, and the destination %d", len(src), e.Size()))
	}
	return upload(ctx, e, t, bytesOf(src))
}

// WriteBytes is [Write] for an element type that is known only at run time. It
// takes the memory of the elements, in Go's layout, where a bool is 0 or 1.
func WriteBytes(ctx context.Context, dst Value, src []byte) error {
	e := exprOf(dst)
	if err := checkBytes(e, src); err != nil {
		return err
	}
	return upload(ctx, e, e.node().Type, src)
}

func upload(ctx context.Context, dst Expr, t graph.Type, src []byte) error {
	ctx = orBackground(ctx)
	d, err := writable(dst.node())
	if err != nil {
		return locate(err)
	}
	if array, offset := span(dst.node()); array != nil && t == dst.node().Type {
		return d.transfer(array, func(block *engine.Block) error {
			if len(src) == 0 {
				return ctx.Err()
			}
			return d.engine().Write(ctx, block, offset, src)
		})
	}
	staged, err := Empty(d, dtypeFrom(t), dst.node().Shape...)
	if err != nil {
		return err
	}
	defer staged.memory.Close()
	if err := upload(ctx, staged.Expr(), t, src); err != nil {
		return err
	}
	return Assign(ctx, dst, staged)
}
