package cdecl

import (
	"regexp"
	"strings"
)

var (
	plainName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	directiveLine = regexp.MustCompile(`^\s*#\s*(\w*)\s*(.*?)\s*$`)
)

// IsIdentifier reports whether a text is a name that every compiler takes.
func IsIdentifier(text string) bool { return plainName.MatchString(text) }

// A Directive is a line for the preprocessor, at code[Start:End].
type Directive struct {
	Start, End    int
	Word, Operand string
}

// Directives lists those of code that has no comments.
func Directives(code string) (list []Directive) {
	for start, end := 0, 0; start < len(code); start = end {
		end = logicalLineEnd(code, start)
		if line := code[start:end]; strings.Contains(line, "#") {
			if m := directiveLine.FindStringSubmatch(strings.ReplaceAll(line, "\\\n", "")); m != nil {
				list = append(list, Directive{start, end, m[1], m[2]})
			}
		}
	}
	return list
}

// logicalLineEnd returns the offset after the line that starts at start, with
// all that backslashes join to it.
func logicalLineEnd(code string, start int) int {
	for {
		n := strings.IndexByte(code[start:], '\n')
		if n < 0 {
			return len(code)
		}
		start += n + 1
		if n == 0 || code[start-2] != '\\' {
			return start
		}
	}
}

// BlankComments replaces each byte of a comment by a space, line ends too, and
// reports whether the text ends inside a block comment.
func BlankComments(text string) (code string, unclosed bool) {
	out := []byte(text)
	for i := 0; i < len(text); {
		rest, n := text[i:], 1
		switch {
		case strings.HasPrefix(rest, "//"):
			n = len(strings.TrimSuffix(rest[:logicalLineEnd(rest, 0)], "\n"))
			copy(out[i:], strings.Repeat(" ", n))
		case strings.HasPrefix(rest, "/*"):
			if n = strings.Index(rest[2:], "*/") + 4; n < 4 {
				n, unclosed = len(rest), true
			}
			copy(out[i:], strings.Repeat(" ", n))
		case rest[0] == '"' || rest[0] == '\'':
			for ; n < len(rest) && rest[n] != rest[0] && rest[n] != '\n'; n++ {
				if rest[n] == '\\' {
					n++
				}
			}
			n++
		}
		i += n
	}
	return string(out), unclosed
}
