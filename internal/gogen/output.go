package gogen

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/format"
	"go/types"
	"path"
	"slices"
	"strings"
	"text/template"
)

//go:embed output.go.tmpl
var outputTemplate string

// A goFile is the generated file in the terms of its template.
type goFile struct {
	Heading, Package string
	Imports          map[string]string // name by path
	Origin           origin
	Wrappers         []goWrapper
	Header           []string
	Constants        []goConstant

	scope *types.Scope
}

type goConstant struct{ Name, Text string }

type goWrapper struct {
	Directive   string
	Name        string
	Function    string // the marked one
	Variable    string // its *nd.Func
	TypeParams  []string
	Params      []string
	Args        []string
	Results     int
	Identity    string    // the type of a combining function's identity
	Independent condition // when an index function's calls may run at the same time
	Forms       []goForm
}

type goForm struct {
	Params, Results []string
	Block           int64
	Entry           string
	Parts           []string // the constants that make up the OpenCL C
	Fails           bool
	Cost            int
	Loop            []string
}

// render returns the generated Go file.
func (u *unit) render(entries []entry, o origin) ([]byte, error) {
	file := &goFile{Heading: outputHeading, Package: u.pkg.Name, Imports: map[string]string{}, Origin: o, scope: u.pkg.Types.Scope()}
	for _, e := range entries {
		if e.directive != exportDirective {
			file.Wrappers = append(file.Wrappers, u.wrapper(file, e))
		}
	}
	file.Header = file.constants(u.header(entries))

	functions := template.FuncMap{
		"join": strings.Join, "free": file.free, "nd": file.nd,
		"import": func(importPath string) string { return file.importAs(importPath, path.Base(importPath)) },
	}
	layout := template.Must(template.New("").Funcs(functions).Parse(outputTemplate))
	var head, body bytes.Buffer
	// The body comes first, because writing it finds the imports.
	if err := layout.ExecuteTemplate(&body, "body", file); err != nil {
		return nil, err
	}
	if err := layout.ExecuteTemplate(&head, "head", file); err != nil {
		return nil, err
	}
	return format.Source(append(head.Bytes(), body.Bytes()...))
}

// free returns a name that hides nothing of the package's.
func (g *goFile) free(name string) string {
	return distinct(name, func(name string) bool {
		for _, imported := range g.Imports {
			if imported == name {
				return true
			}
		}
		return g.scope.Lookup(name) != nil
	})
}

func (g *goFile) importAs(importPath, name string) string {
	if g.Imports[importPath] == "" || g.Imports[importPath] == "_" {
		g.Imports[importPath] = g.free(name)
	}
	return g.Imports[importPath]
}

// ImportLines returns the imports, with the standard library's in a group of their own.
func (g *goFile) ImportLines() []string {
	var standard, others []string
	for importPath, name := range g.Imports {
		line := fmt.Sprintf("%q", importPath)
		if name != path.Base(importPath) {
			line = name + " " + line
		}
		if importPath == "context" || importPath == "embed" || importPath == "unsafe" {
			standard = append(standard, line)
		} else {
			others = append(others, line)
		}
	}
	return slices.Concat(standard, []string{""}, others) // formatting sorts each group
}

// Linked returns the directive that makes a variable stand for another package's, which needs package unsafe.
func (g *goFile) Linked(variable, symbol string) string {
	if g.Imports["unsafe"] == "" {
		g.Imports["unsafe"] = "_"
	}
	return "//go:linkname " + variable + " " + symbol
}

func (g *goFile) nd() string { return g.importAs(modulePath+"/nd", "nd") }

func (g *goFile) typeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Scope() == g.scope {
			return ""
		}
		return g.importAs(pkg.Path(), pkg.Name())
	})
}

// constants declares a Go constant for each definition, and returns their names.
func (g *goFile) constants(definitions []*definition) []string {
	var names []string
	for _, d := range definitions {
		c := goConstant{g.free("clove_" + d.name), d.text}
		if !slices.Contains(g.Constants, c) {
			g.Constants = append(g.Constants, c)
		}
		names = append(names, c.Name)
	}
	return names
}

