package graph

// Op is an element-wise operation.
type Op uint8

// The operations.
const (
	OpNone Op = iota
	OpAdd
	OpSub
	OpMul
	OpFloorDiv
	OpMod
	OpMinimum
	OpMaximum
	OpFMin
	OpFMax
	OpLess
	OpGreater
	OpEqual
	OpWhere
)

var ops = [...]struct {
	name string
	cost int
}{
	OpAdd: {"add", 1}, OpSub: {"subtract", 1}, OpMul: {"multiply", 1},
	OpFloorDiv: {"floor_divide", 8}, OpMod: {"mod", 8},
	OpMinimum: {"minimum", 1}, OpMaximum: {"maximum", 1}, OpFMin: {"fmin", 1}, OpFMax: {"fmax", 1},
	OpLess: {"less", 1}, OpGreater: {"greater", 1}, OpEqual: {"equal", 1}, OpWhere: {"where", 1},
}

// String is NumPy's name for the operation.
func (op Op) String() string { return ops[op].name }

// Cost is the rough work for one element, in additions. A sine is about 20.
func (op Op) Cost() int { return ops[op].cost }
