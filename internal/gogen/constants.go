package gogen

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// literal returns a constant as a C expression of type t.
func literal(c constant.Value, t types.Type) value {
	var v value
	switch {
	case is(t, types.IsBoolean):
		v = primary(t, "%t", constant.BoolVal(c))
	case is(t, types.IsInteger):
		n, _ := new(big.Int).SetString(constant.ToInt(c).ExactString(), 10)
		return integerLiteral(n, t)
	case is(t, types.IsFloat):
		v = primary(t, "%s", floatText(constant.Real(c), scalarOf(t).bits))
	default:
		v = primary(t, "%s(%s)", complexFunction(t, "new"), complexParts(c, t))
	}
	if strings.HasPrefix(v.text, "-") {
		v.level = levelUnary
	}
	v.constant, v.stable = c, true
	return v
}

func intLiteral(n int64) value { return integerLiteral(big.NewInt(n), typeInt) }

func integerLiteral(n *big.Int, t types.Type) value {
	s := scalarOf(t)
	suffix := map[string]string{"uint": "u", "long": "L", "ulong": "UL"}[s.name]
	v := primary(t, "%d%s", n, suffix)
	switch {
	case s.bits >= 32 && s.signed && n.Cmp(typeSpan(t).low) == 0:
		v.text = strings.ToUpper(s.name) + "_MIN" // its magnitude does not fit the type
	case n.Sign() < 0:
		v.level = levelUnary
	case !s.signed && n.BitLen() > 16:
		v.text = fmt.Sprintf("%#x%s", n, suffix)
	}
	v.constant, v.stable, v.span = constant.Make(n), true, span{n, n}
	return v
}

// floatText always writes a point, which is how [unit.define] knows a float.
func floatText(c constant.Value, bits int) string {
	x, _ := constant.Float64Val(c)
	suffix := ""
	if bits == 32 {
		narrow, _ := constant.Float32Val(c)
		x, suffix = float64(narrow), "f"
	}
	if math.IsInf(x, 0) { // a float64 constant converted to a type parameter
		return strings.NewReplacer("+Inf", "INFINITY", "Inf", "INFINITY").Replace(fmt.Sprint(x))
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(x, 'g', -1, bits), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		digits += "e" + exponent
	}
	return digits + suffix
}

func complexParts(c constant.Value, t types.Type) string {
	bits := scalarOf(t).bits / 2
	return floatText(constant.Real(c), bits) + ", " + floatText(constant.Imag(c), bits)
}

// complexFunction names a function of package cmath.
func complexFunction(t types.Type, name string) string {
	return shortName(scalarOf(t).name) + "_" + name
}

func (u *unit) zero(t types.Type, pos token.Pos) value {
	name := u.valueType(t, pos)
	switch {
	case is(t, types.IsBoolean):
		return literal(constant.MakeBool(false), t)
	case is(t, types.IsNumeric):
		return literal(constant.MakeInt64(0), t)
	}
	return primary(t, "(%s){0}", name)
}

// An item is one element or field of a composite literal.
type item struct {
	position int
	typ      types.Type
	expr     ast.Expr
}

// items returns the parts that a literal of type t spells out, in the order written.
func items(info *types.Info, lit *ast.CompositeLit, t types.Type) []item {
	var list []item
	position := 0
	fields, isStruct := t.Underlying().(*types.Struct)
	for _, e := range lit.Elts {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			e = pair.Value
			if isStruct {
				position = slices.IndexFunc(slices.Collect(fields.Fields()), func(v *types.Var) bool { return v.Name() == pair.Key.(*ast.Ident).Name })
			} else {
				key, _ := constant.Int64Val(constant.ToInt(info.Types[pair.Key].Value))
				position = int(key)
			}
		}
		if isStruct {
			list = append(list, item{position, fields.Field(position).Type(), e})
		} else {
			list = append(list, item{position, elementOf(t), e})
		}
		position++
	}
	return list
}

