package npy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/clove/clove/internal/compile/graph"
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
type Reader struct {
	name   string
	header *header
	source source
	// row is the next along the first axis, and err what ended the reading.
	row int
	err error
	// drained says that package stream has read from a source that cannot go back.
	drained atomic.Bool
	// verified says that the checksum has been found right.
	verified atomic.Bool
}

// source is the bytes of a .npy file.
type source struct {
	stream io.Reader
	// size is negative if it is not known.
	size int64
	// random, if not nil, has the same bytes.
	random io.ReaderAt
	// reopen, for an archive's member, returns another stream of them. A member's streams report
	// a wrong checksum when they are read to their end.
	reopen func() (io.ReadCloser, error)
	closer io.Closer
}

// Open opens a .npy file. The caller must close the Reader.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, named("", err)
	}
	s, err := sourceOf(file)
	if err != nil {
		file.Close()
		return nil, named(path, err)
	}
	s.closer = file
	return newReader(path, s)
}

// NewReader reads the header of a .npy file. If the reader can seek, a file with
// fewer elements than its header promises is refused here.
func NewReader(from io.Reader) (*Reader, error) {
	if from == nil {
		return nil, named("", errors.New("the reader is nil"))
	}
	s, err := sourceOf(from)
	if err != nil {
		return nil, named("", err)
	}
	return newReader("", s)
}

func sourceOf(from io.Reader) (source, error) {
	s := source{stream: from, size: -1}
	seeker, ok := from.(io.Seeker)
	if !ok {
		return s, nil
	}
	start, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil { // a pipe
		return s, nil
	}
	end, err := seeker.Seek(0, io.SeekEnd)
	if err != nil {
		return s, nil
	}
	s.size = end - start
	if random, ok := from.(io.ReaderAt); ok {
		s.random = io.NewSectionReader(random, start, s.size)
	}
	_, err = seeker.Seek(start, io.SeekStart)
	return s, err
}

// newReader closes the source if it fails.
func newReader(name string, s source) (*Reader, error) {
	h, err := readHeader(s.stream)
	if err == nil && s.size >= 0 && s.size-h.length < h.bytes {
		err = fmt.Errorf("the file is truncated: its header promises %s %v, which is %d bytes, and only %d follow: %w",
			graph.FormatShape(h.shape), h.element.dtype, h.bytes, s.size-h.length, io.ErrUnexpectedEOF)
	}
	r := &Reader{name: name, header: h, source: s}
	if err != nil {
		r.Close()
		return nil, named(name, err)
	}
	return r, nil
}

// named says which file an error is about, unless it does so itself.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*os.PathError](err); name == "" || ok && e.Path == name {
		return fmt.Errorf("npy: %w", err)
	}
	return fmt.Errorf("npy: %s: %w", name, err)
}

// DType is the type of the array's elements. A struct has Go's layout, whatever
// its padding in the file.
func (r *Reader) DType() nd.DType { return r.header.element.dtype }

// Shape is the shape of the whole array.
func (r *Reader) Shape() []int { return slices.Clone(r.header.shape) }

// Close ends the reading, and closes the file if [Open] opened it. A second call
// does nothing.
func (r *Reader) Close() error {
	closer := r.source.closer
	r.source, r.err = source{}, named(r.name, fmt.Errorf("the reader is %w", nd.ErrClosed))
	if closer == nil {
		return nil
	}
	return named(r.name, closer.Close())
}

// Load reads the array, or all that [Reader.Next] has left of it, into a new array.
func (r *Reader) Load(ctx context.Context, dev *nd.Device) (*nd.Array, error) {
	shape := r.Shape()
	if len(shape) > 0 {
		shape[0] -= r.row
	}
	return r.read(ctx, dev, shape)
}

// Next reads the next slab along the first axis into a new array. It has the given
// number of rows, or fewer at the end. After the last, Next returns [io.EOF].
//
// A slab of an array in Fortran order lies all over the file, so it cannot come
// from a pipe or a compressed archive. Before the first slab of an archive's member,
// Next reads all of it to check its checksum.
func (r *Reader) Next(ctx context.Context, dev *nd.Device, rows int) (*nd.Array, error) {
	shape := r.Shape()
	switch {
	case r.err != nil:
		return nil, r.err
	case len(shape) == 0:
		return nil, named(r.name, errors.New("a single value has no rows; use Load"))
	case rows < 1:
		return nil, named(r.name, fmt.Errorf("a slab needs at least 1 row, not %d", rows))
	case r.row == shape[0]:
		return nil, cmp.Or(r.Verify(ctx), io.EOF)
	}
	shape[0] = min(rows, shape[0]-r.row)
	return r.read(ctx, dev, shape)
}

// read loads the next slab, which has the given shape.
func (r *Reader) read(ctx context.Context, dev *nd.Device, shape []int) (*nd.Array, error) {
	if r.err != nil {
		return nil, r.err
	}
	if r.drained.Load() {
		return nil, named(r.name, errPipe)
	}
	h, stream := r.header, r.source.stream
	transposed := h.fortran && len(shape) > 1
	scattered := transposed && shape[0] < h.shape[0]
	if scattered {
		if r.source.random == nil {
			return nil, named(r.name, errors.New("an array in Fortran order cannot be read in slabs from a stream or a "+
				"compressed archive; load it whole, or save numpy.ascontiguousarray of it"))
		}
		size := int64(h.element.size)
		stream = &columns{
			file: r.source.random, start: h.length + int64(r.row)*size,
			length: int64(shape[0]) * size, stride: int64(h.shape[0]) * size,
		}
	}
	if len(shape) > 0 && shape[0] < h.shape[0] {
		if err := r.Verify(ctx); err != nil {
			return nil, err
		}
	}
	array, err := nd.Empty(dev, h.element.dtype, shape...)
	if err != nil {
		return nil, named(r.name, err)
	}
	inFileOrder := array.Reshape(array.Size())
	if transposed {
		inFileOrder = array.T()
	}
	err = fill(ctx, inFileOrder, h.element, stream)
	if len(shape) == 0 {
		r.err = io.EOF
	} else {
		r.row += shape[0]
	}
	if err == nil && r.source.reopen != nil && (len(shape) == 0 || shape[0] == h.shape[0]) {
		err = r.finish(ctx, stream)
	}
	if err != nil {
		array.Close()
		r.err = named(r.name, err)
		return nil, r.err
	}
	return array, nil
}

// fill writes a stream's elements to dst, in row-major order.
func fill(ctx context.Context, dst nd.Expr, e *element, stream io.Reader) error {
	most := chunkBytes / max(e.size, e.dtype.Size())
	buffer, c := make([]byte, min(most, dst.Size())*e.size), converter{element: e}
	return eachChunk(dst, most, func(chunk nd.Expr) error {
		data := buffer[:chunk.Size()*e.size]
		if _, err := io.ReadFull(stream, data); err != nil {
			return truncated(err, "elements")
		}
		return nd.WriteBytes(ctx, chunk, c.convert(data))
	})
}

// columns reads, one after another, pieces of a file that lie a stride apart.
type columns struct {
	file                  io.ReaderAt
	start, length, stride int64
	done                  int64
}

func (c *columns) Read(p []byte) (int, error) {
	piece, within := c.done/c.length, c.done%c.length
	n, err := c.file.ReadAt(p[:min(int64(len(p)), c.length-within)], c.start+piece*c.stride+within)
	c.done += int64(n)
	return n, err
}
