package nd_test

import (
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clove/clove/nd"
)

// ufuncCase is one call, as scripts/elementwise/fixtures.py recorded it.
type ufuncCase struct {
	Func string
	Args []*ufuncValue
	Want *ufuncValue // nil where NumPy refuses
	Loop []string    // types to which casting the arguments first changes nothing
}

type ufuncValue struct {
	Type      string
	Shape     []int
	At        int
	Weak      bool
	Unchecked []int

	data []byte
}

var ufuncTypes = map[string]nd.DType{
	"bool": nd.Bool, "int8": nd.Int8, "int16": nd.Int16, "int32": nd.Int32, "int64": nd.Int64,
	"uint8": nd.Uint8, "uint16": nd.Uint16, "uint32": nd.Uint32, "uint64": nd.Uint64,
	"float16": nd.Float16, "float32": nd.Float32, "float64": nd.Float64,
	"complex64": nd.Complex64, "complex128": nd.Complex128,
}

func (v *ufuncValue) count() int {
	n := 1
	for _, length := range v.Shape {
		n *= length
	}
	return n
}

// element returns element i of the value, repeated without end.
func (v *ufuncValue) element(i int) []byte {
	size := ufuncTypes[v.Type].Size()
	return v.data[i%v.count()*size:][:size]
}

func (v *ufuncValue) show(i int) any { return judge{dtype: ufuncTypes[v.Type]}.show(v.element(i)) }

func (c *ufuncCase) String() string {
	var args []string
	for _, arg := range c.Args {
		if arg.Weak {
			args = append(args, fmt.Sprint("weak ", arg.Type, " ", arg.show(0)))
		} else {
			args = append(args, arg.Type)
		}
	}
	return c.Func + "(" + strings.Join(args, ", ") + ")"
}

// leavesZeroSignsOpen reports whether a zero part of a complex result takes its
// sign from the order of the steps: after an underflow, or from a NaN's sign.
func (c *ufuncCase) leavesZeroSignsOpen(i int) bool {
	power := c.Func == "Pow" || c.Func == "FloatPower"
	return slices.ContainsFunc(c.Args, func(arg *ufuncValue) bool {
		j := judge{dtype: ufuncTypes[arg.Type]}
		return j.inexact() && slices.ContainsFunc(j.parts(arg.element(i)), func(x float64) bool {
			return x != 0 && j.ulp(x) == j.ulp(0) || power && math.IsInf(x, 0)
		})
	})
}

