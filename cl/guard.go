package cl

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clove/clove/internal/driver/cdecl"
)

// Headers that include each other would multiply if each #include were written
// out. So one is left out where the compiler is certain to find it empty.

// A directive is a line for the preprocessor, with the number of the line after it.
type directive struct {
	cdecl.Directive
	next int
}

var (
	followed    = strings.Fields("include if ifdef ifndef else elif endif define undef")
	leadingName = regexp.MustCompile(`^\w*`)
)

// directivesIn lists those of a text, given as code too, with its comments blanked.
func directivesIn(text, code string) (list []directive) {
	at, line := 0, 1
	for _, d := range cdecl.Directives(code) {
		at, line = d.End, line+strings.Count(text[at:d.End], "\n")
		if slices.Contains(followed, d.Word) || d.Word == "pragma" && d.Operand == "once" {
			list = append(list, directive{d, line})
		}
	}
	return list
}

func (d directive) macro() string { return leadingName.FindString(d.Operand) }
func (d directive) isOnce() bool  { return d.Word == "pragma" }
func (d directive) opens() bool   { return strings.HasPrefix(d.Word, "if") }
func (d directive) isElse() bool  { return d.Word == "else" || d.Word == "elif" }

// guardOf returns the macro of an #ifndef and #define around all of code, or "".
func guardOf(code string, list []directive) string {
	from := 0
	if len(list) > 0 && list[0].isOnce() && strings.TrimSpace(code[:list[0].Start]) == "" {
		from, list = list[0].End, list[1:]
	}
	if len(list) < 3 || list[0].Word != "ifndef" || list[1].Word != "define" || list[0].macro() != list[1].macro() {
		return ""
	}
	depth := 0
	for _, d := range list {
		switch {
		case d.opens():
			depth++
		case d.isElse() && depth == 1:
			return ""
		case d.Word == "endif" && depth > 1:
			depth--
		case d.Word == "endif":
			if strings.TrimSpace(code[from:list[0].Start]+code[d.End:]) != "" {
				return ""
			}
			return list[0].macro()
		}
	}
	return ""
}

// guards knows which files the compiler has certainly read, if it gets to the
// place being written, and will not read again.
type guards struct {
	closed []closedFile
	// branches has the length of closed at each open #if.
	branches []int
	// owners has the one file that defines each macro, or "" if others touch it too.
	owners map[string]string
}

// A closedFile has no macro if #pragma once closed it.
type closedFile struct{ identity, macro string }

func (g *guards) isClosed(identity string) bool {
	return slices.ContainsFunc(g.closed, func(c closedFile) bool { return c.identity == identity })
}

// enter starts a file, and returns the index of its guard's #ifndef, or -1. That
// is no branch to follow: what lies inside it is read either now or before.
func (g *guards) enter(identity, code string, list []directive) (guard int) {
	macro := guardOf(code, list)
	if owner, known := g.owners[macro]; macro == "" || known && owner != identity {
		return -1
	}
	g.closed = append(g.closed, closedFile{identity, macro})
	return slices.IndexFunc(list, directive.opens)
}

// follow takes in a directive of a file that began with so many open branches.
func (g *guards) follow(identity string, outer int, d directive) {
	inner := len(g.branches) - 1
	switch {
	case d.opens():
		g.branches = append(g.branches, len(g.closed))
	case d.isElse() && inner >= outer:
		g.closed = g.closed[:g.branches[inner]]
	case d.Word == "endif" && inner >= outer:
		g.closed, g.branches = g.closed[:g.branches[inner]], g.branches[:inner]
	case d.isOnce():
		g.closed = append(g.closed, closedFile{identity: identity})
	case d.Word == "define":
		if owner, known := g.owners[d.macro()]; known && owner != identity {
			identity = ""
		}
		g.owners[d.macro()] = identity
	case d.Word == "undef":
		macro := d.macro()
		g.owners[macro] = ""
		for i, c := range g.closed {
			if c.macro == macro {
				g.closed[i] = closedFile{}
			}
		}
	}
}
