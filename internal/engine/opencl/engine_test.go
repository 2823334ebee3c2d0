package opencl_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/internal/engine/opencl"
	"github.com/clove/clove/internal/testing/cltest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// counting returns an engine, and a block that holds the int64 values 0 to 63.
func counting(t *testing.T) (*opencl.Engine, *engine.Block) {
	e, err := opencl.New(cltest.Queue(t))
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	var data []byte
	for i := range uint64(64) {
		data = binary.LittleEndian.AppendUint64(data, i)
	}
	block, err := e.Pool().Get(len(data))
	must(t, err)
	must(t, e.Write(t.Context(), block, 0, data))
	return e, block
}

// runner prepares an output once, and returns a function that runs it with the inputs of another.
func runner(t *testing.T, e *opencl.Engine, block *engine.Block, first plan.Output) func(plan.Output) error {
	var w plan.Walk
	w.Visit([]plan.Output{first})
	p := w.Plan(e.Limits())
	program, err := e.Prepare(t.Context(), p)
	must(t, err)
	return func(output plan.Output) error {
		w.Visit([]plan.Output{output})
		frame := engine.Frame{Blocks: make([]*engine.Block, len(p.Bytes)), Scalars: w.Scalars, Offsets: w.Offsets}
		frame.Blocks[0] = block
		return program.Run(t.Context(), &frame)
	}
}

func firstOf(t *testing.T, e *opencl.Engine, block *engine.Block, n int) []int64 {
	data, values := make([]byte, 8*n), make([]int64, n)
	must(t, e.Read(t.Context(), data, block, 0))
	_, err := binary.Decode(data, binary.LittleEndian, values)
	must(t, err)
	return values
}

func TestOneProgramServesOtherScalarsAndOffsets(t *testing.T) {
	e, block := counting(t)
	x := array(graph.Int64, 64)
	scaled := func(to, from, factor int) plan.Output {
		value, err := graph.Apply(graph.OpMul, graph.Int64, graph.Range(x, 0, from, 1, 2), graph.Int(factor))
		must(t, err)
		return plan.Output{Value: value, Dest: graph.Range(x, 0, to, 1, 2)}
	}
	run := runner(t, e, block, scaled(0, 10, 2))
	must(t, run(scaled(0, 10, 2)))
	must(t, run(scaled(4, 40, -1)))
	if got, want := firstOf(t, e, block, 7), []int64{20, 22, 2, 3, -40, -41, 6}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if builds, launches := e.Counters().Builds.Load(), e.Counters().Launches.Load(); builds != 1 || launches != 2 {
		t.Errorf("%d builds and %d launches, want 1 and 2", builds, launches)
	}
}

func TestAFailureOnDataWritesNothingAndLeavesTheEngineSound(t *testing.T) {
	e, block := counting(t)
	x := array(graph.Int64, 64)
	below := func(limit int) plan.Output {
		bound := graph.Int(limit)
		ok, err := graph.Apply(graph.OpLess, graph.Bool, x, bound)
		must(t, err)
		value, err := graph.Check(bound, ok, "{a} is not below {b}", x, bound)
		must(t, err)
		return plan.Output{Value: value, Dest: x}
	}
	run := runner(t, e, block, below(63))
	if err := run(below(63)); !errors.Is(err, engine.ErrData) || err.Error() != "63 is not below 63" {
		t.Errorf("got %v", err)
	}
	if got := firstOf(t, e, block, 2); !slices.Equal(got, []int64{0, 1}) {
		t.Errorf("after the failure the array begins %v", got)
	}
	must(t, run(below(64)))
	if got := firstOf(t, e, block, 2); !slices.Equal(got, []int64{64, 64}) {
		t.Errorf("after the next run the array begins %v", got)
	}
}