// braces returns the C initializer of an array or a struct. C, like Go, zeroes what is left out.
func braces(t types.Type, list []item, text func(item) string) string {
	if len(list) == 0 {
		return "{0}"
	}
	fields, isStruct := t.Underlying().(*types.Struct)
	var parts []string
	next := 0
	for _, it := range list {
		designator := ""
		switch {
		case isStruct:
			designator = "." + fieldNames(fields)[it.position] + " = "
		case it.position != next:
			designator = fmt.Sprintf("[%d] = ", it.position)
		}
		parts = append(parts, designator+text(it))
		next = it.position + 1
	}
	if isStruct {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "{{" + strings.Join(parts, ", ") + "}}"
}

// table returns a package-level variable, which must be constant in all but name.
func (u *unit) table(v *types.Var, use token.Pos) value {
	const passIt = "pass it as an argument"
	u.variableType(v.Type(), inConstant, use)
	if is(v.Type(), types.IsNumeric|types.IsBoolean) || isPointer(v.Type()) {
		u.refuse(use, v.Name()+" is a mutable global variable, which a device cannot see", "make it a constant, or "+passIt)
	}
	lit := u.tableLiteral(v)
	if lit == nil {
		u.refuse(use, "the global variable "+v.Name()+" is not a constant table", "initialize it with a literal of constants, or "+passIt)
	}
	info := u.fileAt(v.Pos()).pkg.TypesInfo
	stored := v.Type()
	if isSlice(stored) {
		length := 0
		for _, it := range items(info, lit, stored) {
			length = max(length, it.position+1)
		}
		stored = types.NewArray(elementOf(stored), int64(length))
	}
	key := tableKey{v, u.padded}
	if u.tables[key] == "" {
		u.record(v)
		if changes := u.changes(v, isSlice(v.Type())); len(changes) > 0 {
			u.refuse(use, fmt.Sprintf("%s is a mutable global variable: %s can change it", v.Name(), u.fset.Position(changes[0])),
				"only read it, or "+passIt)
		}
		text := fmt.Sprintf("__constant %s %s = %s;", u.valueType(stored, use), self, u.constantText(info, lit, stored))
		u.tables[key] = u.defineUnique(v.Name(), wrap(text))
	}
	table := primary(stored, "%s", u.tables[key])
	table.place, table.space, table.stable = true, inConstant, true
	if array, ok := stored.(*types.Array); ok && isSlice(v.Type()) {
		table = primary(v.Type(), "(%s){%s.at, %d, %[3]d}", u.variableType(v.Type(), inConstant, use), table.text, array.Len())
		table.space, table.stable, table.span = inConstant, true, spanOf(array.Len(), array.Len())
	}
	return table
}

func (u *unit) tableLiteral(v *types.Var) *ast.CompositeLit {
	decl, ok := u.declAt(v.Pos()).(*ast.GenDecl)
	if !ok {
		return nil
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		for i, name := range spec.Names {
			if name.Pos() == v.Pos() && len(spec.Values) == len(spec.Names) {
				lit, _ := ast.Unparen(spec.Values[i]).(*ast.CompositeLit)
				return lit
			}
		}
	}
	return nil
}

func (u *unit) constantText(info *types.Info, e ast.Expr, t types.Type) string {
	if c := info.Types[e].Value; c != nil {
		if is(t, types.IsComplex) {
			return "{" + complexParts(c, t) + "}"
		}
		return literal(c, t).text
	}
	lit, ok := ast.Unparen(e).(*ast.CompositeLit)
	if !ok {
		u.refuse(e.Pos(), "this element of a table is not a constant", "write out its value, or pass the table as an argument")
	}
	return braces(t, items(info, lit, t), func(it item) string { return u.constantText(info, it.expr, it.typ) })
}

// wrap breaks a long initializer into lines.
func wrap(text string) string {
	const width = 100
	var b strings.Builder
	column := 0
	for part := range strings.SplitAfterSeq(text, ",") {
		if column > 0 && column+len(part) > width {
			part, column = "\n"+indent+strings.TrimSpace(part), 0
		}
		b.WriteString(part)
		column += len(part)
	}
	return b.String()
}
