package npyfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"github.com/clove/clove/internal/compile/chunked"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

// Streamed returns the whole array as a source for package stream.
func (r *Reader) Streamed() nd.Expr {
	switch {
	case r == nil || r.header == nil:
		return nd.Invalid(Named("", errors.New("the reader is nil or was not opened")))
	case r.source.Stream == nil:
		return nd.Invalid(r.err)
	}
	h, s := r.header, r.source
	source := &chunked.Source{
		Type: handle.DType(h.element.dtype).Type(), Count: graph.Count(h.shape),
		Concurrent: s.Random != nil && s.Reopen == nil, Sequential: s.Random == nil,
		Vacate: r.vacate, Verify: r.Verify,
		Open: func() chunked.Reader { return &passReader{Reader: r} },
	}
	if !h.fortran {
		return nd.Expr(handle.ExprOf(source.Node(h.shape)))
	}
	reversed := r.Shape()
	slices.Reverse(reversed)
	return nd.Expr(handle.ExprOf(source.Node(reversed))).T()
}

// vacate closes the reader if it has the file open on Windows, which cannot replace an open file.
func (r *Reader) vacate(path string) {
	file, ok := r.source.Closer.(*os.File)
	if !ok || runtime.GOOS != "windows" {
		return
	}
	own, ownErr := file.Stat()
	if other, err := os.Stat(path); errors.Join(ownErr, err) == nil && os.SameFile(own, other) {
		_ = r.Close() // it was only read
	}
}

// passReader reads elements anywhere in a file. Where the file can only be read in order, or
// has a checksum, it keeps a few streams, each at its own place.
type passReader struct {
	*Reader
	cursors []*cursor
}

type cursor struct {
	io.ReadCloser
	// at counts bytes from the first element.
	at int64
}

var errPipe = errors.New("a pipe can be read only once and in order, and more is needed; save the array to a file")

// maxCursors bounds how many times over a pass may inflate a file.
const maxCursors = 4

func (p *passReader) Read(dst []byte, first int) error {
	if p.source.Stream == nil { // closed
		return p.err
	}
	e := p.header.element
	raw := dst
	if n := len(dst) / e.dtype.Size() * e.size; n != len(dst) {
		raw = make([]byte, n)
	}
	if err := p.readRaw(raw, int64(first)*int64(e.size)); err != nil {
		return Named(p.name, Truncated(err, "elements"))
	}
	c := converter{element: e}
	if converted := c.convert(raw); &converted[0] != &dst[0] {
		copy(dst, converted)
	}
	return nil
}

func (p *passReader) readRaw(dst []byte, at int64) error {
	var nearest *cursor
	for _, c := range p.cursors {
		if c.at <= at && (nearest == nil || c.at > nearest.at) {
			nearest = c
		}
	}
	inOrder := at == 0 && len(p.cursors) == 0 || nearest != nil && nearest.at == at
	if random := p.source.Random; random != nil && (!inOrder || p.source.Reopen == nil) {
		_, err := io.ReadFull(io.NewSectionReader(random, p.header.length+at, int64(len(dst))), dst)
		return err
	}
	if nearest == nil {
		stream, err := p.begin()
		if err != nil {
			return err
		}
		nearest = &cursor{ReadCloser: stream}
		p.cursors = append(p.cursors, nearest)
	}
	if _, err := io.CopyN(io.Discard, nearest, at-nearest.at); err != nil {
		return err
	}
	_, err := io.ReadFull(nearest, dst)
	if nearest.at = at + int64(len(dst)); err == nil && p.source.Reopen != nil && nearest.at == p.header.bytes {
		err = p.finish(context.Background(), nearest)
	}
	return err
}

// begin returns a stream that is at the first element.
func (p *passReader) begin() (io.ReadCloser, error) {
	switch {
	case p.source.Reopen == nil && (p.row > 0 || p.err != nil || p.drained.Swap(true)):
		return nil, errPipe
	case p.source.Reopen == nil:
		return io.NopCloser(p.source.Stream), nil
	case len(p.cursors) == maxCursors:
		return nil, fmt.Errorf("a compressed array can be read only in the order in which it was saved (%s), and the expression "+
			"needs another; save it with numpy.save or numpy.savez", map[bool]string{false: "C", true: "Fortran"}[p.header.fortran])
	}
	stream, err := p.source.Reopen()
	if err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, stream, p.header.length); err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	return stream, nil
}

func (p *passReader) Close() {
	for _, c := range p.cursors {
		_ = c.Close()
	}
}
