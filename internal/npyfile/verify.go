package npyfile

import (
	"context"
	"errors"
	"io"
)

// Verify checks the checksum of an archive's member, unless that has been done.
func (r *Reader) Verify(ctx context.Context) error {
	switch {
	case r.source.Stream == nil:
		return r.err
	case r.source.Reopen == nil || r.verified.Load():
		return nil
	}
	stream, err := r.source.Reopen()
	if err != nil {
		return Named(r.name, err)
	}
	defer stream.Close()
	return Named(r.name, r.finish(ctx, stream))
}

// finish reads the rest of a member's stream, which tests the checksum at its end.
func (r *Reader) finish(ctx context.Context, stream io.Reader) error {
	if err := CopyAll(ctx, io.Discard, stream); err != nil {
		return Truncated(err, "elements")
	}
	r.verified.Store(true)
	return nil
}

// CopyAll is [io.Copy] that stops when ctx ends.
func CopyAll(ctx context.Context, dst io.Writer, src io.Reader) error {
	for ctx == nil || ctx.Err() == nil {
		if _, err := io.CopyN(dst, src, chunkBytes); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}
