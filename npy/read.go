package npy

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/clove/clove/internal/npyfile"
	"github.com/clove/clove/nd"
)

// Load reads a .npy file into a new array.
func Load(ctx context.Context, dev *nd.Device, path string) (*nd.Array, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.Load(ctx, dev)
}

// Read is [Load] from a reader. It reads nothing beyond the array, so another may
// follow. If the reader is at its end, the error wraps [io.EOF].
func Read(ctx context.Context, dev *nd.Device, from io.Reader) (*nd.Array, error) {
	r, err := NewReader(from)
	if err != nil {
		return nil, err
	}
	return r.Load(ctx, dev)
}

// Reader is an array in a file, whose header has been read and checked. It is for
// one goroutine at a time.
type Reader npyfile.Reader

func (r *Reader) file() *npyfile.Reader { return (*npyfile.Reader)(r) }

func newReader(name string, s npyfile.Source) (*Reader, error) {
	r, err := npyfile.NewReader(name, s)
	return (*Reader)(r), err
}

// Open opens a .npy file. The caller must close the Reader.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, npyfile.Named("", err)
	}
	s, err := npyfile.SourceOf(file)
	if err != nil {
		file.Close()
		return nil, npyfile.Named(path, err)
	}
	s.Closer = file
	return newReader(path, s)
}

// NewReader reads the header of a .npy file. If the reader can seek, a file with
// fewer elements than its header promises is refused here.
func NewReader(from io.Reader) (*Reader, error) {
	if from == nil {
		return nil, npyfile.Named("", errors.New("the reader is nil"))
	}
	s, err := npyfile.SourceOf(from)
	if err != nil {
		return nil, npyfile.Named("", err)
	}
	return newReader("", s)
}

// DType is the type of the array's elements. A struct has Go's layout, whatever
// its padding in the file.
func (r *Reader) DType() nd.DType { return r.file().DType() }

// Shape is the shape of the whole array.
func (r *Reader) Shape() []int { return r.file().Shape() }

// Close ends the reading, and closes the file if [Open] opened it. A second call
// does nothing.
func (r *Reader) Close() error { return r.file().Close() }

// Load reads the array, or all that [Reader.Next] has left of it, into a new array.
func (r *Reader) Load(ctx context.Context, dev *nd.Device) (*nd.Array, error) {
	return r.file().Load(ctx, dev)
}

// Next reads the next slab along the first axis into a new array. It has the given
// number of rows, or fewer at the end. After the last, Next returns [io.EOF].
//
// A slab of an array in Fortran order lies all over the file, so it cannot come
// from a pipe or a compressed archive. Before the first slab of an archive's member,
// Next reads all of it to check its checksum.
func (r *Reader) Next(ctx context.Context, dev *nd.Device, rows int) (*nd.Array, error) {
	return r.file().Next(ctx, dev, rows)
}

// Verify checks the checksum of an archive's member, which takes one pass over it unless that has
// been made. A plain .npy file has none. Whatever reads elements does this itself, so only a
// caller who relies on [Reader.Shape] or [Reader.DType] alone needs it.
func (r *Reader) Verify(ctx context.Context) error { return r.file().Verify(ctx) }
