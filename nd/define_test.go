package nd_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clove/clove/internal/gogen/stamp"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// halveSpec describes a function in both languages that fails on an odd number.
func halveSpec() nd.FuncSpec {
	return nd.FuncSpec{
		Version: 1,
		Name:    "halve",
		Params:  []nd.Param{{Name: "n", Type: nd.Int32}},
		Results: []nd.Param{{Type: nd.Int32}},
		OpenCL:  `void halve(clove_fault fault, int n, int* r) { if (n & 1) clove_fail(fault, 0, n, 0); *r = n / 2; }`,
		Faults:  []string{"{a} is odd"},
		Loop: func(b nd.Batch) {
			halves := nd.Result[int32](b, 0)
			for i, n := range nd.Arg[int32](b, 0) {
				if n&1 != 0 {
					panic(fmt.Sprint(n, " is odd"))
				}
				halves[i] = n / 2
			}
		},
	}
}

// fillSpec describes an index function that sets out[i] to len(in) + k.
func fillSpec() nd.FuncSpec {
	number := nd.ParamOf[int32]("", "")
	return nd.FuncSpec{
		Version: 1,
		Name:    "fill",
		Params:  []nd.Param{number.Slice(false), number.Slice(true), number},
		OpenCL:  `void fill(long i, global int* in, long in_len, global int* out, long out_len, int k) { out[i] = in_len + k; }`,
		Loop: func(b nd.Batch) {
			for _, i := range b.Numbers() {
				nd.Arg[int32](b, 1)[i] = int32(len(nd.Arg[int32](b, 0))) + nd.Arg[int32](b, 2)[0]
			}
		},
	}
}

func TestHandWrittenFunctionFusesAndFails(t *testing.T) {
	dev, halve := ndtest.Open(t), nd.Define(halveSpec())
	x := ndtest.From(t, dev, []int16{1, -4, 9})
	before := dev.Stats().Launches
	y := ndtest.Eval(t, dev, nd.Add(halve.Call(nd.Mul(x, 2)), 1))
	if launches := dev.Stats().Launches - before; launches != 1 {
		t.Errorf("%d launches, want 1", launches)
	}
	if got := ndtest.Get[int32](t, dev, y); !slices.Equal(got, []int32{2, -3, 10}) {
		t.Errorf("got %v", got)
	}
	_, err := nd.Get[int32](t.Context(), dev, halve.Call(x.Slice("1:")))
	ndtest.WantError(t, err, "halve: 9 is odd")
}

// A constant that follows padding is what NVIDIA's compiler can lose.
func TestIdentityWithPaddingSurvivesFusedReductions(t *testing.T) {
	type span struct {
		Odd  uint8
		Low  float32
		Even uint8
		High float32
	}
	join := func(a, b span) span {
		return span{a.Odd | b.Odd, min(a.Low, b.Low), a.Even | b.Even, max(a.High, b.High)}
	}
	param := nd.ParamOf[span]("s", "span")
	op := nd.Combine(nd.Define(nd.FuncSpec{
		Version: 1, Name: "join", Params: []nd.Param{param, param}, Results: []nd.Param{param},
		OpenCL: `typedef struct { uchar odd; float low; uchar even; float high; } span;
void join(span a, span b, span* r) { *r = (span){a.odd | b.odd, fmin(a.low, b.low), a.even | b.even, fmax(a.high, b.high)}; }`,
		Loop: func(b nd.Batch) {
			for i, x := range nd.Arg[span](b, 0) {
				nd.Result[span](b, 0)[i] = join(x, nd.Arg[span](b, 1)[i])
			}
		},
	}), span{Low: 1e9, High: -1e9})
	dev, data, want := ndtest.Device(t), make([]span, 60), make([]span, 15)
	for i := range data {
		data[i] = span{uint8(i % 2), float32(1 + i), uint8(1 - i%2), float32(-1 - i)}
		if at := i/20*5 + i%5; i%20 < 5 {
			want[at] = data[i]
		} else {
			want[at] = join(want[at], data[i])
		}
	}
	x, axis := ndtest.From(t, dev, data, 3, 4, 5), nd.Axis(1)
	results, err := nd.EvalAll(t.Context(), dev, nd.Reduce(x, op, axis), nd.CountNonzero(x.Field("Odd"), axis), nd.NaNArgMin(x.Field("Low"), axis))
	ndtest.Check(t, err)
	expect(t, dev, results[0], want...)
	expect(t, dev, results[1], slices.Repeat([]int64{2}, 15)...)
	expect(t, dev, results[2], make([]int64, 15)...)
	expect(t, dev, nd.Reduce(x, op, axis), want...)
}

