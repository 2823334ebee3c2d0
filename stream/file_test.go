package stream_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
	"github.com/clove/clove/stream"
)

func header(descr, fortran, shape string) []byte {
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n",
		fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", descr, fortran, shape))
}

func encoded(t testing.TB, start []byte, order binary.ByteOrder, data []float32) []byte {
	file, err := binary.Append(start, order, data)
	ndtest.Check(t, err)
	return file
}

func written(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "x.npy")
	ndtest.Check(t, os.WriteFile(path, data, 0o600))
	return path
}

func opened(t testing.TB, path string) nd.Expr {
	r, err := npy.Open(path)
	ndtest.Check(t, err)
	t.Cleanup(func() { ndtest.Check(t, r.Close()) })
	return stream.File(r)
}

func zipped(t *testing.T, file []byte, method uint16) []byte {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	w, err := z.CreateHeader(&zip.FileHeader{Name: "x.npy", Method: method})
	ndtest.Check(t, err)
	_, err = w.Write(file)
	ndtest.Check(t, errors.Join(err, z.Close()))
	return archive.Bytes()
}

func member(t *testing.T, archive []byte) nd.Expr {
	a, err := npy.NewArchive(bytes.NewReader(archive), int64(len(archive)))
	ndtest.Check(t, err)
	r, err := a.Open("x")
	ndtest.Check(t, err)
	return stream.File(r)
}

func saved(t *testing.T, dev *nd.Device, path string) []float32 {
	t.Helper()
	a, err := npy.Load(t.Context(), dev, path)
	ndtest.Check(t, err)
	defer a.Close()
	return ndtest.Get[float32](t, dev, a)
}

func TestEveryWayOfSavingGivesTheSameResult(t *testing.T) {
	const rows, columns = 30_000, 6
	dev, xs, small := onHost(t, nd.MemoryLimit(200<<10)), wholeNumbers(rows*columns, 1), stream.ChunkBytes(32<<10)
	transposed, sums, want := make([]float32, len(xs)), make([]float32, columns), make([]float32, len(xs))
	for i, v := range xs {
		transposed[i%columns*rows+i/columns] = v
		sums[i%columns] += v
	}
	for i, v := range xs {
		want[i] = v - sums[i%columns]
	}
	for name, file := range map[string][]byte{
		"plain":      encoded(t, header("<f4", "False", "(30000, 6)"), binary.LittleEndian, xs),
		"big-endian": encoded(t, header(">f4", "False", "(30000, 6)"), binary.BigEndian, xs),
		"Fortran":    encoded(t, header(">f4", "True", "(30000, 6)"), binary.BigEndian, transposed),
	} {
		for where, x := range map[string]nd.Expr{
			"file": opened(t, written(t, file)), "savez": member(t, zipped(t, file, zip.Store)), "compressed": member(t, zipped(t, file, zip.Deflate)),
		} {
			path, centred := filepath.Join(t.TempDir(), "out.npy"), nd.Sub(x, nd.Sum(x, nd.Axis(0)))
			ndtest.Check(t, stream.Save(t.Context(), dev, path, centred, small))
			if !slices.Equal(saved(t, ndtest.Device(t), path), want) {
				t.Errorf("%s %s: the saved result is wrong", name, where)
			}
			got := make([]float32, len(xs))
			if err := stream.Read(t.Context(), dev, got, centred, small); name == "Fortran" && where == "compressed" {
				ndtest.WantError(t, err, "compressed", "(Fortran)", "numpy.savez")
			} else if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s %s: the slice is wrong, with the error %v", name, where, err)
			}
		}
	}
}

func TestNumPysOwnFilesStreamAsTheyLoad(t *testing.T) {
	dev := onHost(t)
	for _, file := range []string{"numbers.npz", "shapes.npz", "structs.npz"} {
		archive, err := npy.OpenArchive(filepath.Join("..", "npy", "testdata", file))
		ndtest.Check(t, err)
		defer archive.Close()
		for _, name := range archive.Names() {
			r, err := archive.Open(name)
			ndtest.Check(t, err)
			streamed, err := stream.Eval(t.Context(), dev, stream.File(r), stream.ChunkBytes(64))
			ndtest.Check(t, err)
			loaded, err := r.Load(t.Context(), dev)
			ndtest.Check(t, err)
			var got, want bytes.Buffer
			ndtest.Check(t, errors.Join(npy.Write(t.Context(), dev, &got, streamed), npy.Write(t.Context(), dev, &want, loaded)))
			if !bytes.Equal(got.Bytes(), want.Bytes()) {
				t.Errorf("%s[%s] differs", file, name)
			}
		}
	}
}

func TestAPipeIsReadOnce(t *testing.T) {
	dev, xs := onHost(t), slices.Repeat([]float32{2}, 5000)
	r, err := npy.NewReader(bytes.NewBuffer(encoded(t, header("<f4", "False", "(5000,)"), binary.LittleEndian, xs)))
	ndtest.Check(t, err)
	if got := read[float32](t, dev, nd.Sum(stream.File(r)), stream.ChunkBytes(1<<10)); got[0] != 10_000 {
		t.Errorf("the sum is %v, want 10000", got)
	}
	_, err = stream.Eval(t.Context(), dev, stream.File(r))
	ndtest.WantError(t, err, "only once")
	_, err = r.Load(t.Context(), dev)
	ndtest.WantError(t, err, "only once")
}

