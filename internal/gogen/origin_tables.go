package gogen

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/clove/clove/internal/gogen/stamp"
)

// A tableOrigin lets the program check the values of a table. Code that the generator
// has not seen can assign to them without a change to the table's declaration.
type tableOrigin struct {
	Name   string
	Symbol string // for the linker, if the table is in another package
	Layout string // a type with its memory that needs no import
	Stamp  string
}

func (u *unit) tableOrigins() []tableOrigin {
	var tables []tableOrigin
	for key := range u.tables {
		if key.padded {
			continue
		}
		v := key.v
		words := appendWords(nil, u.fileAt(v.Pos()).pkg.TypesInfo, u.tableLiteral(v), v.Type())
		t := tableOrigin{Name: v.Name(), Stamp: stamp.Words(words) + " " + v.Pkg().Name() + "." + v.Name()}
		if v.Pkg() != u.pkg.Types {
			t.Symbol, t.Layout = linkerName(v.Pkg().Path(), v.Name()), layoutOf(v.Type())
		}
		tables = append(tables, t)
	}
	slices.SortFunc(tables, func(a, b tableOrigin) int { return strings.Compare(a.Symbol+a.Name, b.Symbol+b.Name) })
	return tables
}

// appendWords adds the numbers of a table's literal, as [stamp.Words] takes them. If e is nil they are zero.
func appendWords(words []uint64, info *types.Info, e ast.Expr, t types.Type) []uint64 {
	if is(t, types.IsNumeric|types.IsBoolean) {
		return appendConstant(words, info.Types[e].Value, t)
	}
	given, length := map[int]ast.Expr{}, 0
	if lit, ok := ast.Unparen(e).(*ast.CompositeLit); ok {
		for _, it := range items(info, lit, t) {
			given[it.position], length = it.expr, max(length, it.position+1)
		}
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		for i := range under.NumFields() {
			if field := under.Field(i); field.Name() != "_" {
				words = appendWords(words, info, given[i], field.Type())
			}
		}
		return words
	case *types.Array:
		length = int(under.Len())
	}
	for i := range length {
		words = appendWords(words, info, given[i], elementOf(t))
	}
	return words
}

func appendConstant(words []uint64, c constant.Value, t types.Type) []uint64 {
	floatBits := func(c constant.Value, bits int) uint64 {
		x, _ := constant.Float64Val(c)
		if bits == 32 {
			narrow, _ := constant.Float32Val(c)
			x = float64(narrow)
		}
		if x == 0 { // no constant is -0
			return 0
		}
		return math.Float64bits(x)
	}
	if c == nil || c.Kind() == constant.Bool {
		c = constant.MakeInt64(map[bool]int64{true: 1}[c != nil && constant.BoolVal(c)])
	}
	switch bits := scalarOf(t).bits; {
	case is(t, types.IsComplex):
		return append(words, floatBits(constant.Real(c), bits/2), floatBits(constant.Imag(c), bits/2))
	case is(t, types.IsFloat):
		return append(words, floatBits(constant.Real(c), bits))
	}
	if n, exact := constant.Int64Val(constant.ToInt(c)); exact {
		return append(words, uint64(n))
	}
	n, _ := constant.Uint64Val(constant.ToInt(c))
	return append(words, n)
}

func layoutOf(t types.Type) string {
	switch under := t.Underlying().(type) {
	case *types.Array:
		return fmt.Sprintf("[%d]%s", under.Len(), layoutOf(under.Elem()))
	case *types.Slice:
		return "[]" + layoutOf(under.Elem())
	case *types.Struct:
		var fields []string
		for i := range under.NumFields() {
			name := fmt.Sprint("f", i)
			if under.Field(i).Name() == "_" {
				name = "_"
			}
			fields = append(fields, name+" "+layoutOf(under.Field(i).Type()))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	}
	return t.Underlying().String()
}
