package plan

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/clove/clove/internal/compile/graph"
)

type fakeArray struct{ bytes int }

func (a *fakeArray) Bytes() int { return a.bytes }

func array(shape ...int) *graph.Node {
	n := graph.ArrayOf(&fakeArray{8 * graph.Count(shape)}, graph.Int64, shape)
	return &n
}

func apply(op graph.Op, a, b *graph.Node) *graph.Node {
	n, err := graph.Apply(op, graph.Int64, a, b)
	if err != nil {
		panic(err)
	}
	return n
}

var smallest = Limits{BuildCost: DriverBuildCost, ByteCost: 10, ArgumentBytes: 1024}

func planOf(value *graph.Node) *Plan {
	var w Walk
	w.Visit([]Output{{Value: value}})
	return w.Plan(smallest)
}

// hard are graphs that a naive planner would take too long over, or overflow its stack on.
var hard = map[string]func() *graph.Node{
	"sum of 10000 arrays": func() *graph.Node {
		e := array(9)
		for i := range 10000 {
			e = apply(graph.OpAdd, apply(graph.OpMul, array(9), graph.Int(i)), e)
		}
		return e
	},
	"20 stencils": func() *graph.Node {
		u := array(64, 64)
		for n := 62; n > 22; n -= 2 {
			at := func(i, j int) *graph.Node { return graph.Range(graph.Range(u, 0, i, 1, n), 1, j, 1, n) }
			u = apply(graph.OpAdd, apply(graph.OpAdd, at(0, 1), at(2, 1)), apply(graph.OpAdd, at(1, 0), at(1, 2)))
		}
		return u
	},
	"60 doublings": func() *graph.Node {
		e := array(9)
		for range 60 {
			e = apply(graph.OpAdd, e, e)
		}
		return e
	},
	"300 shuffles": func() *graph.Node {
		e := array(5, 7)
		for range 300 {
			e = graph.Reshape(graph.Permute(e, []int{1, 0}), 5, 7)
		}
		return e
	},
	"300 squared shuffles": func() *graph.Node {
		e := array(5, 7)
		for range 300 {
			e = graph.Reshape(graph.Permute(apply(graph.OpMul, e, e), []int{1, 0}), 5, 7)
		}
		return e
	},
	"500 normalisations": func() *graph.Node {
		e := array(9)
		for range 500 {
			e = apply(graph.OpSub, e, graph.Reduction(graph.FoldOf(graph.OpAdd, graph.Int64, 0), e, 1))
		}
		return e
	},
}

func TestHardGraphsGiveLinearPlansWithinTheLimits(t *testing.T) {
	for name, build := range hard {
		value := build()
		var w Walk
		w.Visit([]Output{{Value: value}})
		instructions, live, mostLive := 0, 0, 0
		for _, step := range w.Plan(smallest).Steps {
			instructions += len(step.Body.Code)
			live += len(step.Allocate)
			mostLive, live = max(mostLive, live), live-len(step.Release)
			// Each access has an offset. They share their buffers and their strides.
			shared := map[string]int{}
			for _, a := range step.Body.Accesses {
				shared[fmt.Sprint(a.Buffer)], shared[fmt.Sprint(a.Strides)] = 1, len(a.Strides)
			}
			words := len(step.Body.Accesses) + len(step.Body.Sizes)
			for _, n := range shared {
				words += n
			}
			if bytes := ownArgumentBytes + 8*words; bytes > smallest.ArgumentBytes {
				t.Errorf("%s: a step needs %d bytes of arguments", name, bytes)
				break
			}
		}
		if instructions > 2*maxKernels*len(w.nodes) || mostLive > 2*maxKernels || live != 1 {
			t.Errorf("%s: %d instructions for %d nodes; %d buffers at once, %d at the end", name, instructions, len(w.nodes), mostLive, live)
		}
	}
}

func TestALongWeightedSumIsCutOnlyBetweenItsTerms(t *testing.T) {
	u, sum := array(400, 400), array(64, 64)
	for i := range 300 {
		sum = apply(graph.OpAdd, sum, apply(graph.OpMul, graph.Range(graph.Range(u, 0, i, 1, 64), 1, i, 1, 64), graph.Int(i)))
	}
	// Where the room runs out, within a term, depends on the limit.
	for bytes := 1024; bytes < 1064; bytes += 8 {
		var w Walk
		w.Visit([]Output{{Value: sum}})
		for i, step := range w.Plan(Limits{BuildCost: DriverBuildCost, ByteCost: 10, ArgumentBytes: bytes}).Steps {
			if last := step.Body.Code[step.Body.Values[0]]; last.Op != graph.OpAdd {
				t.Fatalf("with %d bytes of arguments, step %d stores the result of %v", bytes, i, last.Op)
			}
		}
	}
}

func BenchmarkPlan(b *testing.B) {
	for name, build := range hard {
		value := build()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				planOf(value)
			}
		})
	}
}

