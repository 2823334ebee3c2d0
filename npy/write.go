package npy

import (
	"context"
	"errors"
	"io"

	"github.com/clove/clove/internal/base/atomicfile"
	"github.com/clove/clove/internal/npyfile"
	"github.com/clove/clove/nd"
)

var errNilWriter = errors.New("the writer is nil")

// Save computes a value and writes it to a .npy file. If it fails, a file that was
// there is untouched, and no partial one is left. Unlike numpy.save, it adds no
// extension to the path.
func Save(ctx context.Context, dev *nd.Device, path string, v nd.Value) error {
	return npyfile.Named(path, atomicfile.Write(path, func(w io.Writer) error { return npyfile.Write(ctx, dev, w, v) }))
}

// Write is [Save] to a writer.
func Write(ctx context.Context, dev *nd.Device, w io.Writer, v nd.Value) error {
	if w == nil {
		return npyfile.Named("", errNilWriter)
	}
	return npyfile.Named("", npyfile.Write(ctx, dev, w, v))
}
