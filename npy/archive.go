package npy

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/internal/atomicfile"
	"github.com/clove/clove/nd"
)

const (
	extension = ".npy"
	// maxInflation is the most by which deflate can expand its input.
	maxInflation = 1032
)

// Archive is an .npz file: a zip archive of named arrays. Several goroutines may
// read from it at once.
type Archive struct {
	path    string
	file    io.ReaderAt
	size    int64
	closer  io.Closer
	names   []string
	members map[string]*zip.File
}

// OpenArchive opens an .npz file. The caller must close the Archive.
func OpenArchive(path string) (*Archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, named("", err)
	}
	a := &Archive{path: path, file: file, closer: file}
	if a.size, err = file.Seek(0, io.SeekEnd); err == nil {
		err = a.list()
	}
	if err != nil {
		file.Close()
		return nil, named(path, err)
	}
	return a, nil
}

// NewArchive reads the list of arrays in an .npz file of the given size.
func NewArchive(from io.ReaderAt, size int64) (*Archive, error) {
	if from == nil {
		return nil, named("", errors.New("the reader is nil"))
	}
	a := &Archive{file: from, size: size}
	if err := a.list(); err != nil {
		return nil, named("", err)
	}
	return a, nil
}

func (a *Archive) list() error {
	z, err := zip.NewReader(a.file, a.size)
	switch {
	case errors.Is(err, zip.ErrFormat), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("not an .npz file, or a truncated one: %w", zip.ErrFormat)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // names never become paths here
		return err
	}
	a.members = map[string]*zip.File{}
	for _, member := range z.File {
		name, isArray := strings.CutSuffix(member.Name, extension)
		// An archive that macOS made has each file's attributes in this folder.
		if !isArray || strings.HasPrefix(name, "__MACOSX/") {
			continue
		}
		if a.members[name] == nil {
			a.names = append(a.names, name)
		}
		a.members[name] = member
	}
	return nil
}

// Names lists the arrays, in the order of the file.
func (a *Archive) Names() []string { return slices.Clone(a.names) }

// Load reads one array into a new array on a device.
func (a *Archive) Load(ctx context.Context, dev *nd.Device, name string) (*nd.Array, error) {
	r, err := a.Open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.Load(ctx, dev)
}

// Open returns a Reader of one array, which works until the Archive is closed. If
// there is no such array, the error wraps [fs.ErrNotExist].
func (a *Archive) Open(name string) (*Reader, error) {
	member := a.members[name]
	if member == nil {
		return nil, named(a.path, missingError{name, a.names})
	}
	where := fmt.Sprintf("%s[%q]", a.path, name)
	s, err := a.sourceOf(member)
	if err != nil {
		return nil, named(where, err)
	}
	return newReader(where, s)
}

type missingError struct {
	name  string
	names []string
}

func (e missingError) Error() string {
	const shown = 20
	text := fmt.Sprintf("no array is named %q; the archive has %q", e.name, e.names[:min(shown, len(e.names))])
	if len(e.names) > shown {
		text += fmt.Sprintf(" and %d more", len(e.names)-shown)
	}
	return text
}

func (missingError) Unwrap() error { return fs.ErrNotExist }

func (a *Archive) sourceOf(member *zip.File) (source, error) {
	const encrypted = 1
	if member.Flags&encrypted != 0 {
		return source{}, errors.New("the array is encrypted, which is not supported")
	}
	start, err := member.DataOffset()
	if err != nil {
		return source{}, truncated(err, "list of arrays")
	}
	// The directory's sizes are promises too.
	held := min(member.CompressedSize64, uint64(max(a.size-start, 0)))
	s := source{checksummed: true, reopen: member.Open}
	switch member.Method {
	case zip.Store:
		s.random = io.NewSectionReader(a.file, start, int64(held))
	case zip.Deflate:
		held *= maxInflation
	default:
		return source{}, fmt.Errorf("compression method %d is not supported, only NumPy's: none and deflate", member.Method)
	}
	stream, err := member.Open()
	s.stream, s.closer, s.size = stream, stream, int64(min(held, member.UncompressedSize64))
	return s, err
}

// Close closes the file if [OpenArchive] opened it. A second call does nothing.
func (a *Archive) Close() error {
	if a.closer == nil {
		return nil
	}
	if err := a.closer.Close(); !errors.Is(err, fs.ErrClosed) {
		return named(a.path, err)
	}
	return nil
}

// ArchiveOption changes how an archive is written.
type ArchiveOption interface{ applyTo(*zip.FileHeader) }

// Compressed deflates an archive's arrays, as numpy.savez_compressed does.
var Compressed ArchiveOption = compressed{}

type compressed struct{}

func (compressed) applyTo(h *zip.FileHeader) { h.Method = zip.Deflate }

// SaveArchive computes values, one at a time in the order of their names, and
// writes them to an .npz file. It treats the file as [Save] does.
func SaveArchive(ctx context.Context, dev *nd.Device, path string, values map[string]nd.Value, options ...ArchiveOption) error {
	return named(path, atomicfile.Write(path, func(w io.Writer) error { return writeArchive(ctx, dev, w, values, options) }))
}

// WriteArchive is [SaveArchive] to a writer.
func WriteArchive(ctx context.Context, dev *nd.Device, w io.Writer, values map[string]nd.Value, options ...ArchiveOption) error {
	if w == nil {
		return named("", errNilWriter)
	}
	return named("", writeArchive(ctx, dev, w, values, options))
}

func writeArchive(ctx context.Context, dev *nd.Device, w io.Writer, values map[string]nd.Value, options []ArchiveOption) error {
	names := slices.Sorted(maps.Keys(values))
	for _, name := range names {
		if !fs.ValidPath(name+extension) || strings.ContainsAny(name, "\\\x00") {
			return fmt.Errorf("%q cannot name an array, because it is not a relative path in UTF-8 that is safe to unpack", name)
		}
	}
	z := zip.NewWriter(w)
	for _, name := range names {
		// A fixed time, the first that zip has, gives equal arrays equal files.
		h := &zip.FileHeader{Name: name + extension, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		for _, option := range options {
			if option != nil {
				option.applyTo(h)
			}
		}
		member, err := z.CreateHeader(h)
		if err == nil {
			err = write(ctx, dev, member, values[name])
		}
		if err != nil {
			return fmt.Errorf("array %.80q: %w", name, err)
		}
	}
	return z.Close()
}