func TestKeyIgnoresOnlyArraysScalarsAndAlignedOffsets(t *testing.T) {
	key := func(value *graph.Node) []byte {
		var w Walk
		w.Visit([]Output{{Value: value}})
		return w.Key()
	}
	form := func(op graph.Op, x, y *graph.Node, start, scalar int) []byte {
		return key(apply(op, apply(graph.OpMul, graph.Range(x, 0, start, 1, 4), graph.Int(scalar)), graph.Range(y, 0, 0, 1, 4)))
	}
	x := array(8)
	first := form(graph.OpAdd, x, array(8), 0, 2)
	if !bytes.Equal(first, form(graph.OpAdd, array(8), x, 2, 3)) {
		t.Error("other arrays, scalars and offsets give another key")
	}
	for i, other := range [][]byte{
		form(graph.OpSub, x, array(8), 0, 2), form(graph.OpAdd, x, x, 0, 2), form(graph.OpAdd, x, array(9), 0, 2), form(graph.OpAdd, x, array(8), 1, 2),
	} {
		if bytes.Equal(first, other) {
			t.Errorf("variant %d has the same key", i)
		}
	}
}

func TestAxesMergeAndTransposesCross(t *testing.T) {
	a := array(16, 20, 32)
	for want, value := range map[string]*graph.Node{
		"[1 10240] false":  apply(graph.OpAdd, a, a),
		"[320 32] false":   apply(graph.OpAdd, a, array(32)),
		"[32 320] true":    graph.MoveAxis(a, 2, 0),
		"[20 32 16] true":  graph.Permute(a, []int{2, 1, 0}),
		"[20 16 32] false": graph.Permute(a, []int{1, 0, 2}),
	} {
		if b := planOf(value).Steps[0].Body; fmt.Sprint(b.Shape, b.Crossed) != want {
			t.Errorf("got %v %v, want %s", b.Shape, b.Crossed, want)
		}
	}
}

func TestKeyKeepsHowAWriteOverlapsWhatIsRead(t *testing.T) {
	x := array(100, 100)
	key := func(to, from *graph.Node) string {
		var w Walk
		w.Visit([]Output{{Value: from, Dest: to}})
		return string(w.Key())
	}
	rows := func(first int) *graph.Node { return graph.Range(x, 0, first, 1, 4) }
	column := func(i int) *graph.Node { return graph.Range(x, 1, i, 1, 1) }
	if key(rows(0), rows(10)) != key(rows(50), rows(7)) || key(column(0), column(2)) != key(column(40), column(8)) {
		t.Error("parts that are apart give another key when they move")
	}
	if key(rows(0), rows(1)) != key(rows(50), rows(51)) {
		t.Error("parts that overlap give another key when they move together")
	}
	keys := map[string]bool{}
	for _, from := range []int{0, 1, 2, 10} {
		keys[key(rows(0), rows(from))] = true
	}
	if len(keys) != 4 {
		t.Errorf("four ways to overlap have %d keys", len(keys))
	}
}

func TestKernelsAreCutByWhatTheyCostToCompile(t *testing.T) {
	steps := func(op graph.Op) int {
		x := graph.Cast(array(9), graph.Float32)
		for range 500 {
			x, _ = graph.Apply(op, graph.Float32, x)
		}
		return len(planOf(x).Steps)
	}
	if cheap, costly := steps(graph.OpNeg), steps(graph.OpSin); cheap != 1 || costly < 5 || costly > 10 {
		t.Errorf("500 negations take %d steps, and 500 sines %d", cheap, costly)
	}
}

// assignments are ways to make n writes in one evaluation.
var assignments = map[string]func(n int) (outputs []Output){
	"elements": func(n int) (outputs []Output) {
		x := array(n)
		for i := range n {
			outputs = append(outputs, Output{graph.Int(i), graph.Range(x, 0, i, 1, 1)})
		}
		return outputs
	},
	"columns from their neighbours": func(n int) (outputs []Output) {
		x := array(3, n+1)
		for i := range n {
			outputs = append(outputs, Output{graph.Range(x, 1, i+1, 1, 1), graph.Range(x, 1, i, 1, 1)})
		}
		return outputs
	},
	"windows that overlap": func(n int) (outputs []Output) {
		x := array(n + 9)
		for i := range n {
			outputs = append(outputs, Output{graph.Int(i), graph.Range(x, 0, i, 1, 9)})
		}
		return outputs
	},
	"arrays of all lengths": func(n int) (outputs []Output) {
		for i := range n {
			outputs = append(outputs, Output{graph.Int(i), array(i + 1)})
		}
		return outputs
	},
}

// BenchmarkAssignAll shows that the time for each write does not grow with their number.
func BenchmarkAssignAll(b *testing.B) {
	for name, build := range assignments {
		for _, n := range []int{4000, 16000, 64000} {
			outputs := build(n)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					var w Walk
					w.Visit(outputs)
					w.Plan(smallest)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/write")
			})
		}
	}
}
