package graph

import "slices"

// MatMul is the algorithm that multiplies the matrices in the last two axes of its two
// operands. They have one numeric type and the same leading axes, and are not empty.
// Float16 is summed in float32, and bools with "or".
type MatMul struct{}

// String implements [Algorithm].
func (MatMul) String() string { return "matmul" }

// AppendKey implements [Algorithm].
func (MatMul) AppendKey(key []byte) []byte { return AppendText(key, "matmul") }

// MatrixProduct returns the products of the matrices of a and b, whose leading axes
// broadcast to batch.
func MatrixProduct(a, b *Node, batch []int) *Node {
	operands := []*Node{a, b}
	for i, n := range operands {
		operands[i] = Stretch(Store(n), slices.Concat(batch, n.Shape[len(n.Shape)-2:]))
	}
	shape := slices.Concat(batch, []int{a.Shape[len(a.Shape)-2], b.Shape[len(b.Shape)-1]})
	_, results := Run(Job{Algorithm: MatMul{}, Results: []Result{{Type: a.Type, Shape: shape}}}, nil, operands)
	return results[0]
}
