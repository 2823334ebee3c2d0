package gogen

import (
	"go/ast"
	"go/token"
	"go/types"
)

// NVIDIA's compiler, 580, can split a loop that ends on an unsigned <, <=, > or >= where its body
// compares the counter as signed, and then takes a negative bound for a huge one. So no loop ends
// that way: it ends on != where that means the same, which can still be unrolled, and otherwise
// the compiler is not shown what is compared.

// markUnsignedTests notes the comparisons that may end a loop: those of its condition or, if it
// has none, of the if statements directly in its body.
func (f *function) markUnsignedTests(s *ast.ForStmt) {
	tests := []ast.Expr{s.Cond}
	if s.Cond == nil {
		tests = nil
		for _, statement := range s.Body.List {
			if test, ok := statement.(*ast.IfStmt); ok {
				tests = append(tests, test.Cond)
			}
		}
	}
	for _, test := range tests {
		for node := range ast.Preorder(test) {
			e, ok := node.(*ast.BinaryExpr)
			if ok && (e.Op == token.LSS || e.Op == token.LEQ || e.Op == token.GTR || e.Op == token.GEQ) && is(f.typeOf(e.X), types.IsUnsigned) {
				f.endsLoop[e] = true
			}
		}
	}
}

func (f *function) unsplit(v value) value {
	if v.constant != nil {
		return v
	}
	return f.callSupport("unsplit", v.typ, v.typ, v)
}

// loopCondition translates the condition of a three-clause loop.
func (f *function) loopCondition(s *ast.ForStmt) value {
	test, ok := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if !ok || !f.endsLoop[test] || !f.meetsItsLimit(s, test) {
		return f.whole(s.Cond)
	}
	return infix(typeBool, f.expr(test.X), "!=", f.expr(test.Y))
}

// meetsItsLimit reports whether s is "for i := a; i < b; i++", where a is at most b, b is fixed,
// and only the post statement changes i.
func (f *function) meetsItsLimit(s *ast.ForStmt, test *ast.BinaryExpr) bool {
	init, ok := s.Init.(*ast.AssignStmt)
	counter, step := f.stepOf(s.Post)
	if !ok || counter == nil || len(init.Lhs) != 1 || f.newVariable(init.Lhs[0]) != counter || len(f.changes(counter, false)) != 1 ||
		test.Op != token.LSS || f.variableNamed(test.X) != counter || !step.inside(spanOf(1, 1)) {
		return false
	}
	if f.info.Types[test.Y].Value == nil && !f.variables[f.variableNamed(test.Y)].stable {
		return false
	}
	first := f.spans[init.Rhs[0]]
	return first.low != nil && first.high.Cmp(f.expr(test.Y).bounds().low) <= 0
}
