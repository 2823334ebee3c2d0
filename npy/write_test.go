package npy_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

func written(t testing.TB, dev *nd.Device, v nd.Value) []byte {
	t.Helper()
	var buffer bytes.Buffer
	ndtest.Check(t, npy.Write(t.Context(), dev, &buffer, v))
	return buffer.Bytes()
}

// expectFile checks that a value is written byte for byte as NumPy wrote it.
func expectFile(t *testing.T, v nd.Value, want []byte) {
	t.Helper()
	if got := written(t, ndtest.Device(t), v); !bytes.Equal(got, want) {
		t.Errorf("wrote\n%q\nand NumPy wrote\n%q", got, want)
	}
}

func TestStructsAreWrittenAlignedWithZeroPadding(t *testing.T) {
	dev := ndtest.Device(t)
	a := ndtest.From(t, dev, particles(), 2, 3)
	memory := make([]byte, a.Size()*a.DType().Size())
	ndtest.Check(t, nd.ReadBytes(t.Context(), dev, memory, a))
	memory[1], memory[len(memory)-1] = 0xaa, 0xbb
	ndtest.Check(t, nd.WriteBytes(t.Context(), a, memory))
	expectFile(t, a, member(t, "structs.npz", "aligned"))
}

func TestFieldNamesStayText(t *testing.T) {
	dev := ndtest.Device(t)
	a, err := npy.Read(t.Context(), dev, bytes.NewReader(written(t, dev, ndtest.From(t, dev, []oddNames{{1, 2}}))))
	ndtest.Check(t, err)
	expect(t, a, []oddNames{{1, 2}}, 1)
}

func TestLongHeaderTakesVersion2(t *testing.T) {
	dev := ndtest.Device(t)
	dtype, err := nd.StructOf(series(4000, func(i int) nd.Field { return nd.Field{Name: fmt.Sprint("field", i), Type: nd.Uint8} })...)
	ndtest.Check(t, err)
	a, err := nd.Empty(dev, dtype, 0)
	ndtest.Check(t, err)
	data := written(t, dev, a)
	r, err := npy.NewReader(bytes.NewReader(data))
	ndtest.Check(t, err)
	if data[6] != 2 || len(data)%64 != 0 || r.DType() != dtype {
		t.Errorf("got version %d, %d bytes and %d fields", data[6], len(data), len(r.DType().Fields()))
	}
}

func TestSaveComputesAnExpression(t *testing.T) {
	dev, path := ndtest.Device(t), filepath.Join(t.TempDir(), "out.npy")
	x := ndtest.From(t, dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	ndtest.Check(t, npy.Save(t.Context(), dev, path, nd.Mul(x.T(), 2)))
	a, err := npy.Load(t.Context(), dev, path)
	ndtest.Check(t, err)
	expect(t, a, []int32{2, 8, 4, 10, 6, 12}, 3, 2)
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	dev, folder := ndtest.Device(t), t.TempDir()
	path := filepath.Join(folder, "out")
	ndtest.Check(t, os.WriteFile(path, []byte("old"), 0o600))
	x, closed := ndtest.From(t, dev, []int32{1, 2}), ndtest.From(t, dev, []int32{1})
	ndtest.Check(t, closed.Close())
	for i, bad := range []nd.Value{closed, x.Reshape(3), nd.Take(x, x), nil, (*nd.Array)(nil)} {
		var buffer bytes.Buffer
		if npy.Save(t.Context(), dev, path, bad) == nil || npy.Write(t.Context(), dev, &buffer, bad) == nil ||
			npy.SaveArchive(t.Context(), dev, path, map[string]nd.Value{"a": x, "b": bad}) == nil {
			t.Errorf("bad value %d was saved", i)
		}
		entries, err := os.ReadDir(folder)
		ndtest.Check(t, err)
		if data, _ := os.ReadFile(path); string(data) != "old" || len(entries) != 1 || buffer.Len() > 0 {
			t.Errorf("bad value %d left %q, %d files and %d written bytes", i, data, len(entries), buffer.Len())
		}
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("full")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWritersErrorIsReturned(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []int32{1, 2})
	for _, room := range []int{0, 130} {
		if err := npy.Write(t.Context(), dev, &fullDisk{room}, x); !errors.Is(err, errFull) {
			t.Errorf("Write with room for %d bytes: got %v", room, err)
		}
		if err := npy.WriteArchive(t.Context(), dev, &fullDisk{room}, map[string]nd.Value{"x": x}); !errors.Is(err, errFull) {
			t.Errorf("WriteArchive with room for %d bytes: got %v", room, err)
		}
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLargeArraysAreStreamed(t *testing.T) {
	dev, err := nd.Open("host") // where a second copy on the device would count too
	ndtest.Check(t, err)
	defer dev.Close()
	const rows, columns = 2_500_003, 5
	const size = 4 * rows * columns
	want := series(rows*columns, func(i int) int32 { return int32(i) })
	a := ndtest.From(t, dev, want, columns, rows)
	if n := allocatedBy(func() { ndtest.Check(t, npy.Write(t.Context(), dev, io.Discard, a)) }); n > size/4 {
		t.Errorf("writing %d bytes allocated %d", size, n)
	}
	rowMajor := written(t, dev, a)
	fortran := bytes.Replace(rowMajor, []byte("False, 'shape': (5, 2500003)"), []byte("True , 'shape': (2500003, 5)"), 1)
	for i, data := range [][]byte{rowMajor, fortran} {
		var b *nd.Array
		if n := allocatedBy(func() { b, err = npy.Read(t.Context(), dev, bytes.NewReader(data)) }); n > size*3/2 {
			t.Errorf("reading %d bytes allocated %d", size, n)
		}
		ndtest.Check(t, err)
		if !slices.Equal(ndtest.Get[int32](t, dev, []nd.Value{b, b.T()}[i]), want) {
			t.Errorf("the elements of file %d differ", i)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	dev := ndtest.Device(b)
	little := written(b, dev, ndtest.From(b, dev, make([]float32, 1<<24), 4096, 4096))
	for name, data := range map[string][]byte{
		"plain":      little,
		"big-endian": bytes.Replace(little, []byte("<f4"), []byte(">f4"), 1),
		"Fortran":    bytes.Replace(little, []byte("False"), []byte("True "), 1),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				a, err := npy.Read(b.Context(), dev, bytes.NewReader(data))
				ndtest.Check(b, errors.Join(err, dev.Wait(b.Context()), a.Close()))
			}
		})
	}
}
