package npy_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/x448/float16"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

func fixture(t testing.TB, file string) *npy.Archive {
	t.Helper()
	a, err := npy.OpenArchive(filepath.Join("testdata", file))
	ndtest.Check(t, err)
	t.Cleanup(func() { ndtest.Check(t, a.Close()) })
	return a
}

// member returns the .npy file that NumPy wrote into an archive.
func member(t testing.TB, file, name string) []byte {
	t.Helper()
	z, err := zip.OpenReader(filepath.Join("testdata", file))
	ndtest.Check(t, err)
	defer z.Close()
	data, err := fs.ReadFile(z, name+".npy")
	ndtest.Check(t, err)
	return data
}

func load(t *testing.T, file, name string) *nd.Array {
	t.Helper()
	a, err := fixture(t, file).Load(t.Context(), ndtest.Device(t), name)
	ndtest.Check(t, err)
	return a
}

// expect checks an array, and closes it.
func expect[T any](t *testing.T, a *nd.Array, want []T, shape ...int) {
	t.Helper()
	defer a.Close()
	dtype, err := nd.DTypeOf[T]()
	ndtest.Check(t, err)
	if a.DType() != dtype || !slices.Equal(a.Shape(), shape) {
		t.Fatalf("got %v %v, want %v %v", a.Shape(), a.DType(), shape, dtype)
	}
	if diff := cmp.Diff(want, ndtest.Get[T](t, a.Device(), a)); diff != "" {
		t.Errorf("elements differ (-want +got):\n%s", diff)
	}
}

func series[T any](n int, element func(i int) T) []T {
	xs := make([]T, n)
	for i := range xs {
		xs[i] = element(i)
	}
	return xs
}

// file makes a version 1 file with any header.
func file(header string, data ...byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), []byte(header), data)
}

func headerOf(descr, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
}

func testNumbers[T any](t *testing.T, name string, element func(i int) T) {
	t.Run(name, func(t *testing.T) {
		want := series(24, element)
		expect(t, load(t, "numbers.npz", name), want, 2, 3, 4)
		expect(t, load(t, "numbers.npz", name+"-big"), want, 2, 3, 4)
		// On a driver, each type's transpose is one more kernel to build.
		if ndtest.IsHost(ndtest.Device(t)) || ndtest.IsFull() || name == "int8" || name == "complex64" {
			expect(t, load(t, "numbers.npz", name+"-fortran"), want, 2, 3, 4)
		}
		expectFile(t, ndtest.From(t, ndtest.Device(t), want, 2, 3, 4), member(t, "numbers.npz", name))
	})
}

func fives[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](i int) T {
	return T(5 * i)
}

func TestEveryTypeIsReadAndWrittenAsNumPyDoes(t *testing.T) {
	testNumbers(t, "bool", func(i int) bool { return i%3 == 1 })
	testNumbers(t, "int8", fives[int8])
	testNumbers(t, "int16", fives[int16])
	testNumbers(t, "int32", fives[int32])
	testNumbers(t, "int64", fives[int64])
	testNumbers(t, "uint8", fives[uint8])
	testNumbers(t, "uint16", fives[uint16])
	testNumbers(t, "uint32", fives[uint32])
	testNumbers(t, "uint64", fives[uint64])
	testNumbers(t, "float16", func(i int) float16.Float16 { return float16.Fromfloat32(float32(5 * i)) })
	testNumbers(t, "float32", fives[float32])
	testNumbers(t, "float64", fives[float64])
	testNumbers(t, "complex64", func(i int) complex64 { return complex(float32(5*i), float32(-i)) })
	testNumbers(t, "complex128", func(i int) complex128 { return complex(float64(5*i), float64(-i)) })
}

func TestSingleEmptyAndDeepShapes(t *testing.T) {
	expect(t, load(t, "shapes.npz", "single"), []float32{2.5})
	expect(t, load(t, "shapes.npz", "empty"), []int32{}, 0)
	expect(t, load(t, "shapes.npz", "hollow"), []float32{}, 3, 0, 2)
	expect(t, load(t, "shapes.npz", "deepest"), []uint8{7}, slices.Repeat([]int{1}, 32)...)
	for _, name := range []string{"single", "empty", "hollow", "deepest"} {
		expectFile(t, load(t, "shapes.npz", name), member(t, "shapes.npz", name))
	}
}

