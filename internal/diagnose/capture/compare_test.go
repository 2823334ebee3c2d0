package capture

import (
	"math"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/clove/clove/nd"
)

func TestCompare(t *testing.T) {
	type pair struct {
		ID   int32
		Spin [2]float32
	}
	nan, inf, negativeZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	above1 := func(ulp uint32) float32 { return math.Float32frombits(math.Float32bits(1) + ulp) }
	const tiny = math.SmallestNonzeroFloat32
	padded, _ := nd.StructOf(nd.Field{Name: "a", Type: nd.Uint8}, nd.Field{Name: "_pad1", Type: nd.Uint8})
	for name, c := range map[string]struct {
		got, want *Array
		tolerance Tolerance
		text      string // empty if they agree
	}{
		"NaNs and zeros":  {arrayOf(nan, negativeZero), arrayOf(-nan, 0), Tolerance{}, ""},
		"first and worst": {arrayOf(1, above1(1), above1(5)), arrayOf[float32](1, 1, 1), Tolerance{}, "2 of 3 elements differ\nfirst: x[1] is 1.0000001, not 1 (1 ULP)\nworst: x[2] is 1.0000006, not 1 (5 ULP)\nlargest absolute difference: 5.96e-07"},
		"within ULP":      {arrayOf(above1(5)), arrayOf[float32](1), Tolerance{ULP: 5}, ""},
		"past ULP":        {arrayOf(above1(4), above1(5)), arrayOf[float32](1, 1), Tolerance{ULP: 4}, "1 of 2 elements differ\nfirst: x[1]"},
		"across zero":     {arrayOf[float32](-tiny), arrayOf[float32](tiny), Tolerance{}, "(2 ULP)"},
		"half":            {arrayOf(float16.Frombits(0x3c02)), arrayOf(float16.Frombits(0x3c00)), Tolerance{}, "is 1.0019531, not 1 (2 ULP)"},
		"infinity":        {arrayOf(inf), arrayOf(math.MaxFloat64), Tolerance{9, inf, 1}, "x[0] is inf, not 1.7976931348623157e+308"},
		"NaN":             {arrayOf(nan), arrayOf(1.0), Tolerance{math.MaxUint64, 1, 1}, "x[0] is nan, not 1"},
		"absolute":        {arrayOf(1e-9), arrayOf(-1e-9), Tolerance{ATol: 3e-9}, ""},
		"relative":        {arrayOf(100.0, 1), arrayOf(101.0, 2), Tolerance{RTol: 0.01}, "1 of 2 elements differ\nfirst: x[1]"},
		"as isclose":      {arrayOf(13.0, 14, 0), arrayOf(8.0, 8, 8), Tolerance{ATol: 1, RTol: 0.5}, "2 of 3 elements differ\nfirst: x[1]"},
		"integers":        {arrayOf[int8](-128), arrayOf[int8](127), Tolerance{ULP: 999, ATol: 254}, "x[0] is -128, not 127\nlargest absolute difference: 255"},
		"long integers":   {arrayOf[int64](-1<<63 + 1), arrayOf[int64](-1 << 63), Tolerance{}, "is -9223372036854775807, not -9223372036854775808"},
		"one level":       {arrayOf[uint8](7), arrayOf[uint8](8), Tolerance{ATol: 1}, ""},
		"complex":         {arrayOf[complex64](1 + 2i), arrayOf[complex64](1 + 3i), Tolerance{}, "x[0].imag is 2, not 3"},
		"struct":          {arrayOf(pair{1, [2]float32{2, 3}}), arrayOf(pair{1, [2]float32{2, 4}}), Tolerance{}, "x[0].Spin[1] is 3, not 4"},
		"padding":         {&Array{padded, []int{1}, []byte{1, 2}}, &Array{padded, []int{1}, []byte{1, 3}}, Tolerance{}, ""},
		"two axes":        {&Array{nd.Uint8, []int{2, 3}, []byte{0, 0, 0, 0, 0, 1}}, &Array{nd.Uint8, []int{2, 3}, make([]byte, 6)}, Tolerance{}, "x[1, 2] is 1, not 0"},
	} {
		text := ""
		if d := c.tolerance.compare(c.got, c.want); d != nil {
			text = d.describe("x")
		}
		if (text == "") != (c.text == "") || !strings.Contains(text, c.text) {
			t.Errorf("%s: got %q, want %q", name, text, c.text)
		}
	}
}

func TestValuesInJSON(t *testing.T) {
	for want, a := range map[string]*Array{
		`[[0.1,"NaN"],["-Infinity",1e+21]]`: arrayOf(complex(0.1, math.NaN()), complex(math.Inf(-1), 1e21)),
		`["Infinity"]`:                      arrayOf(float16.Inf(1)),
		`[[1,2,3],[4,5,6]]`:                 {nd.Uint8, []int{2, 3}, []byte{1, 2, 3, 4, 5, 6}},
		`-1`:                                {nd.Int8, nil, []byte{255}},
		`[]`:                                {nd.Int8, []int{1 << 40, 0}, nil},
	} {
		if text, err := a.MarshalJSON(); err != nil || string(text) != want {
			t.Errorf("got %s, %v; want %s", text, err, want)
		}
	}
}

func TestInitializerStaysWithinItsBraces(t *testing.T) {
	for text, ok := range map[string]bool{
		"{1, -2.5e+3f, {.a = 0x10, .b[1] = 2}}": true, "{}": true,
		"{1": false, "{1}}": false, "{1}, b = {2}": false, "{1}; {2}": false, "{f(1)}": false, "{1 /*}": false, "{\n#define a\n}": false,
	} {
		if err := checkInitializer(text); (err == nil) != ok {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
