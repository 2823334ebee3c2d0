package npy

import (
	"context"
	"errors"
	"io"

	"github.com/clove/clove/internal/base/atomicfile"
	"github.com/clove/clove/nd"
)

var errNilWriter = errors.New("the writer is nil")

// Save computes a value and writes it to a .npy file. If it fails, a file that was
// there is untouched, and no partial one is left. Unlike numpy.save, it adds no
// extension to the path.
func Save(ctx context.Context, dev *nd.Device, path string, v nd.Value) error {
	return named(path, atomicfile.Write(path, func(w io.Writer) error { return write(ctx, dev, w, v) }))
}

// Write is [Save] to a writer.
func Write(ctx context.Context, dev *nd.Device, w io.Writer, v nd.Value) error {
	if w == nil {
		return named("", errNilWriter)
	}
	return named("", write(ctx, dev, w, v))
}

func write(ctx context.Context, dev *nd.Device, w io.Writer, v nd.Value) error {
	// Computed a chunk at a time, an expression would repeat its sorts and
	// reductions for each.
	array, stored := v.(*nd.Array)
	if !stored {
		var err error
		if array, err = nd.Eval(ctx, dev, v); err != nil {
			return err
		}
		defer array.Close()
	}
	if err := array.Err(); err != nil {
		return err
	}
	c := converter{element: native(array.DType())}
	most := chunkBytes / c.size
	buffer := make([]byte, min(most, array.Size())*c.size)
	header := formatHeader(array.DType(), array.Shape(), false)
	return eachChunk(array.Reshape(array.Size()), most, func(chunk nd.Expr) error {
		data := buffer[:chunk.Size()*c.size]
		if err := nd.ReadBytes(ctx, dev, data, chunk); err != nil {
			return err
		}
		// The header waits until the array has proved readable.
		if header != nil {
			if _, err := w.Write(header); err != nil {
				return err
			}
			header = nil
		}
		_, err := w.Write(c.convert(data))
		return err
	})
}
