package cl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Diagnostic is one message of a compiler.
type Diagnostic struct {
	File         string
	Line, Column int    // from 1; Column counts bytes
	Severity     string // "error", "warning" or "note"
	Message      string
	Source       string // the text of that line, if the file is known
}

// String returns the message as C compilers print it, with the line and a caret.
func (d Diagnostic) String() string {
	text := fmt.Sprintf("%s:%d:%d: %s: %s", d.File, d.Line, d.Column, d.Severity, d.Message)
	if d.Source == "" {
		return text
	}
	text += "\n    " + d.Source
	if d.Column < 1 || d.Column > len(d.Source)+1 {
		return text
	}
	blank := func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}
	return text + "\n    " + strings.Map(blank, d.Source[:d.Column-1]) + "^"
}

// A BuildError is the cause of an [Error] from a compiler or linker; find it
// with [errors.As].
type BuildError struct {
	// Log is the compiler's whole output.
	Log string
	// Diagnostics are the messages in it that name a place.
	Diagnostics []Diagnostic
}

// Error returns the first diagnostics, or the log if it has none.
func (e *BuildError) Error() string {
	const most = 10
	var parts []string
	for _, d := range e.Diagnostics[:min(most, len(e.Diagnostics))] {
		parts = append(parts, d.String())
	}
	if more := len(e.Diagnostics) - most; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	if len(parts) == 0 {
		return e.Log
	}
	return strings.Join(parts, "\n")
}

// withLog adds a compiler's log to the driver's error.
func (p *Program) withLog(err error, log string) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || log == "" {
		return err
	}
	cause := &BuildError{Log: log, Diagnostics: p.diagnostics(log)}
	advice := log
	if slices.ContainsFunc(cause.Diagnostics, func(d Diagnostic) bool { return d.Severity == "error" }) {
		advice = cause.Error()
	}
	return &Error{Call: e.Call, Status: e.Status, Advice: advice, cause: errors.Join(cause, e.cause)}
}

var (
	// Clang puts the place first. PoCL puts the severity first, and for a macro
	// adds where it was spelled.
	placeFirst    = regexp.MustCompile(`^(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): (?:fatal )?(?P<severity>error|warning|note): (?P<message>.*)$`)
	severityFirst = regexp.MustCompile(`^(?P<severity>error|warning|note): (?P<file>.+?):(?P<line>\d+):(?P<column>\d+)(?: <Spelling=.*?>)?: (?P<message>.*)$`)
)

// diagnostics reads a log, and adds the user's own places and source lines.
func (p *Program) diagnostics(log string) []Diagnostic {
	diagnostics := parseLog(log)
	for i := range diagnostics {
		d := &diagnostics[i]
		// Some compilers ignore #line, and have a name of their own for the whole text.
		if slices.Contains(wholeTextNames, d.File) && (p.files[d.File] == nil || p.context.devices[0].traits.Simulator) {
			d.File, d.Line = userPlace(p.source, d.File, d.Line)
		}
		if lines := p.files[d.File]; d.Line >= 1 && d.Line <= len(lines) {
			d.Source = lines[d.Line-1]
		}
	}
	return diagnostics
}

var (
	wholeTextNames = []string{"input.cl", "<kernel>", "<program source>", "<source>", "<stdin>"}
	lineDirective  = regexp.MustCompile(`^#line (\d+) "(.*)"`)
)

// userPlace follows the #line directives of an expanded source down to a line.
func userPlace(source, file string, line int) (string, int) {
	physical, logical := 1, 1
	for text := range strings.Lines(source) {
		if physical == line {
			break
		}
		physical, logical = physical+1, logical+1
		if m := lineDirective.FindStringSubmatch(text); m != nil {
			logical, _ = strconv.Atoi(m[1])
			file = m[2]
		}
	}
	return file, logical
}

func parseLog(log string) []Diagnostic {
	var diagnostics []Diagnostic
	for text := range strings.Lines(log) {
		for _, form := range []*regexp.Regexp{severityFirst, placeFirst} {
			m := form.FindStringSubmatch(strings.TrimSpace(text))
			if m == nil {
				continue
			}
			part := func(name string) string { return m[form.SubexpIndex(name)] }
			d := Diagnostic{File: part("file"), Severity: part("severity"), Message: part("message")}
			d.Line, _ = strconv.Atoi(part("line"))
			d.Column, _ = strconv.Atoi(part("column"))
			diagnostics = append(diagnostics, d)
			break
		}
	}
	return diagnostics
}
