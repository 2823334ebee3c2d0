package capture

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/clove/clove/internal/base/atomicfile"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

const (
	formatName   = "clove-launch"
	version      = 1
	manifestFile = "launch.json"
	sourceFile   = "source.cl"
	// Deflate cannot shrink data by more than this factor.
	maxDeflation = 1032
)

// A label is what every version of the manifest has.
type label struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type manifest struct {
	label
	*Launch
}

type hexBytes []byte

func (b hexBytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b), nil }

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

// Save writes a capture file, whole or not at all.
func (l *Launch) Save(ctx context.Context, path string) error { return l.save(ctx, path, zip.Deflate) }

func (l *Launch) save(ctx context.Context, path string, method uint16) error {
	if err := l.validate(); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return l.write(ctx, w, method) })
}

func (l *Launch) write(ctx context.Context, w io.Writer, method uint16) error {
	listed := *l
	listed.Args = slices.Clone(l.Args)
	var arrays []*Array
	files := map[*Array]string{}
	place := func(a *Array, folder string, i int) string {
		if a != nil && files[a] == "" {
			arrays, files[a] = append(arrays, a), fmt.Sprintf("%s/%d.npy", folder, i)
		}
		return files[a]
	}
	for i := range listed.Args {
		a := &listed.Args[i]
		a.DataFile, a.ResultFile = place(a.Data, "data", i), place(a.Result, "result", i)
	}
	text, err := json.MarshalIndent(manifest{label{formatName, version}, &listed}, "", "  ")
	if err != nil {
		return err
	}
	if len(text) >= maxManifest {
		return fmt.Errorf("%s would have %d bytes, more than the limit of %d", manifestFile, len(text)+1, maxManifest)
	}
	host, err := nd.Open("host")
	if err != nil {
		return err
	}
	defer host.Close()

	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	create := func(name string) (io.Writer, error) {
		// With the earliest date that zip has, equal launches make equal files.
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
	}
	for _, file := range [][2]string{{manifestFile, string(text) + "\n"}, {sourceFile, l.Source}} {
		member, err := create(file[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(member, file[1]); err != nil {
			return err
		}
	}
	for _, a := range arrays {
		member, err := create(files[a])
		if err != nil {
			return err
		}
		array, err := a.Upload(ctx, host)
		if err != nil {
			return err
		}
		if err := errors.Join(npy.Write(ctx, host, member, array), array.Close()); err != nil {
			return err
		}
	}
	return archive.Close()
}

// IsLaunch reports whether an archive has a launch's manifest.
func IsLaunch(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == manifestFile })
}

// Load reads a capture file.
func Load(ctx context.Context, path string) (*Launch, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	l, err := read(ctx, file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

type fileReader struct {
	members map[string]*zip.File
	size    int64
}

func read(ctx context.Context, from io.ReaderAt, size int64) (*Launch, error) {
	archive, err := zip.NewReader(from, size)
	if err != nil {
		return nil, fmt.Errorf("not a captured launch, or one that is cut short or damaged: %w", err)
	}
	r := fileReader{map[string]*zip.File{}, size}
	for _, member := range archive.File {
		r.members[member.Name] = member
	}
	text, err := r.text(manifestFile, maxManifest)
	if err != nil {
		return nil, fmt.Errorf("not a captured launch, or a damaged one: %w", err)
	}
	var head label
	l := new(Launch)
	switch err := json.Unmarshal(text, &head); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	case head.Format != formatName || head.Version < 1:
		return nil, fmt.Errorf("not a captured launch: %s says format %q, version %d", manifestFile, head.Format, head.Version)
	case head.Version > version:
		return nil, fmt.Errorf("the capture has version %d, and this Clove reads up to %d; update Clove", head.Version, version)
	}
	if err := json.Unmarshal(text, l); err != nil {
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	}
	if len(l.Args) > maxArguments {
		return nil, l.validate()
	}
	source, err := r.text(sourceFile, maxSource)
	if err != nil {
		return nil, err
	}
	l.Source = string(source)
	if err := r.arrays(ctx, l); err != nil {
		return nil, err
	}
	return l, l.validate()
}

// open returns a member and the size that it claims, which archive/zip holds it to.
func (r *fileReader) open(name string, limit uint64) (io.ReadCloser, int, error) {
	member := r.members[name]
	switch {
	case member == nil:
		return nil, 0, fmt.Errorf("there is no %q in the archive", name)
	case member.UncompressedSize64 > limit:
		return nil, 0, fmt.Errorf("%q has %d bytes, more than the limit of %d", name, member.UncompressedSize64, limit)
	case member.UncompressedSize64/maxDeflation > min(member.CompressedSize64, uint64(r.size)):
		return nil, 0, fmt.Errorf("%q is damaged: it cannot hold the %d bytes that it claims", name, member.UncompressedSize64)
	}
	contents, err := member.Open()
	if err != nil {
		return nil, 0, fmt.Errorf("%q: %w", name, err)
	}
	return contents, int(member.UncompressedSize64), nil
}

func (r *fileReader) text(name string, limit uint64) ([]byte, error) {
	contents, _, err := r.open(name, limit)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	text, err := io.ReadAll(contents)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", name, err)
	}
	return text, nil
}

// arrays reads all headers before any elements, so that too much is refused at once.
func (r *fileReader) arrays(ctx context.Context, l *Launch) error {
	var totals [2]int
	for _, a := range l.Args {
		for i, name := range []string{a.DataFile, a.ResultFile} {
			if name == "" {
				continue
			}
			err := r.array(name, func(_ *npy.Reader, bytes int, _ io.Reader) error {
				if totals[i] += bytes; totals[i] > MaxBytes {
					return errTooLarge
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	host, err := nd.Open("host")
	if err != nil {
		return err
	}
	defer host.Close()
	loaded := map[string]*Array{}
	for i := range l.Args {
		a := &l.Args[i]
		for _, name := range []string{a.DataFile, a.ResultFile} {
			if name == "" || loaded[name] != nil {
				continue
			}
			err := r.array(name, func(header *npy.Reader, _ int, rest io.Reader) error {
				array, err := header.Load(ctx, host)
				if err != nil {
					return err
				}
				defer array.Close()
				if _, err := io.Copy(io.Discard, rest); err != nil { // the checksum is tested at the end
					return err
				}
				loaded[name], err = Download(ctx, host, array)
				return err
			})
			if err != nil {
				return err
			}
		}
		a.Data, a.Result, a.DataFile, a.ResultFile = loaded[a.DataFile], loaded[a.ResultFile], "", ""
	}
	return nil
}

// array reads the header of a .npy member, and calls use with the bytes that it needs in memory.
func (r *fileReader) array(name string, use func(header *npy.Reader, bytes int, rest io.Reader) error) error {
	const maxHeader, maxPadding = 2 << 20, 8
	contents, size, err := r.open(name, MaxBytes+maxHeader)
	if err != nil {
		return err
	}
	defer contents.Close()
	header, err := npy.NewReader(contents)
	if err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	bytes := float64(header.DType().Size())
	for _, n := range header.Shape() {
		bytes *= float64(n)
	}
	if bytes > maxPadding*float64(size) {
		return fmt.Errorf("%q is cut short: its header promises %.0f bytes, and it has %d", name, bytes, size)
	}
	if err := use(header, int(bytes), contents); err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	return nil
}
