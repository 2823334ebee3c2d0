package nd

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/handle"
)

// Expr is an immutable formula over arrays. It owns no memory: it reads its
// arrays each time it is evaluated, like a prepared statement. It is safe to
// share between goroutines.
type Expr handle.Expr

func (e Expr) node() *graph.Node { return handle.Expr(e).Node() }

func (e Expr) err() error { return handle.Expr(e).Err() }

func exprFrom(n *graph.Node) Expr { return Expr(handle.ExprOf(n)) }

// carrying returns an expression that carries an error which is located already.
func carrying(err error) Expr { return Expr(handle.Invalid(err)) }

// Value is an [*Array] or an [Expr]. It is no [Operand] itself: pass v.Expr() to a function such as [Add].
type Value interface {
	// Expr returns the value as an expression.
	Expr() Expr
	// Shape returns the length of each axis. It is empty for a single number.
	Shape() []int
	// DType returns the type of the elements.
	DType() DType
	// Err returns the error, if any, that evaluating the value would report.
	Err() error
}

// Operand is an array, an expression or a Go scalar. As in NumPy 2, Go's int,
// float64, complex128 and bool are weak: they take their precision from the
// other operand, so Mul(x, 0.5) is float32 if x is.
type Operand interface {
	Expr | *Array |
		~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Expr returns e.
func (e Expr) Expr() Expr { return e }

// Err returns the first error that was made in building e.
func (e Expr) Err() error {
	if e.node() == nil && e.err() == nil {
		return locate(errNoValue)
	}
	return e.err()
}

// String gives the type and the shape, as in "nd.Expr(float32, shape (3, 4))", or the error.
// An expression has no elements until it is evaluated; [Format] prints those.
func (e Expr) String() string {
	switch {
	case e.node() != nil:
		return fmt.Sprintf("nd.Expr(%v, shape %s)", e.node().Type, graph.FormatShape(e.node().Shape))
	case e.err() != nil:
		return fmt.Sprintf("nd.Expr(error: %v)", e.err())
	}
	return "nd.Expr{}"
}

// Shape returns the length of each axis. It is empty for a single number.
func (e Expr) Shape() []int {
	if e.node() == nil {
		return nil
	}
	return slices.Clone(e.node().Shape)
}

// Size returns the number of elements.
func (e Expr) Size() int {
	if e.node() == nil {
		return 0
	}
	return e.node().Count()
}

// DType returns the type of the elements.
func (e Expr) DType() DType {
	if e.node() == nil {
		return DType{}
	}
	return dtypeFrom(e.node().Type)
}

// AsExpr returns any operand as an expression. A weak scalar stays weak.
func AsExpr[T Operand](x T) Expr {
	switch x := any(x).(type) {
	case Expr:
		return x
	case *Array:
		return x.Expr()
	}
	n, _ := scalarOf(x)
	return exprFrom(&n)
}

// scalarOf returns the node of an operand that is a Go scalar.
func scalarOf[T Operand](x T) (_ graph.Node, ok bool) {
	goType := reflect.TypeFor[T]()
	if goType.Kind() == reflect.Struct || goType.Kind() == reflect.Pointer {
		return graph.Node{}, false
	}
	t, _ := graph.TypeOf(goType) // every scalar Operand has an element type
	var v graph.Value
	copy(v.Bytes(t), unsafe.Slice((*byte)(unsafe.Pointer(&x)), unsafe.Sizeof(x)))
	kind := goType.Kind()
	weak := kind == reflect.Int || kind == reflect.Float64 || kind == reflect.Complex128 || kind == reflect.Bool
	return graph.Node{Class: graph.ScalarNode, Type: t, Value: v, Weak: weak}, true
}

// exprOf is v.Expr, but allows a nil interface.
func exprOf(v Value) Expr {
	if v == nil {
		return Expr{}
	}
	return v.Expr()
}

// built wraps what a constructor of package graph returned.
func built(node *graph.Node, err error) Expr {
	if err != nil {
		return fail(err)
	}
	return exprFrom(node)
}

// firstBad returns the first of the operands that carries an error.
func firstBad(operands ...Expr) (Expr, bool) {
	for _, e := range operands {
		if e.node() == nil {
			return carrying(e.Err()), true
		}
	}
	return Expr{}, false
}
