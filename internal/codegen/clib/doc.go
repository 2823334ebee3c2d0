// Package clib writes the OpenCL C of element-wise operations and casts, for
// single elements and for explicit vectors.
//
// A [Library] serves one program. [Library.Apply] and [Library.Cast] return an
// expression, and note what it needs; [Library.Source] then gives only those
// definitions. A bool is a uchar that is 0 or 1, also in a vector, and a
// float16 is its bits in a ushort.
//
// # The .cl files
//
// Each definition opens with a line such as
//
//	//@ floor_divide signed
//
// which gives its name, the types that it serves and, optionally, a condition.
// The first definition that fits is used. The types are bool, signed, unsigned,
// integer, float, complex, or the name of one type. The conditions are
//
//	vector       only for vectors
//	faulty       only for vectors, on a driver with [Library.VectorMathFault]
//	overflowing  only on a driver with [Library.EarlyOverflowFault]
//	lanes        written for one element; a vector goes through it lane by lane
//
// A definition is an expression, which is inlined, or a function's body in
// braces, whose parameters are a and b. These placeholders are filled in:
//
//	$a $b $c   the operands
//	$T $R      the type of the operands and of the result
//	$I $U      the signed and the unsigned integer as large as $T
//	$W         $U, but wide enough that C does not promote it to int
//	$toT(x)    x converted to $T; likewise $toR, $toI, $toU and $toW
//	$bool(x)   the outcome of a comparison, as a bool
//	$N $BITS   the vector's width, or nothing; the bits in an element
//	$C         cfloat or cdouble
//	$OVERFLOWS 1 with [Library.EarlyOverflowFault], and otherwise 0
//	$LANES     this operation on the operands, lane by lane
//	$name      a function for the operation with that name, on the same type
package clib
