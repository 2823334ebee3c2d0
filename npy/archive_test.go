package npy_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

func TestArchiveListsItsArrays(t *testing.T) {
	a := fixture(t, "shapes.npz")
	if want := []string{"single", "empty", "hollow", "deepest", "fortran", "bools"}; !slices.Equal(a.Names(), want) {
		t.Errorf("got %q, want %q", a.Names(), want)
	}
	_, err := a.Open("x")
	if ndtest.WantError(t, err, `no array is named "x"`, `"hollow"`); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want ErrNotExist", err)
	}
	ndtest.Check(t, a.Close())
	_, err = a.Open("single")
	ndtest.WantError(t, err, "closed")
}

func TestArchiveHoldsNumPysFiles(t *testing.T) {
	dev, path := ndtest.Device(t), filepath.Join(t.TempDir(), "out.npz")
	values := map[string]nd.Value{"é/x": ndtest.From(t, dev, series(24, fives[int16]), 2, 3, 4), "a": load(t, "shapes.npz", "single")}
	for method, options := range map[uint16][]npy.ArchiveOption{zip.Store: nil, zip.Deflate: {npy.Compressed}} {
		ndtest.Check(t, npy.SaveArchive(t.Context(), dev, path, values, options...))
		z, err := zip.OpenReader(path)
		ndtest.Check(t, err)
		data, err := fs.ReadFile(z, "é/x.npy")
		ndtest.Check(t, errors.Join(err, z.Close()))
		if len(z.File) != 2 || z.File[0].Name != "a.npy" || z.File[1].Method != method || !bytes.Equal(data, member(t, "numbers.npz", "int16")) {
			t.Errorf("method %d: got %d members, and %q", method, len(z.File), data)
		}
	}
}

func TestNamesThatUnpackElsewhereAreRefused(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []int32{1})
	for _, name := range []string{"../x", "/x", `..\x`, "a\x00b", "\xff"} {
		ndtest.WantError(t, npy.WriteArchive(t.Context(), dev, io.Discard, map[string]nd.Value{name: x}), "cannot name an array")
	}
}

// rawArchive has one member, x, whose entry in the directory need not be true.
func rawArchive(t *testing.T, h zip.FileHeader, data []byte) *npy.Archive {
	var buffer bytes.Buffer
	z := zip.NewWriter(&buffer)
	h.Name = "x.npy"
	w, err := z.CreateRaw(&h)
	ndtest.Check(t, err)
	_, err = w.Write(data)
	ndtest.Check(t, errors.Join(err, z.Close()))
	a, err := npy.NewArchive(bytes.NewReader(buffer.Bytes()), int64(buffer.Len()))
	ndtest.Check(t, err)
	return a
}

func TestArchiveThatPromisesTooMuchIsRefusedAtOnce(t *testing.T) {
	const huge = 1 << 40
	stored := file(headerOf("'|u1'", "(1000000000,)"), 1, 2, 3)
	n := uint64(len(stored))
	deflated := append([]byte{1, byte(n), 0, ^byte(n), 0xff}, stored...) // one literal block
	for _, c := range []struct {
		header zip.FileHeader
		data   []byte
		want   string
	}{
		{zip.FileHeader{CompressedSize64: n, UncompressedSize64: n}, stored, "promises"},
		{zip.FileHeader{CompressedSize64: huge, UncompressedSize64: huge}, stored, "promises"},
		{zip.FileHeader{Method: zip.Deflate, CompressedSize64: n + 5, UncompressedSize64: huge}, deflated, "promises"},
		{zip.FileHeader{Method: 14, CompressedSize64: n, UncompressedSize64: n}, stored, "compression method 14"},
		{zip.FileHeader{Flags: 1, CompressedSize64: n, UncompressedSize64: n}, stored, "encrypted"},
	} {
		_, err := rawArchive(t, c.header, c.data).Open("x")
		ndtest.WantError(t, err, c.want)
	}
}

func TestDamagedArchivesAreRefused(t *testing.T) {
	data, err := os.ReadFile(filepath.Join("testdata", "shapes.npz"))
	ndtest.Check(t, err)
	_, err = npy.NewArchive(bytes.NewReader(data), int64(len(data)/2))
	ndtest.WantError(t, err, "truncated")
	_, err = npy.OpenArchive(filepath.Join("testdata", "version1.npy"))
	ndtest.WantError(t, err, "version1.npy: not an .npz file")

	data = bytes.Replace(data, []byte("\n\x00\x01\x02\xff"), []byte("\n\x01\x01\x02\xff"), 1)
	a, err := npy.NewArchive(bytes.NewReader(data), int64(len(data)))
	ndtest.Check(t, err)
	if _, err = a.Load(t.Context(), ndtest.Device(t), "bools"); !errors.Is(err, zip.ErrChecksum) {
		t.Errorf("got %v, want ErrChecksum", err)
	}
}

