package cl

import (
	"errors"
	"fmt"
	"regexp"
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
func withLog(err error, log string, files map[string][]string) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || log == "" {
		return err
	}
	cause := &BuildError{Log: log, Diagnostics: parseLog(log, files)}
	hasError := false
	for _, d := range cause.Diagnostics {
		hasError = hasError || d.Severity == "error"
	}
	advice := log
	if hasError {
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

func parseLog(log string, files map[string][]string) []Diagnostic {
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
			if lines := files[d.File]; d.Line >= 1 && d.Line <= len(lines) {
				d.Source = lines[d.Line-1]
			}
			diagnostics = append(diagnostics, d)
			break
		}
	}
	return diagnostics
}