func TestSaveMayReplaceItsInput(t *testing.T) {
	dev, xs := onHost(t), wholeNumbers(5000, 2)
	path := written(t, encoded(t, header("<f4", "False", "(5000,)"), binary.LittleEndian, xs))
	ndtest.Check(t, stream.Save(t.Context(), dev, path, opened(t, path).Flip(), stream.ChunkBytes(1<<10)))
	if slices.Reverse(xs); !slices.Equal(saved(t, dev, path), xs) {
		t.Error("the file is not reversed")
	}
}

func TestNoPartOfADamagedMemberGivesAResult(t *testing.T) {
	dev := ndtest.Device(t)
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		for _, fortran := range []string{"False", "True"} {
			archive := zipped(t, encoded(t, header("<f4", fortran, "(50, 40)"), binary.LittleEndian, wholeNumbers(2000, 3)), method)
			const checksumAt = 16 // in the directory's entry
			archive[bytes.LastIndex(archive, []byte("PK\x01\x02"))+checksumAt] ^= 1
			for _, part := range []string{"1:", ":-1", "::-1", "3", ":, 0"} {
				x := member(t, archive).Slice(part)
				if sum, err := stream.Eval(t.Context(), dev, nd.Sum(x)); sum != nil || !errors.Is(err, zip.ErrChecksum) {
					t.Errorf("method %d, Fortran %s, the sum of [%s]: got %v", method, fortran, part, err)
				}
				dst := make([]float32, x.Size())
				err := stream.Read(t.Context(), dev, dst, nd.Add(nd.Abs(x), 1), stream.ChunkBytes(1<<10))
				if !errors.Is(err, zip.ErrChecksum) || slices.Max(dst) != 0 {
					t.Errorf("method %d, Fortran %s, reading [%s]: got %v, and elements up to %v", method, fortran, part, err, slices.Max(dst))
				}
			}
		}
	}
}

func TestADamagedInputIsAnErrorAndLeavesTheOutputAlone(t *testing.T) {
	dev, file := onHost(t), encoded(t, header("<f4", "False", "(5000,)"), binary.LittleEndian, wholeNumbers(5000, 3))
	path := written(t, file)
	shrunk := opened(t, path)
	ndtest.Check(t, os.Truncate(path, 15_000))
	pipe, err := npy.NewReader(bytes.NewBuffer(file[:len(file)-1]))
	ndtest.Check(t, err)
	flipped := zipped(t, file, zip.Store)
	flipped[9000] ^= 1
	closed, err := npy.NewReader(bytes.NewReader(file))
	ndtest.Check(t, err)
	ofClosed := stream.File(closed)
	ndtest.Check(t, closed.Close())
	out := written(t, []byte("old"))
	for _, c := range []struct {
		x     nd.Expr
		cause error
	}{{shrunk, io.ErrUnexpectedEOF}, {stream.File(pipe), io.ErrUnexpectedEOF}, {member(t, flipped), zip.ErrChecksum}, {ofClosed, nd.ErrClosed}} {
		if err := stream.Save(t.Context(), dev, out, nd.Neg(c.x), stream.ChunkBytes(1<<10)); !errors.Is(err, c.cause) {
			t.Errorf("got %v, want %v", err, c.cause)
		}
	}
	if sum, err := stream.Eval(t.Context(), dev, nd.Sum(shrunk), stream.ChunkBytes(1<<10)); sum != nil || err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v and %v, want an error that names the file", sum, err)
	}
	left, _ := os.ReadDir(filepath.Dir(out))
	if data, _ := os.ReadFile(out); string(data) != "old" || len(left) != 1 || dev.Stats().InUse != 0 {
		t.Errorf("the output holds %.20q, beside %v, with %+v", data, left, dev.Stats())
	}
}

// counting writes a file of the int64 values 0 to n-1.
func counting(t testing.TB, n int) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "counting.npy"))
	ndtest.Check(t, err)
	w := bufio.NewWriter(file)
	_, _ = w.Write(header("<i8", "False", fmt.Sprintf("(%d,)", n))) // Flush reports any error
	for i := range uint64(n) {
		_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), i))
	}
	ndtest.Check(t, errors.Join(w.Flush(), file.Close()))
	return file.Name()
}

func TestTheSumOfAFileFourTimesTheLimitIsRightInFlatMemory(t *testing.T) {
	limit := 8 << 20
	if os.Getenv("CLOVE_TUNING") != "" || ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("does not depend on the tier")
	} else if ndtest.IsFull() {
		limit = 1 << 30
	}
	dev, n := ndtest.Open(t, nd.MemoryLimit(limit)), 4*limit/8
	x := opened(t, counting(t, n))
	var heap []int
	watch := func(s stream.Status) {
		if float64(len(heap)) < 8*s.Fraction {
			var m runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&m)
			heap = append(heap, int(m.HeapAlloc))
		}
	}
	watch(stream.Status{Fraction: 1})
	got, err := stream.Scalar[int](t.Context(), dev, nd.Sum(x), stream.Progress(watch))
	if want := n / 2 * (n - 1); err != nil || got != want {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	// The host engine's arrays are on the heap too.
	if growth := slices.Max(heap) - heap[0]; len(heap) < 8 || growth > min(limit*3/2, 300<<20)+1<<20 || heap[7] > heap[4]+1<<20 {
		t.Errorf("the heap went through %v bytes, for a file of %d", heap, 8*n)
	}
}