func (u *unit) wrapper(g *goFile, e entry) goWrapper {
	first, nd := e.forms[0], g.nd()
	w := goWrapper{
		Directive: e.directive, Name: e.wrapper(), Function: e.fn.Name(),
		Variable: g.free("clove_" + e.wrapper()), Results: len(first.results),
	}
	for _, f := range e.forms {
		w.Forms = append(w.Forms, u.goForm(g, e, f))
	}
	generic := len(first.typeArgs) > 0
	if e.directive == combineDirective {
		w.Identity = g.typeName(first.results[0].typ)
		if generic {
			var choices []string
			for _, f := range e.forms {
				choices = append(choices, g.typeName(f.results[0].typ))
			}
			w.Identity = g.free("T")
			w.TypeParams = []string{w.Identity + " " + strings.Join(choices, " | ")}
		}
		return w
	}

	taken := map[string][]string{
		funcDirective: {g.free("results")}, blockDirective: {g.free("shape")}, indexDirective: {g.free("ctx"), g.free("n")},
	}[e.directive]
	claim := func(name string) string {
		taken = append(taken, distinct(name, func(name string) bool { return slices.Contains(taken, name) || g.free(name) != name }))
		return taken[len(taken)-1]
	}
	names := []string{"{nd}", nd, "{n}", g.free("n")}
	for i, p := range first.params {
		name, typeName, argument := claim(p.name), "", ""
		_, isStruct := p.typ.Underlying().(*types.Struct)
		varies := slices.ContainsFunc(e.forms, func(f form) bool { return !types.Identical(f.params[i].typ, p.typ) })
		switch basic := is(p.typ, types.IsNumeric|types.IsBoolean); {
		case p.written:
			typeName, argument = "*"+nd+".Array", name
		case p.slice || varies && !basic:
			typeName, argument = nd+".Value", name
		case e.directive == indexDirective && !varies:
			typeName, argument = g.typeName(p.typ), nd+".Const("+name+")"
		case basic:
			typeName, argument = claim(fmt.Sprint("T", i+1)), nd+".AsExpr("+name+")"
			w.TypeParams = append(w.TypeParams, typeName+" "+nd+".Operand")
		case isStruct || e.directive == blockDirective:
			typeName, argument = claim(fmt.Sprint("T", i+1)), nd+".Const("+name+")"
			w.TypeParams = append(w.TypeParams, fmt.Sprintf("%s %s.Expr | *%[2]s.Array | %s", typeName, nd, g.typeName(p.typ)))
		default:
			typeName, argument = nd+".Value", name
		}
		w.Params, w.Args = append(w.Params, name+" "+typeName), append(w.Args, argument)
		names = append(names, fmt.Sprintf("{%d}", i), name)
	}
	w.Independent = condition(strings.NewReplacer(names...).Replace(string(e.independent)))
	return w
}

func (u *unit) goForm(g *goFile, e entry, f form) goForm {
	result := goForm{
		Block: f.block, Entry: f.name, Fails: f.fails, Cost: u.definitions[f.name].cost,
		Parts: g.constants(u.closure(f.name)),
	}
	nd, batch, i := g.nd(), g.free("batch"), g.free("i")
	describe := func(p parameter) string {
		text := fmt.Sprintf("%s.ParamOf[%s](%q, %q)", nd, g.typeName(p.typ), p.name, p.cType)
		switch {
		case p.written:
			text += ".Slice(true)"
		case p.slice:
			text += ".Slice(false)"
		}
		return text
	}
	var arguments, targets []string
	if f.number != nil {
		arguments = append(arguments, g.typeName(f.number)+"("+g.free("number")+")")
	}
	for k, p := range f.params {
		result.Params = append(result.Params, describe(p))
		name := g.free(fmt.Sprint("a", k))
		line := fmt.Sprintf("%s := %s.Arg[%s](%s, %d)", name, nd, g.typeName(p.typ), batch, k)
		switch {
		case p.slice:
		case f.number != nil:
			line += "[0]"
		default:
			name += "[" + i + "]"
		}
		result.Loop, arguments = append(result.Loop, line), append(arguments, name)
	}
	for k, p := range f.results {
		result.Results = append(result.Results, describe(p))
		name := g.free(fmt.Sprint("r", k))
		result.Loop = append(result.Loop, fmt.Sprintf("%s := %s.Result[%s](%s, %d)", name, nd, g.typeName(p.typ), batch, k))
		targets = append(targets, name+"["+i+"]")
	}
	callee := e.fn.Name()
	if len(f.typeArgs) > 0 {
		callee += "[" + g.typeName(f.typeArgs[0]) + "]"
	}
	call := callee + "(" + strings.Join(arguments, ", ") + ")"
	switch number, first := g.free("number"), g.free("r0"); e.directive {
	case indexDirective:
		result.Loop = append(result.Loop, fmt.Sprintf("for _, %s := range %s.Numbers() {\n%s\n}", number, batch, call))
	case blockDirective:
		result.Loop = append(result.Loop, fmt.Sprintf("for %s, %s := range %s.Numbers() {\n*(*[%d]%s)(%s[%[1]s*%[4]d:]) = %[7]s\n}",
			i, number, batch, f.block, g.typeName(f.results[0].typ), first, call))
	default:
		result.Loop = append(result.Loop, fmt.Sprintf("for %s := range %s {\n%s = %s\n}", i, first, strings.Join(targets, ", "), call))
	}
	return result
}