func TestAnyByteButZeroIsTrue(t *testing.T) {
	got := make([]byte, 4)
	ndtest.Check(t, nd.ReadBytes(t.Context(), ndtest.Device(t), got, load(t, "shapes.npz", "bools")))
	if want := []byte{0, 1, 1, 1}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

type link struct {
	Kind   int8    `nd:"kind"`
	Weight float32 `nd:"weight"`
}

type particle struct {
	Alive bool        `nd:"alive"`
	Mass  float64     `nd:"mass"`
	Cell  [2][3]int16 `nd:"cell"`
	Links [2]link     `nd:"links"`
	Wave  complex64   `nd:"wave"`
	Tag   uint8       `nd:"tag"`
}

func particles() []particle {
	return series(6, func(i int) particle {
		c, x := int16(300*i), float32(i)
		return particle{
			Alive: i%2 == 1, Mass: float64(i) + 0.5, Cell: [2][3]int16{{c, c - 1, c - 2}, {c - 3, c - 4, c - 5}},
			Links: [2]link{{int8(-i), x + 0.25}, {int8(-i), x + 0.75}}, Wave: complex(x, 2), Tag: uint8(200 + i),
		}
	})
}

type oddNames struct {
	Size  uint8 `nd:"größe"`
	Quote uint8 `nd:"it's \"a\"\\\n"`
}

func TestStructsComeInGosLayout(t *testing.T) {
	for _, name := range []string{"aligned", "packed", "big", "fortran"} {
		t.Run(name, func(t *testing.T) { expect(t, load(t, "structs.npz", name), particles(), 2, 3) })
	}
	type gaps struct {
		A int16 `nd:"a"`
		B bool  `nd:"b"`
	}
	expect(t, load(t, "structs.npz", "gaps"), []gaps{{-2, true}, {300, false}}, 2)
	type titled struct {
		A uint8 `nd:"a"`
		B uint8 `nd:"b"`
	}
	expect(t, load(t, "structs.npz", "titled"), []titled{{1, 2}}, 1)
	type nested struct {
		A [3][2]uint8 `nd:"a"`
	}
	expect(t, load(t, "structs.npz", "nested"), []nested{{[3][2]uint8{{1, 2}, {3, 4}, {5, 6}}}}, 1)
	expect(t, load(t, "structs.npz", "latin"), []oddNames{{1, 2}}, 1)
}

func TestFormatVersions(t *testing.T) {
	loadFile := func(name string) *nd.Array {
		a, err := npy.Load(t.Context(), ndtest.Device(t), filepath.Join("testdata", name))
		ndtest.Check(t, err)
		return a
	}
	type ascii struct {
		T float32 `nd:"t"`
	}
	type unicode struct {
		T float32 `nd:"温度"`
	}
	expect(t, loadFile("version1.npy"), []ascii{{1.5}, {-2}}, 2)
	expect(t, loadFile("version2.npy"), []ascii{{1.5}, {-2}}, 2)
	expect(t, loadFile("version3.npy"), []unicode{{1.5}, {-2}}, 2)
}

func TestHeadersOfOtherWriters(t *testing.T) {
	for _, header := range []string{
		"{'descr': '<u2', 'fortran_order': False, 'shape': (1L, 2L), }\n",
		"{u'descr': u'=u2', u'fortran_order': True, u'shape': (1, 2,)}",
		`{"shape":(1,2),"fortran_order":False,"descr":"u2"}` + "  \r\n",
	} {
		a, err := npy.Read(t.Context(), ndtest.Device(t), bytes.NewReader(file(header, 1, 0, 0, 1)))
		ndtest.Check(t, err)
		expect(t, a, []uint16{1, 256}, 1, 2)
	}
}

func TestArraysFollowEachOtherInAStream(t *testing.T) {
	dev := ndtest.Device(t)
	data := slices.Concat(member(t, "numbers.npz", "int16"), member(t, "shapes.npz", "single"))
	for _, stream := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data))} {
		first, err := npy.Read(t.Context(), dev, stream)
		ndtest.Check(t, err)
		expect(t, first, series(24, fives[int16]), 2, 3, 4)
		second, err := npy.Read(t.Context(), dev, stream)
		ndtest.Check(t, err)
		expect(t, second, []float32{2.5})
		if _, err = npy.Read(t.Context(), dev, stream); !errors.Is(err, io.EOF) {
			t.Errorf("at the end: got %v, want io.EOF", err)
		}
	}
}

