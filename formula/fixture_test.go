package formula_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/clove/clove/nd"
)

// The fixtures are NumPy's answers. scripts/oracle/generate.py writes them.

type group struct {
	Name   string
	Inputs map[string]tensor
	Cases  []answer
}

// answer is a formula, and one of: its results, the exception that it raises, or its str().
type answer struct {
	Formula string
	Results []tensor
	Refusal string
	Text    string
	// DependsOnLayout allows the refusal of a write whose effect depends on NumPy's layout.
	DependsOnLayout bool
}

type tensor struct {
	Name   string // of a field
	Type   string
	Fields []tensor
	Shape  []int
	Data   []byte
	// Bounds has, for each element, the log2 of the error that it may have. Without them
	// the bits must be equal, except those of a NaN.
	Bounds []int
}

func readGroups(t testing.TB, topic string) (groups []group) {
	t.Helper()
	packed, err := os.ReadFile("testdata/" + topic + ".json.gz")
	if err != nil {
		t.Fatal(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(text).Decode(&groups)
	}
	if err != nil {
		t.Fatal(err)
	}
	return groups
}

var numericTypes = []nd.DType{
	nd.Bool, nd.Int8, nd.Int16, nd.Int32, nd.Int64, nd.Uint8, nd.Uint16, nd.Uint32, nd.Uint64,
	nd.Float16, nd.Float32, nd.Float64, nd.Complex64, nd.Complex128,
}

func (x tensor) dtype() nd.DType {
	if i := slices.IndexFunc(numericTypes, func(t nd.DType) bool { return t.String() == x.Type }); i >= 0 {
		return numericTypes[i]
	}
	var fields []nd.Field
	for _, f := range x.Fields {
		fields = append(fields, nd.Field{Name: f.Name, Type: f.dtype(), Shape: f.Shape})
	}
	t, _ := nd.StructOf(fields...) // the zero DType matches nothing
	return t
}

func (x tensor) upload(t testing.TB, dev *nd.Device) *nd.Array {
	t.Helper()
	a, err := nd.Empty(dev, x.dtype(), x.Shape...)
	if err == nil {
		t.Cleanup(func() { _ = a.Close() })
		err = nd.WriteBytes(t.Context(), a, x.Data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// mismatch returns the first way in which an array differs from x, or nil.
func (x tensor) mismatch(t testing.TB, got *nd.Array) error {
	dtype := x.dtype()
	if got.DType() != dtype || !slices.Equal(got.Shape(), x.Shape) {
		return fmt.Errorf("got %v %v, want %v %v", got.DType(), got.Shape(), dtype, x.Shape)
	}
	data := make([]byte, len(x.Data))
	if err := nd.ReadBytes(t.Context(), got.Device(), data, got); err != nil {
		return err
	}
	for i := range got.Size() {
		a, b := data[i*dtype.Size():][:dtype.Size()], x.Data[i*dtype.Size():][:dtype.Size()]
		if x.Bounds != nil {
			if p, q, bound := numberIn(dtype, a), numberIn(dtype, b), math.Ldexp(1, x.Bounds[i]); !near(dtype, p, q, bound) {
				return fmt.Errorf("element %d is %v, want %v within %g", i, p, q, bound)
			}
		} else if !identical(dtype, a, b) {
			return fmt.Errorf("element %d has the bytes %x, want %x, in %v", i, a, b, got)
		}
	}
	return nil
}

func numberIn(t nd.DType, memory []byte) complex128 {
	switch t {
	case nd.Float16:
		return complex(float64(float16.Frombits(binary.LittleEndian.Uint16(memory)).Float32()), 0)
	case nd.Float32:
		return complex(float64(math.Float32frombits(binary.LittleEndian.Uint32(memory))), 0)
	case nd.Float64:
		return complex(math.Float64frombits(binary.LittleEndian.Uint64(memory)), 0)
	case nd.Complex64:
		return complex(real(numberIn(nd.Float32, memory)), real(numberIn(nd.Float32, memory[4:])))
	}
	return complex(real(numberIn(nd.Float64, memory)), real(numberIn(nd.Float64, memory[8:])))
}

func near(t nd.DType, got, want complex128, bound float64) bool {
	finite := func(z complex128) bool { return !cmplx.IsInf(z) && !cmplx.IsNaN(z) }
	if t.Kind() == 'c' && !finite(want) {
		// Which part of a complex sum or product is NaN depends on the order.
		return !finite(got)
	}
	return got == want || cmplx.IsNaN(got) && cmplx.IsNaN(want) || cmplx.Abs(got-want) <= bound
}

func identical(t nd.DType, got, want []byte) bool {
	switch t.Kind() {
	case 'f', 'c':
		same := func(a, b float64) bool {
			return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
		}
		a, b := numberIn(t, got), numberIn(t, want)
		return same(real(a), real(b)) && same(imag(a), imag(b))
	case 'V': // the padding may differ
		for _, f := range t.Fields() {
			count, size := 1, f.Type.Size()
			for _, n := range f.Shape {
				count *= n
			}
			for at := f.Offset; at < f.Offset+count*size; at += size {
				if !identical(f.Type, got[at:at+size], want[at:at+size]) {
					return false
				}
			}
		}
		return true
	}
	return bytes.Equal(got, want)
}
