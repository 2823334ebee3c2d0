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

	"github.com/clove/clove/internal/base/atomicfile"
	"github.com/clove/clove/internal/npyfile"
	"github.com/clove/clove/nd"
)

// ArchiveOption changes how an archive is written.
type ArchiveOption interface{ applyTo(*zip.FileHeader) }

// Compressed deflates an archive's arrays, as numpy.savez_compressed does.
var Compressed ArchiveOption = compressed{}

type compressed struct{}

func (compressed) applyTo(h *zip.FileHeader) { h.Method = zip.Deflate }

// SaveArchive computes values, one at a time in the order of their names, and
// writes them to an .npz file. It replaces the whole file, and treats it as [Save] does.
func SaveArchive(ctx context.Context, dev *nd.Device, path string, values map[string]nd.Value, options ...ArchiveOption) error {
	return npyfile.Named(path, atomicfile.Write(path, func(w io.Writer) error { return writeArchive(ctx, dev, w, &zip.Reader{}, values, options) }))
}

// UpdateArchive is [SaveArchive], except that it keeps all the other members of an archive that
// is there. A value whose name the archive has takes that array's place, and is compressed if
// that was. If another writer replaces the archive meanwhile, the update fails.
func UpdateArchive(ctx context.Context, dev *nd.Device, path string, values map[string]nd.Value, options ...ArchiveOption) error {
	before, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && before.Size() == 0 {
		return SaveArchive(ctx, dev, path, values, options...)
	}
	old, err := OpenArchive(path)
	if err != nil {
		return err
	}
	defer old.Close()
	return npyfile.Named(path, atomicfile.Write(path, func(w io.Writer) error {
		if err := writeArchive(ctx, dev, w, old.directory, values, options); err != nil {
			return err
		}
		if now, err := os.Stat(path); err != nil || !os.SameFile(before, now) || !before.ModTime().Equal(now.ModTime()) {
			return errors.New("another writer changed the archive during the update, and its work would be lost; try again")
		}
		return old.Close() // Windows cannot replace an open file
	}))
}

// WriteArchive is [SaveArchive] to a writer.
func WriteArchive(ctx context.Context, dev *nd.Device, w io.Writer, values map[string]nd.Value, options ...ArchiveOption) error {
	if w == nil {
		return npyfile.Named("", errNilWriter)
	}
	return npyfile.Named("", writeArchive(ctx, dev, w, &zip.Reader{}, values, options))
}

// writeArchive writes the members of old in their order, with values in place of those of the same
// names, and then the other values.
func writeArchive(ctx context.Context, dev *nd.Device, w io.Writer, old *zip.Reader, values map[string]nd.Value, options []ArchiveOption) error {
	names := slices.Sorted(maps.Keys(values))
	for _, name := range names {
		if !fs.ValidPath(name+extension) || strings.ContainsAny(name, "\\\x00") {
			return fmt.Errorf("%q cannot name an array, because it is not a relative path in UTF-8 that is safe to unpack", name)
		}
	}
	z, written := zip.NewWriter(w), map[string]bool{}
	add := func(name string, method uint16) error {
		if written[name] {
			return nil
		}
		written[name] = true
		// A fixed time, the first that zip has, gives equal arrays equal files.
		h := &zip.FileHeader{Name: name + extension, Method: method, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		for _, option := range options {
			if option != nil {
				option.applyTo(h)
			}
		}
		member, err := z.CreateHeader(h)
		if err == nil {
			err = npyfile.Write(ctx, dev, member, values[name])
		}
		if err != nil {
			return fmt.Errorf("array %.80q: %w", name, err)
		}
		return nil
	}
	for _, member := range old.File {
		name, isArray := arrayName(member)
		var err error
		switch _, replaced := values[name]; {
		case !isArray || !replaced:
			err = copyMember(ctx, z, member)
		case member.Method == zip.Store:
			err = add(name, zip.Store)
		default:
			err = add(name, zip.Deflate)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := add(name, zip.Store); err != nil {
			return err
		}
	}
	return errors.Join(z.SetComment(old.Comment), z.Close())
}

// copyMember copies a member as it is stored, with its checksum.
func copyMember(ctx context.Context, z *zip.Writer, member *zip.File) error {
	from, err := member.OpenRaw()
	if err != nil {
		return err
	}
	// The extra fields may hold the member's old offset, which would contradict the new one.
	header := member.FileHeader
	header.Extra = nil
	to, err := z.CreateRaw(&header)
	if err != nil || strings.HasSuffix(member.Name, "/") {
		return err
	}
	return npyfile.CopyAll(ctx, to, from)
}