func TestSlabsAlongTheFirstAxis(t *testing.T) {
	dev, all := ndtest.Device(t), series(42, func(i int) int16 { return int16(i) })
	var rowMajor bytes.Buffer
	ndtest.Check(t, npy.Write(t.Context(), dev, &rowMajor, ndtest.From(t, dev, all, 7, 3, 2)))
	for name, open := range map[string]func() (*npy.Reader, error){
		"stream":           func() (*npy.Reader, error) { return npy.NewReader(&rowMajor) },
		"Fortran, file":    func() (*npy.Reader, error) { return npy.NewReader(bytes.NewReader(member(t, "shapes.npz", "fortran"))) },
		"Fortran, archive": func() (*npy.Reader, error) { return fixture(t, "shapes.npz").Open("fortran") },
	} {
		t.Run(name, func(t *testing.T) {
			r, err := open()
			ndtest.Check(t, err)
			if r.DType() != nd.Int16 || !slices.Equal(r.Shape(), []int{7, 3, 2}) {
				t.Errorf("got %v %v", r.Shape(), r.DType())
			}
			for want := range slices.Chunk(all, 18) {
				slab, err := r.Next(t.Context(), dev, 3)
				ndtest.Check(t, err)
				expect(t, slab, want, len(want)/6, 3, 2)
			}
			if _, err := r.Next(t.Context(), dev, 3); !errors.Is(err, io.EOF) {
				t.Errorf("after the last slab: got %v, want io.EOF", err)
			}
			ndtest.Check(t, r.Close())
			ndtest.Check(t, r.Close())
			if _, err := r.Load(t.Context(), dev); !errors.Is(err, nd.ErrClosed) {
				t.Errorf("after Close: got %v, want ErrClosed", err)
			}
		})
	}
}

func TestRefusedSlabLeavesTheReaderUsable(t *testing.T) {
	dev := ndtest.Device(t)
	r, err := fixture(t, "numbers.npz").Open("int8-fortran")
	ndtest.Check(t, err)
	_, err = r.Next(t.Context(), dev, 1)
	ndtest.WantError(t, err, "Fortran order", "compressed")
	_, err = r.Next(t.Context(), dev, 0)
	ndtest.WantError(t, err, "at least 1 row")
	whole, err := r.Load(t.Context(), dev)
	ndtest.Check(t, err)
	expect(t, whole, series(24, fives[int8]), 2, 3, 4)

	r, err = fixture(t, "shapes.npz").Open("single")
	ndtest.Check(t, err)
	_, err = r.Next(t.Context(), dev, 1)
	ndtest.WantError(t, err, "no rows")
}

func TestUnsupportedArraysAreRefusedByName(t *testing.T) {
	archive := fixture(t, "refused.npz")
	for name, want := range map[string]string{
		"objects": "pickled", "text": "strings", "bytes": "strings", "dates": "datetime64", "durations": "timedelta64",
		"long": "long doubles", "complexlong": "complex long doubles", "void": "raw bytes",
		"field": `field "name": strings`, "deep": "33 dimensions are more than the limit of 32",
	} {
		_, err := archive.Open(name)
		ndtest.WantError(t, err, `refused.npz["`+name+`"]`, want)
	}
}

