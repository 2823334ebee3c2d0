package gogen

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/types/typeutil"
)

// changes returns, in order, the uses of v that may write to it or, if target is
// set, to what it points to. It errs towards finding too many.
func (p *program) changes(v *types.Var, target bool) []token.Pos {
	search := writeSearch{p, map[*types.Var]bool{v: true}}
	var found []token.Pos
	for _, use := range p.uses[v] {
		if search.writes(v, use, target) {
			found = append(found, use.Pos())
		}
	}
	slices.Sort(found)
	return found
}

// A writeSearch follows some storage through the pointers and slices that refer to it.
type writeSearch struct {
	*program
	followed map[*types.Var]bool
}

// writes climbs from a use of v to the statement around it. While reference is
// set, the expression so far points to the storage; otherwise it is the storage.
func (s writeSearch) writes(v *types.Var, use *ast.Ident, reference bool) bool {
	file := s.fileAt(use.Pos())
	if file == nil {
		return true
	}
	info := file.pkg.TypesInfo
	path, _ := astutil.PathEnclosingInterval(file.syntax, use.Pos(), use.End())
	for i, parent := range path[1:] {
		e := path[i].(ast.Expr)
		// Going through a pointer that is held in the storage leaves the storage behind.
		leaves := !reference && info.TypeOf(e) != nil && isReference(info.TypeOf(e))
		switch parent := parent.(type) {
		case *ast.ParenExpr:
		case *ast.StarExpr:
			if leaves {
				return false
			}
			reference = false
		case *ast.IndexExpr:
			if e != parent.X || leaves {
				return false
			}
			reference = false
		case *ast.SliceExpr:
			if e != parent.X || leaves {
				return false
			}
			reference = true
		case *ast.UnaryExpr:
			if parent.Op != token.AND {
				return false
			}
			reference = true
		case *ast.SelectorExpr:
			if e == parent.Sel { // package.Table
				continue
			}
			if leaves {
				return false
			}
			if method, ok := info.Uses[parent.Sel].(*types.Func); ok {
				receiver := method.Origin().Signature().Recv()
				return (isReference(receiver.Type()) || types.IsInterface(receiver.Type()) && reference) && s.writesThrough(receiver)
			}
			reference = false
		case *ast.IncDecStmt:
			return true
		case *ast.RangeStmt:
			return e != parent.X
		case *ast.AssignStmt:
			if slices.Contains(parent.Lhs, e) {
				return !reference || isPackageLevel(v)
			}
			return reference && s.writesThroughName(info, parent.Lhs[slices.Index(parent.Rhs, e)])
		case *ast.ValueSpec:
			return reference && s.writesThroughName(info, parent.Names[slices.Index(parent.Values, e)])
		case *ast.CallExpr:
			if reference && info.Types[parent.Fun].IsType() {
				continue
			}
			return reference && s.calleeWrites(info, parent, slices.Index(parent.Args, e))
		case *ast.BinaryExpr:
			return false
		default:
			return reference
		}
	}
	return true
}

func (s writeSearch) calleeWrites(info *types.Info, call *ast.CallExpr, argument int) bool {
	switch callee := typeutil.Callee(info, call).(type) {
	case *types.Builtin:
		return callee.Name() != "len" && callee.Name() != "cap" && (callee.Name() != "copy" || argument == 0)
	case *types.Func:
		signature := callee.Origin().Signature()
		if signature.Variadic() || signature.Params().Len() != len(call.Args) || argument < 0 {
			return true
		}
		return s.writesThrough(signature.Params().At(argument))
	}
	return true
}

func (s writeSearch) writesThroughName(info *types.Info, e ast.Expr) bool {
	if id, ok := e.(*ast.Ident); ok {
		if v, ok := info.ObjectOf(id).(*types.Var); ok && !isPackageLevel(v) {
			return s.writesThrough(v)
		}
		return id.Name != "_"
	}
	return true
}

// writesThrough reports whether the target of a local pointer or slice may be written.
func (s writeSearch) writesThrough(v *types.Var) bool {
	if fn, ok := s.declAt(v.Pos()).(*ast.FuncDecl); !ok || fn.Body == nil || v.Kind() == types.ResultVar {
		return true
	}
	if s.followed[v] {
		return false
	}
	s.followed[v] = true
	return slices.ContainsFunc(s.uses[v], func(use *ast.Ident) bool { return s.writes(v, use, true) })
}
