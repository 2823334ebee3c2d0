package npy

import (
	"context"
	"errors"
	"io"
)

// Verify checks the checksum of an archive's member, which takes one pass over it unless that has
// been made. A plain .npy file has none. Whatever reads elements does this itself, so only a
// caller who relies on [Reader.Shape] or [Reader.DType] alone needs it.
func (r *Reader) Verify(ctx context.Context) error {
	switch {
	case r.source.stream == nil:
		return r.err
	case r.source.reopen == nil || r.verified.Load():
		return nil
	}
	stream, err := r.source.reopen()
	if err != nil {
		return named(r.name, err)
	}
	defer stream.Close()
	return named(r.name, r.finish(ctx, stream))
}

// finish reads the rest of a member's stream, which tests the checksum at its end.
func (r *Reader) finish(ctx context.Context, stream io.Reader) error {
	if err := copyAll(ctx, io.Discard, stream); err != nil {
		return truncated(err, "elements")
	}
	r.verified.Store(true)
	return nil
}

// copyAll is [io.Copy] that stops when ctx ends.
func copyAll(ctx context.Context, dst io.Writer, src io.Reader) error {
	for ctx == nil || ctx.Err() == nil {
		if _, err := io.CopyN(dst, src, chunkBytes); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}
