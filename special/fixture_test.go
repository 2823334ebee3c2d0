package special_test

import (
	"compress/gzip"
	"encoding/json"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
)

// A fixture is a file that scripts/special_fixtures.py wrote, by columns.
type fixture struct {
	orders    []float64
	arguments []complex128
	results   [][]expected
}

// expected is a value, and the size against which its error is measured.
type expected struct {
	value complex128
	size  float64
}

type number float64

func (n *number) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	*n = number(x)
	return err
}

// load reads a fixture. For a simulator it keeps about a dozen rows.
func load(t testing.TB, name string) fixture {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", name+".json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var rows [][]number
	if err := json.NewDecoder(text).Decode(&rows); err != nil {
		t.Fatal(err)
	}
	f := fixture{results: make([][]expected, len(rows[0])/3-1)}
	stride := 1
	if ndtest.IsSimulator(ndtest.Device(t)) {
		stride = len(rows)/12 + 1
	}
	for part := range slices.Chunk(rows, stride) {
		row := part[0]
		f.orders = append(f.orders, float64(row[0]))
		f.arguments = append(f.arguments, complex(float64(row[1]), float64(row[2])))
		for k := range f.results {
			at := row[3+3*k:]
			f.results[k] = append(f.results[k], expected{complex(float64(at[0]), float64(at[1])), float64(at[2])})
		}
	}
	return f
}

func hasNaN(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }

// errorOf is infinite if got is NaN, or overflows, where the other does not.
func (e expected) errorOf(got complex128) float64 {
	switch {
	case hasNaN(e.value) && hasNaN(got), got == e.value:
		return 0
	case hasNaN(e.value) || hasNaN(got):
		return math.Inf(1)
	case cmplx.IsInf(e.value):
		// A part that is far smaller than the other has no digits to compare.
		if math.IsInf(real(got), 0) && real(got) == real(e.value) || math.IsInf(imag(got), 0) && imag(got) == imag(e.value) {
			return 0
		}
		return math.Inf(1)
	}
	// Below the normal numbers the spacing is fixed.
	return cmplx.Abs(got-e.value) / max(e.size, 0x1p-1022)
}
