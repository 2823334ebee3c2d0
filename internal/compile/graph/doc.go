// Package graph describes array expressions: element types and their
// promotion, shapes and strides, the table of operations, and the immutable
// nodes that formulas are made of.
//
// A node is one of three sorts. Stored nodes (arrays, windows on them and the
// results of jobs) name memory. Fusible nodes compute each element from
// elements of their inputs, so the planner may inline them into whatever reads
// them. A [Job] is an algorithm, such as a reduction or a sort, that needs its
// whole input.
//
// Constructors check shapes but never convert: the operands of an operation
// already have the exact types of its loop.
package graph
