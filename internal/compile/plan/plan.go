package plan

import "github.com/clove/clove/internal/compile/graph"

// Limits are what one kernel may hold.
type Limits struct {
	Nodes         int
	ArgumentBytes int
	// InPlace lets a map overwrite the result of the reduction before it. An engine that
	// joins the two into one kernel leaves it unset.
	InPlace bool
	// CheapDouble says that float64 arithmetic is as fast as float32, as in a CPU's scalar code.
	CheapDouble bool
}

// Output is one thing that an evaluation is asked for.
type Output struct {
	// Value is the node to compute. A job that only writes to its operands is
	// given as its JobNode.
	Value *graph.Node
	// Dest is the array, or window on one, that takes Value, which is cast and
	// broadcast to fit. If it is nil, Value goes to a new buffer.
	Dest *graph.Node
}

// Inputs are what a plan leaves open.
type Inputs struct {
	// Arrays are the plan's first buffers.
	Arrays  []graph.Array
	Scalars []graph.Value
}

// Plan is a list of steps over numbered buffers. It never changes once built.
type Plan struct {
	// Arrays is the number of buffers that are given, in [Inputs].
	Arrays int
	// Bytes is the size of each buffer.
	Bytes []int
	Steps []Step
	// Results has, for each output, its new buffer, or -1 if it has none because
	// it has a destination, is a job, or is empty.
	Results []int
	// Faults are the messages of the failures on data that the steps can report;
	// see [graph.FormatFault].
	Faults []string
}

// Step is one map, or one algorithm.
type Step struct {
	// Algorithm is nil for a map, which writes each of the body's values through
	// the store with the same number.
	Algorithm graph.Algorithm
	// Body is nil for an algorithm with no fused input.
	Body     *Body
	Operands []Operand
	// Results are an algorithm's contiguous outputs.
	Results []Operand
	// FaultBase is where the algorithm's own faults start in the plan's.
	FaultBase int
	// Guarded marks a step that changes the user's arrays in a plan that can fail.
	// It must write nothing if an earlier step failed.
	Guarded bool
	// Allocate lists the buffers that begin before this step, and Release those
	// that end after it.
	Allocate, Release []int
}

// Operand is a value in memory. Its strides belong to its own shape.
type Operand struct {
	Type  graph.Type
	Shape []int
	Access
}

// Access is an affine function of coordinates: Offset plus each coordinate times
// its stride. For memory it gives a byte offset in Buffer, a multiple of the
// type's alignment. For an [Index] it gives the value itself, and Buffer is -1.
type Access struct {
	Buffer int
	graph.Layout
}

// Body computes values at each point of an iteration space.
//
// The space is a table. Shape[:Split] are the axes of its rows and Shape[Split:]
// those of its columns, each at least one axis, with adjacent axes merged where
// all accesses allow. The body of a map has exactly one axis of columns and is
// never empty. In a map, an element that is both loaded and stored is loaded
// only at the point that stores it, so all of a point's loads must come before
// its stores, and the points may run in any order.
type Body struct {
	Shape []int
	Split int
	// Crossed marks a map whose stores run along the columns while most of its
	// loads run along the last axis of the rows, as in a transpose.
	Crossed bool

	Code     []Instr
	Accesses []Access
	// Sizes are the values of the [Size] instructions.
	Sizes []int
	// Values are the instructions that the step consumes.
	Values []int
	// Stores are accesses: a map's destinations, or an algorithm's aligned results.
	Stores []int
}

// Rows is the number of rows.
func (b *Body) Rows() int { return graph.Count(b.Shape[:b.Split]) }

// Columns is the number of columns.
func (b *Body) Columns() int { return graph.Count(b.Shape[b.Split:]) }

// Instr is one instruction. Args are the numbers of earlier instructions.
type Instr struct {
	Code Code
	Op   graph.Op
	Type graph.Type
	Args []int
	Ref  int
	Func *graph.Func
}

// Code is the sort of an instruction.
type Code uint8

// The instructions.
const (
	// Load reads memory at the access Ref.
	Load Code = iota
	// Gather reads memory at the access Ref, plus Args[0] bytes, an int64.
	Gather
	// Index is the int64 value of the access Ref.
	Index
	// Scalar is the input scalar Ref.
	Scalar
	// Size is the int64 Sizes[Ref].
	Size
	// Apply is Op of Args.
	Apply
	// Cast converts Args[0] to Type.
	Cast
	// Bitcast reads the bits of Args[0] as Type.
	Bitcast
	// Field is field number Ref of the struct Args[0].
	Field
	// Call calls Func on Args. It has no Type, and only Result instructions read
	// it. Ref is where the function's faults start in the plan's.
	Call
	// Result is result number Ref of the Call Args[0].
	Result
	// Block is element i%Func.Block of the block that Func gives for i/Func.Block
	// and Args[1:], where i is the int64 Args[0], never negative. Args[1:] are the
	// same at every point. Ref is as for Call.
	Block
	// Check is Args[0]. Where the bool Args[1] is false, it reports the plan's fault
	// Ref with the int64 values Args[2] and Args[3].
	Check
)