func TestFunctionWithoutCodeForTheEngineIsAClearError(t *testing.T) {
	dev, want := ndtest.Device(t), "has no OpenCL C"
	element, index := halveSpec(), fillSpec()
	element.OpenCL, index.OpenCL = "", ""
	if ndtest.IsHost(dev) {
		element, index, want = halveSpec(), fillSpec(), "has only OpenCL C"
		element.Loop, index.Loop = nil, nil
	}
	combining := element
	combining.Params = slices.Repeat(element.Params, 2)
	x := ndtest.From(t, dev, []int32{2, 4})
	ndtest.WantError(t, nd.Assign(t.Context(), x, nd.Define(element).Call(x)), want)
	ndtest.WantError(t, nd.Assign(t.Context(), x, nd.Reduce(x, nd.Combine(nd.Define(combining), int32(0)))), want)
	ndtest.WantError(t, nd.Define(index).Run(t.Context(), 2, x, x, nd.AsExpr(1)), want)
}

func TestLoopThatAsksForTheWrongTypeFailsTheEvaluation(t *testing.T) {
	dev, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	spec := halveSpec()
	spec.Loop = func(b nd.Batch) { nd.Arg[float64](b, 0) }
	_, err = nd.Get[int32](t.Context(), dev, nd.Define(spec).Call(nd.AsExpr(2)))
	ndtest.WantError(t, err, "asks for float64, but n holds int32 (define_test.go:")
}

func TestBadSpecIsCarriedToItsUse(t *testing.T) {
	for want, spoil := range map[string]func(*nd.FuncSpec){
		"Version 2":            func(s *nd.FuncSpec) { s.Version = 2 },
		"no Name":              func(s *nd.FuncSpec) { s.Name = "" },
		"neither":              func(s *nd.FuncSpec) { s.OpenCL, s.Loop = "", nil },
		"name of a C function": func(s *nd.FuncSpec) { s.Name = "a(); b" },
		"not 65":               func(s *nd.FuncSpec) { s.Block = 65 },
		"no result":            func(s *nd.FuncSpec) { s.Results = nil },
		"no parameter":         func(s *nd.FuncSpec) { s.Params = nil },
		"n: it has no type":    func(s *nd.FuncSpec) { s.Params[0].Type = nd.DType{} },
		"not float16":          func(s *nd.FuncSpec) { s.Results[0].Type = nd.Float16 },
		"cannot be an element": func(s *nd.FuncSpec) { s.Params[0] = nd.ParamOf[string]("s", "") },
		"CType must name":      func(s *nd.FuncSpec) { s.Params[0] = nd.ParamOf[struct{ A int }]("s", "") },
		"results and slices":   func(s *nd.FuncSpec) { s.Params[0] = s.Params[0].Slice(false) },
	} {
		spec := halveSpec()
		spoil(&spec)
		f := nd.Define(spec)
		ndtest.WantError(t, f.Err(), want)
		ndtest.WantError(t, f.Call(nd.AsExpr(2)).Err(), want)
	}
	ndtest.WantError(t, (*nd.Func)(nil).Call().Err(), "nil")
	ndtest.WantError(t, nd.Overload(nd.Define(halveSpec()), nd.Define(fillSpec())).Err(), "differ in more than their types")
}

func TestBadArgumentsNameTheParameter(t *testing.T) {
	dev, halve, fill := ndtest.Device(t), nd.Define(halveSpec()), nd.Define(fillSpec())
	x, one := ndtest.From(t, dev, []int32{1, 2}), nd.AsExpr(1)
	rows := halveSpec()
	rows.Params[0] = nd.ParamOf[[3]int32]("row", "row_t")
	for want, err := range map[string]error{
		"parameter n: it takes int32, which cannot hold every int64; convert with AsType (define_test.go:": halve.Call(x.AsType(nd.Int64)).Err(),
		"it takes int32, not float64":          halve.Call(nd.AsExpr(0.5)).Err(),
		"4294967296 is out of range for int32": halve.Call(nd.AsExpr(1 << 32)).Err(),
		"takes 1 arguments, not 2":             halve.Call(x, x).Err(),
		"nil":                                  halve.Call(nil).Err(),
		"ends in (3), not (2)":                 nd.Define(rows).Call(x).Err(),
		"not a block function":                 halve.Fill([]int{4}, one).Err(),
		"not an element function":              fill.Call(x, x, one).Err(),
		"must be an *Array":                    fill.Run(t.Context(), 2, x, x.Flip(), one),
		"it takes int32, not int16":            fill.Run(t.Context(), 2, x, ndtest.From(t, dev, []int16{1}), one),
		"a single value, not shape (2)":        fill.Run(t.Context(), 2, x, x, x),
		"-1 indices":                           fill.Run(t.Context(), -1, x, x, one),
		"does not combine":                     nd.Reduce(x, nd.Combine(halve, int32(0))).Err(),
		"not made by Combine":                  nd.Reduce(x, nd.Combiner{}).Err(),
		"a constant may take 512":              nd.Const([65]int64{}).Err(),
	} {
		ndtest.WantError(t, err, want)
	}
}