// zipOf makes an archive from pairs of a name and contents.
func zipOf(t *testing.T, method uint16, pairs ...string) []byte {
	var buffer bytes.Buffer
	z := zip.NewWriter(&buffer)
	for pair := range slices.Chunk(pairs, 2) {
		w, err := z.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		ndtest.Check(t, err)
		_, err = io.WriteString(w, pair[1])
		ndtest.Check(t, err)
	}
	ndtest.Check(t, z.Close())
	return buffer.Bytes()
}

func archiveOf(t *testing.T, data []byte) *npy.Archive {
	a, err := npy.NewArchive(bytes.NewReader(data), int64(len(data)))
	ndtest.Check(t, err)
	return a
}

func bytesFile(elements ...byte) string {
	return string(file(headerOf("'|u1'", fmt.Sprintf("(%d,)", len(elements))), elements...))
}

func expectMembers(t *testing.T, a *npy.Archive, names []string, want ...[]uint8) {
	t.Helper()
	if !slices.Equal(a.Names(), names) {
		t.Fatalf("got the arrays %q, want %q", a.Names(), names)
	}
	for i, name := range names {
		array, err := a.Load(t.Context(), ndtest.Device(t), name)
		ndtest.Check(t, err)
		expect(t, array, want[i], len(want[i]))
	}
}

func TestAMemberNeedsNoExtension(t *testing.T) {
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		a := archiveOf(t, zipOf(t, method, "w", bytesFile(0, 1, 2), "README", "some text", "v.bin", bytesFile(3), "w.npy", bytesFile(9), "dir/", ""))
		expectMembers(t, a, []string{"w", "v.bin"}, []uint8{0, 1, 2}, []uint8{3})
	}
}

func TestUpdateKeepsTheOtherMembers(t *testing.T) {
	dev, path := ndtest.Device(t), filepath.Join(t.TempDir(), "d.npz")
	values := map[string]nd.Value{"w": ndtest.From(t, dev, []uint8{7, 8}), "a": ndtest.From(t, dev, []uint8{5})}
	ndtest.Check(t, os.WriteFile(path, zipOf(t, zip.Deflate, "w", bytesFile(0), "dir/", "", "notes", "text", "b.npy", bytesFile(1, 1)), 0o600))
	ndtest.Check(t, npy.UpdateArchive(t.Context(), dev, path, values))
	data, err := os.ReadFile(path)
	ndtest.Check(t, err)
	expectMembers(t, archiveOf(t, data), []string{"w", "b", "a"}, []uint8{7, 8}, []uint8{1, 1}, []uint8{5})
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	ndtest.Check(t, err)
	if notes, err := fs.ReadFile(z, "notes"); string(notes) != "text" || len(z.File) != 5 || z.File[0].Method != zip.Deflate {
		t.Errorf("the notes are %q, %v, among %d members; the first has method %d", notes, err, len(z.File), z.File[0].Method)
	}

	ndtest.Check(t, os.WriteFile(path, data[:len(data)/2], 0o600))
	ndtest.WantError(t, npy.UpdateArchive(t.Context(), dev, path, values), "truncated")
	if left, _ := os.ReadFile(path); !bytes.Equal(left, data[:len(data)/2]) {
		t.Error("an archive that cannot be read was replaced")
	}
}

func TestNoSlabOfADamagedMemberIsGiven(t *testing.T) {
	for _, order := range []string{"False", "True"} {
		data := zipOf(t, zip.Store, "x.npy", string(file("{'descr': '|u1', 'fortran_order': "+order+", 'shape': (3, 2)}", []byte("abcdef")...)))
		r, err := archiveOf(t, bytes.Replace(data, []byte("abcdef"), []byte("Abcdef"), 1)).Open("x")
		ndtest.Check(t, err)
		if slab, err := r.Next(t.Context(), ndtest.Device(t), 1); slab != nil || !errors.Is(err, zip.ErrChecksum) {
			t.Errorf("in Fortran order %s: got %v, %v", order, slab, err)
		}
	}
}