var badFiles = []struct {
	want string
	data []byte
}{
	{"it is empty", nil},
	{"not a .npy file", []byte("x,y\n1,2\n")},
	{"not a .npy file", []byte("1")},
	{".npz", []byte("PK\x03\x04\x14\x00\x00\x00")},
	{"pickled", []byte("\x80\x04\x95\x00\x00\x00\x00\x00")},
	{"version 4.0", []byte("\x93NUMPY\x04\x00\x00\x00")},
	{"more than the limit", []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff")},
	{"promises (1000000000000) float64", file(headerOf("'<f8'", "(1000000000000,)"), 0)},
	{"too large", file(headerOf("'<f8'", "(4294967296, 4294967296)"))},
	{"too large", file(headerOf("'<c16'", "(1152921504606846976,)"))},
	{"64-bit integer", file(headerOf("'<f8'", "(99999999999999999999,)"))},
	{"leading zeros", file(headerOf("'|u1'", "(1,002, 3)"), 1, 2, 3, 4, 5, 6)},
	{"leading zeros", file(headerOf("[('a', '|u1', (01,))]", "()"), 1)},
	{"shape (a tuple)", file(headerOf("'|u1'", "(1)"), 1)},
	{"unknown element type", file(headerOf("'>float32'", "()"))},
	{"long doubles", file(headerOf("'g'", "()"))},
	{"datetime64 values", file(headerOf("'datetime64[ns]'", "()"))},
	{"negative", file(headerOf("'<f8'", "(-2, -3)"))},
	{"tuple of integers", file(headerOf("'<f8'", "('2',)"))},
	{`unknown element type "<i3"`, file(headerOf("'<i3'", "()"))},
	{"unknown element type", file(headerOf("''", "()"))},
	{"list of fields", file(headerOf("[('a',)]", "()"))},
	{"list of fields", file(headerOf("3", "()"))},
	{"at least one field", file(headerOf("[]", "()"))},
	{"repeated", file(headerOf("[('a', '|u1'), ('a', '|u1')]", "()"))},
	{"at most 65536 bytes", file(headerOf("[('a', '<f8', (100000000000,))]", "()"))},
	{"more than the limit", file(headerOf("[('a', '|u1'), ('', '|V2000000000')]", "(0,)"))},
	{"nested more than", file(strings.Repeat("[", 60000))},
	{"expected a dictionary", file("{'descr': '<f8', 'shape': ()}")},
	{"expected a colon", file("{'descr', '<f8'}")},
	{"rest of a string", file("{'descr")},
	{"expected the end", file(headerOf("'|u1'", "()") + "x")},
}

func TestBadFilesAreRefusedAtOnce(t *testing.T) {
	for _, bad := range badFiles {
		path := filepath.Join(t.TempDir(), "bad.npy")
		ndtest.Check(t, os.WriteFile(path, bad.data, 0o600))
		_, err := npy.Open(path)
		ndtest.WantError(t, err, "npy: "+path+": ", bad.want)
	}
	if _, err := npy.Open(filepath.Join("testdata", "absent.npy")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want ErrNotExist", err)
	}
	_, err := npy.Open("testdata")
	ndtest.WantError(t, err, "testdata")
	_, err = npy.NewReader(nil)
	ndtest.WantError(t, err, "nil")
}

func TestTruncationAtAnyByteIsNamedAndLeaksNothing(t *testing.T) {
	dev, data := ndtest.Open(t), member(t, "numbers.npz", "int16")
	for n := 1; n < len(data); n++ {
		for _, r := range []io.Reader{bytes.NewReader(data[:n]), bytes.NewBuffer(data[:n])} {
			_, err := npy.Read(t.Context(), dev, r)
			if ndtest.WantError(t, err, "truncated"); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%d bytes: got %v, want ErrUnexpectedEOF", n, err)
			}
		}
	}
	if used := dev.Stats().InUse; used != 0 {
		t.Errorf("%d bytes are still in use", used)
	}
}

func TestLoadHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := npy.Load(ctx, ndtest.Device(t), filepath.Join("testdata", "version1.npy")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func TestHeadersMayUseAnySpellingThatNumPyReads(t *testing.T) {
	read := func(descr, shape string, data ...byte) *nd.Array {
		a, err := npy.Read(t.Context(), ndtest.Device(t), bytes.NewReader(file(headerOf(descr, shape), data...)))
		ndtest.Check(t, err)
		return a
	}
	expect(t, read("'<d'", "(1,)", 0, 0, 0, 0, 0, 0, 0xf8, 0x3f), []float64{1.5}, 1)
	expect(t, read("'>d'", "(1,)", 0x3f, 0xf8, 0, 0, 0, 0, 0, 0), []float64{1.5}, 1)
	expect(t, read("'float64'", "(1,)", 0, 0, 0, 0, 0, 0, 0xf8, 0x3f), []float64{1.5}, 1)
	expect(t, read("'?'", "(2,)", 0, 1), []bool{false, true}, 2)
	expect(t, read("'B'", "(+1, 0x2)", 200, 1), []uint8{200, 1}, 1, 2)
	expect(t, read("'b'", "((1),)", 200), []int8{-56}, 1)
	for descr, want := range map[string]nd.DType{
		"bool": nd.Bool, "short": nd.Int16, "=i": nd.Int32, "int": nd.Int64, "Q": nd.Uint64, "e": nd.Float16, "single": nd.Float32,
		"float": nd.Float64, "F": nd.Complex64, "complex": nd.Complex128, "uint16": nd.Uint16,
	} {
		a := read("'"+descr+"'", "(00,)")
		if a.DType() != want {
			t.Errorf("%s is read as %v, want %v", descr, a.DType(), want)
		}
		ndtest.Check(t, a.Close())
	}
}
