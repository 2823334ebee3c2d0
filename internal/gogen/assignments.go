package gogen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func (f *function) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR { // constants and types are translated where they are used
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		values := f.list(spec.Values)
		for i, name := range spec.Names {
			variable := f.info.Defs[name].(*types.Var)
			t := f.binding.apply(variable.Type())
			switch {
			case len(values) > 0:
				f.declare(variable, values[i])
			case isReference(t):
				f.unsupported(name.Pos(), noNil)
			default:
				f.declare(variable, f.zero(t, name.Pos()))
			}
		}
	}
}

func (f *function) assignment(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		f.order(s.Lhs[0], s.Rhs[0])
		operator := s.Tok - token.ADD_ASSIGN + token.ADD
		f.update(f.expr(s.Lhs[0]), operator, f.operand(operator, s.Rhs[0]), s.TokPos)
		return
	}
	if slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { _, plain := e.(*ast.Ident); return !plain }) {
		f.order(slices.Concat(s.Lhs, s.Rhs)...)
	}
	f.assign(s.Lhs, f.list(s.Rhs))
}

// assign works in Go's two phases: first every operand on both sides, then the
// assignments from left to right.
func (f *function) assign(left []ast.Expr, values []value) {
	several := len(left) > 1 && slices.ContainsFunc(left, func(e ast.Expr) bool { return f.newVariable(e) == nil })
	places := make([]value, len(left))
	for i, e := range left {
		if several {
			values[i] = f.keep(values[i], e.Pos())
		}
		if f.newVariable(e) == nil && !isBlank(e) {
			f.pinning = several
			places[i] = f.expr(e)
			f.pinning = false
		}
	}
	for i, e := range left {
		switch variable := f.newVariable(e); {
		case isBlank(e):
			if !values[i].stable {
				f.emit("(void)%s;", values[i].at(levelUnary))
			}
		case variable != nil:
			f.declare(variable, values[i])
		default:
			f.store(places[i], f.assignable(values[i], places[i].typ, e.Pos()), e.Pos())
		}
	}
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return ok && id.Name == "_"
}

// newVariable returns the variable that e declares, if it does.
func (f *function) newVariable(e ast.Expr) *types.Var {
	id, _ := e.(*ast.Ident)
	variable, _ := f.info.Defs[id].(*types.Var)
	return variable
}

func (f *function) store(place, v value, pos token.Pos) {
	if isReference(place.typ) {
		if place.space != v.space {
			f.refuse(pos, "this refers to "+place.space.describe()+", and a device cannot point it at "+v.space.describe(), "use a second variable")
		}
		if v.space == inPrivate && !outlives(v.owner, place.owner) {
			f.refuse(pos, "this would outlive what it refers to, which needs an allocation", "declare the target in the same block as this variable, or outside it")
		}
	}
	f.emit("%s = %s;", place.text, v.text)
}

func outlives(outer, inner *types.Scope) bool {
	for ; inner != nil; inner = inner.Parent() {
		if inner == outer {
			return true
		}
	}
	return false
}

func (f *function) increment(s *ast.IncDecStmt) {
	place := f.whole(s.X)
	operator := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
	f.update(place, operator, literal(constant.MakeInt64(1), place.typ), s.TokPos)
}

// update emits place op= v.
func (f *function) update(place value, op token.Token, v value, pos token.Pos) {
	result := f.arithmetic(place, op, v, pos)
	rest, simple := strings.CutPrefix(result.text, place.text+" "+op.String()+" ")
	if !simple || result.level != levels[op.String()] {
		f.store(place, result, pos)
		return
	}
	if rest == "("+v.text+")" {
		rest = v.text
	}
	f.emit("%s %s= %s;", place.text, op, rest)
}