func loadUfuncCases(t *testing.T) []*ufuncCase {
	read := func(name string) []byte {
		file, err := os.Open("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		unzipped, err := gzip.NewReader(file)
		if err != nil {
			t.Fatal(err)
		}
		data, err := io.ReadAll(unzipped)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var cases []*ufuncCase
	if err := json.Unmarshal(read("elementwise.json.gz"), &cases); err != nil {
		t.Fatal(err)
	}
	data := read("elementwise.bin.gz")
	for _, c := range cases {
		for _, v := range append(slices.Clip(c.Args), c.Want) {
			if v != nil {
				v.data = data[v.At:]
			}
		}
	}
	return cases
}

// ufuncRun evaluates cases on one device.
type ufuncRun struct {
	dev *nd.Device
	// length is what every vector is repeated to, so that a batch is one kernel
	// with both whole tiles and a remainder.
	length int

	mu     sync.Mutex
	arrays map[string]*nd.Array
	worst  map[string]float64
}

func decoded[T any](t *testing.T, data []byte) (x T) {
	if _, err := binary.Decode(data, binary.LittleEndian, &x); err != nil {
		t.Fatal(err)
	}
	return x
}

// stretched is the shape that a value of c takes in this run.
func (r *ufuncRun) stretched(c *ufuncCase, v *ufuncValue) []int {
	if len(v.Shape) == 1 && !slices.ContainsFunc(c.Args, func(arg *ufuncValue) bool { return len(arg.Shape) > 1 }) {
		return []int{r.length}
	}
	return v.Shape
}

func (r *ufuncRun) operand(t *testing.T, v *ufuncValue, shape []int) nd.Expr {
	if v.Weak {
		switch v.Type {
		case "bool":
			return nd.AsExpr(decoded[bool](t, v.data))
		case "int64":
			return nd.AsExpr(int(decoded[int64](t, v.data)))
		case "float64":
			return nd.AsExpr(decoded[float64](t, v.data))
		}
		return nd.AsExpr(decoded[complex128](t, v.data))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := fmt.Sprint(v.Type, v.At, shape)
	if r.arrays[key] == nil {
		a, err := nd.Zeros(r.dev, ufuncTypes[v.Type], shape...)
		if err != nil {
			t.Fatal(err)
		}
		var data []byte
		for i := range a.Expr().Size() {
			data = append(data, v.element(i)...)
		}
		if err := nd.WriteBytes(t.Context(), a, data); err != nil {
			t.Fatal(err)
		}
		r.arrays[key] = a
	}
	return r.arrays[key].Expr()
}

func (r *ufuncRun) expr(t *testing.T, c *ufuncCase) nd.Expr {
	var args []nd.Expr
	for _, arg := range c.Args {
		args = append(args, r.operand(t, arg, r.stretched(c, arg)))
	}
	return c.build(args)
}

// checkType compares all that is known before evaluation, and reports whether
// the case is left to evaluate.
func (r *ufuncRun) checkType(t *testing.T, c *ufuncCase) bool {
	e := r.expr(t, c)
	switch err := e.Err(); {
	case c.Want == nil && (err != nil || c.Func == "Pow"): // a negative exponent is found in the data
		return err == nil
	case c.Want == nil:
		t.Errorf("%v is %v, but NumPy refuses it", c, e.DType())
	case err != nil:
		t.Errorf("%v: %v", c, err)
	case e.DType().String() != c.Want.Type || !slices.Equal(e.Shape(), r.stretched(c, c.Want)):
		t.Errorf("%v is %v %v, want %v %v", c, e.DType(), e.Shape(), c.Want.Type, r.stretched(c, c.Want))
	case c.Want.Type != "bool" && isWeakExpr(e) != c.Want.Weak:
		t.Errorf("%v: weak is %v, want %v", c, isWeakExpr(e), c.Want.Weak)
	default:
		return true
	}
	return false
}

func isWeakExpr(e nd.Expr) bool {
	wide := e.DType() == nd.Int64 || e.DType() == nd.Uint64 || e.DType() == nd.Float64 || e.DType() == nd.Complex128
	return wide && nd.Add(e, complex64(0)).DType() == nd.Complex64
}

// evaluate checks the values of cases in one evaluation.
func (r *ufuncRun) evaluate(t *testing.T, cases []*ufuncCase) {
	var values []nd.Value
	for _, c := range cases {
		values = append(values, r.expr(t, c))
	}
	results, err := nd.EvalAll(t.Context(), r.dev, values...)
	if cases[0].Want == nil {
		if err == nil || !strings.Contains(err.Error(), "negative integer power") {
			t.Errorf("%v: got the error %v, want one about a negative power", cases[0], err)
		}
		return
	}
	if err != nil {
		t.Fatalf("%v: %v", cases, err)
	}
	for i, a := range results {
		got := make([]byte, a.Expr().Size()*a.DType().Size())
		if err := nd.ReadBytes(t.Context(), r.dev, got, a); err != nil {
			t.Fatal(err)
		}
		if err := a.Close(); err != nil {
			t.Fatal(err)
		}
		r.checkValues(t, cases[i], got)
	}
}

func (r *ufuncRun) checkValues(t *testing.T, c *ufuncCase, got []byte) {
	j, count := newJudge(c, r.dev), c.Want.count()
	size, worst := j.dtype.Size(), 0.0
	excused := make([]bool, count)
	for _, i := range c.Want.Unchecked {
		excused[i] = true
	}
	var wrong []string
	for i := range len(got) / size {
		if excused[i%count] {
			continue
		}
		element := got[i*size:][:size]
		distance := j.distance(element, c.Want.data[i%count*size:][:size])
		if distance > j.tolerance && j.dtype.Kind() == 'c' && c.leavesZeroSignsOpen(i) {
			lenient := j
			lenient.zeroSigns = false
			distance = lenient.distance(element, c.Want.element(i))
		}
		worst = max(worst, distance)
		if distance > j.tolerance || distance != distance {
			excused[i%count] = true // its repeats would add nothing
			var args []any
			for _, arg := range c.Args {
				args = append(args, arg.show(i))
			}
			wrong = append(wrong, fmt.Sprintf("\n\tof %v is %v, want %v (%.3g ULP)", args, j.show(element), c.Want.show(i), distance))
		}
	}
	if len(wrong) > 0 {
		t.Errorf("%v has %d wrong:%s", c, len(wrong), strings.Join(wrong[:min(len(wrong), 6)], ""))
	}
	if j.tolerance > 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		key := c.Func + " " + c.Want.Type
		r.worst[key] = max(r.worst[key], worst)
	}
}