func TestIndexFunctionTakesEmptyComputedAndOverlappingArguments(t *testing.T) {
	dev, fill := ndtest.Device(t), nd.Define(fillSpec())
	out := ndtest.From(t, dev, []int32{7, 0, 0, 0})
	for _, c := range []struct {
		n     int
		in, k nd.Value
		want  []int32
	}{
		{0, out, nd.AsExpr(1), []int32{7, 0, 0, 0}},
		{3, ndtest.From(t, dev, []int32{}), nd.Add(out.Slice("0"), 1), []int32{8, 8, 8, 0}},
		{1, nd.Neg(out.Slice("::2")), nd.AsExpr(-5), []int32{-3, 8, 8, 0}},
	} {
		if err := fill.Run(t.Context(), c.n, c.in, out, c.k); err != nil {
			t.Fatal(err)
		}
		if got := ndtest.Get[int32](t, dev, out); !slices.Equal(got, c.want) {
			t.Errorf("with %d indices, got %v, want %v", c.n, got, c.want)
		}
	}
}

func TestOverloadIsChosenAsNumPyWould(t *testing.T) {
	of := func(dtype nd.DType) *nd.Func {
		p := nd.Param{Type: dtype}
		return nd.Define(nd.FuncSpec{Version: 1, Name: "f", Params: []nd.Param{p, p}, Results: []nd.Param{p}, OpenCL: "unused"})
	}
	f, half := nd.Overload(of(nd.Float32), of(nd.Float64)), nd.AsExpr(0.5)
	for _, c := range []struct {
		x    nd.Expr
		want nd.DType
	}{{nd.Const(float32(1)), nd.Float32}, {nd.Const(int16(1)), nd.Float32}, {nd.Const(int32(1)), nd.Float64}, {nd.Const(1.0), nd.Float64}, {half, nd.Float64}} {
		if got := f.Call(c.x, half).DType(); got != c.want {
			t.Errorf("%v gives %v, want %v", c.x.DType(), got, c.want)
		}
	}
}

func TestNewConstantCompilesNothing(t *testing.T) {
	type odd struct {
		Flag bool
		V    [5]int16
	}
	dev := ndtest.Open(t)
	var builds []int64
	for _, want := range []odd{{true, [5]int16{1, 2, 3, 4, -5}}, {false, [5]int16{4: 9}}} {
		if got := ndtest.Get[odd](t, dev, nd.Const(want).BroadcastTo(3)); !slices.Equal(got, []odd{want, want, want}) {
			t.Errorf("got %v, want three of %v", got, want)
		}
		builds = append(builds, dev.Stats().Builds)
	}
	if builds[0] != builds[1] {
		t.Errorf("the count of builds went %v", builds)
	}
}

func TestStaleSourceIsAnErrorAtFirstUse(t *testing.T) {
	const source = "package p\n\nfunc halve(n int32) int32 { return n / 2 }\n"
	compiled := func(text string) *nd.Func {
		spec := halveSpec()
		spec.Origin = nd.NewOrigin(fstest.MapFS{"p.go": {Data: []byte(text)}}, stamp.Scan("p.go", []byte(source))[1].Sum+" func halve")
		return nd.Define(spec)
	}
	current := compiled("// A comment.\n" + source)
	if err := current.Call(nd.AsExpr(2)).Err(); err != nil {
		t.Error(err)
	}
	if allocations := testing.AllocsPerRun(10, func() { _ = current.Err() }); allocations != 0 {
		t.Errorf("the check makes %v allocations after the first use", allocations)
	}
	err := compiled("/*" + source + "*/" + strings.Replace(source, "/ 2", ">> 1", 1)).Call(nd.AsExpr(2)).Err()
	ndtest.WantError(t, err, "func halve has changed")
	if !errors.Is(err, nd.ErrStale) {
		t.Errorf("%v is not ErrStale", err)
	}
}

// Intel's CPU compiler takes the sign of -x for x > 0 when it shifts it down.
func TestSignOfTheNegativeOfTheLowestInteger(t *testing.T) {
	dev := ndtest.Device(t)
	mask := func(x *nd.Array) nd.Expr {
		return nd.Neg(nd.Less(nd.Neg(x), nd.BitwiseXor(x, x)).AsType(x.DType()))
	}
	expect[int32](t, dev, mask(ndtest.From(t, dev, []int32{math.MinInt32, -1, 0, 1})), -1, 0, 0, -1)
	expect[int64](t, dev, mask(ndtest.From(t, dev, []int64{math.MinInt64, -1, 0, 1})), -1, 0, 0, -1)
}
