// Package skeleton holds each parallel algorithm once, as OpenCL C over a few
// hooks that its client writes. The array engine generates hooks from a plan,
// and package kernel from users' snippets.
//
// An algorithm has one stem in each layer: reduce.go builds and launches it and
// has its tuning table, and kernels/reduce_gpu.cl and kernels/reduce_cpu.cl do
// the work.
//
// # Hooks
//
// A program is prelude.cl, then the client's source, then the algorithm. Data is
// a table of rows and columns. The client's source defines
//
//	CLOVE_PARAMS  its own kernel parameters, at least one; they come first
//	CLOVE_ARGS    their names
//	clove_item    the type of an element
//
// and those of these functions that the algorithm lists. Each takes CLOVE_PARAMS
// first, which is left out here:
//
//	clove_item clove_load(clove_index row, clove_index column)
//	void       clove_store(clove_index row, clove_index column, clove_item item)
//	clove_item clove_identity()
//	clove_item clove_combine(clove_item earlier, clove_item later)
//
// A client whose [Hooks] have a Width above 1 also defines clove_wide, which is
// that many neighbouring items, the same functions on it with the suffix _wide,
// and, without CLOVE_PARAMS,
//
//	clove_item clove_lane(const clove_wide* wide, int lane)
//
// Wide hooks are called only within the [Table]'s Wide part, at a multiple of the
// width. On a GPU they are aligned 16-byte accesses; on a CPU, vector arithmetic.
package skeleton
