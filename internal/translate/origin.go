package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/clove/clove/internal/stamp"
)

// An origin is what a generated file needs to tell whether it is stale: the
// package's own declarations that went into it, and the files that hold them.
type origin struct {
	Files  []string
	Stamps []string // each a fingerprint, a space and a name for people
	Faults []string
}

func (u *unit) origin() origin {
	var o origin
	scanned := map[string][]stamp.Decl{}
	// locate returns the declaration that has a token, and the token's number in it.
	locate := func(pos token.Pos) (string, int) {
		position := u.fset.PositionFor(pos, false)
		if scanned[position.Filename] == nil {
			source, _ := u.sources.Load(position.Filename)
			scanned[position.Filename] = stamp.Scan(position.Filename, source.([]byte))
			o.Files = append(o.Files, filepath.Base(position.Filename))
		}
		for _, decl := range scanned[position.Filename] {
			if i := slices.IndexFunc(decl.Tokens, func(p token.Position) bool { return p.Offset >= position.Offset }); i >= 0 {
				return decl.Sum, i
			}
		}
		return "", 0
	}
	for _, decl := range u.decls {
		if u.fileAt(decl.Pos()).pkg == u.pkg {
			sum, _ := locate(decl.Pos())
			o.Stamps = append(o.Stamps, sum+" "+declaredName(decl))
		}
	}
	slices.Sort(o.Files)

	// Within the package, a place is given by its token, so that the generated file
	// stays right when the lines move.
	for _, s := range u.sites {
		position := u.fset.Position(s.pos)
		place := fmt.Sprintf("%s:%d", filepath.Base(position.Filename), position.Line)
		if u.fileAt(s.pos).pkg == u.pkg {
			place = stamp.Place(locate(s.pos))
		}
		o.Faults = append(o.Faults, s.message+" ("+place+")")
	}
	return o
}

func declaredName(decl ast.Decl) string {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		return "func " + fn.Name.Name
	}
	group := decl.(*ast.GenDecl)
	name := ""
	switch spec := group.Specs[0].(type) {
	case *ast.TypeSpec:
		name = spec.Name.Name
	case *ast.ValueSpec:
		name = spec.Names[0].Name
	}
	if len(group.Specs) > 1 {
		name = "(" + name + " ...)"
	}
	return group.Tok.String() + " " + name
}
