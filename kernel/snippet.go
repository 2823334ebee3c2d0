package kernel

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// snippets holds the user's texts as headers, by the names that messages give them. Package cl
// then keeps each one's lines apart, and shows them in a compiler's messages.
type snippets map[string]string

// Open implements [fs.FS].
func (s snippets) Open(name string) (fs.File, error) {
	text, ok := s[name]
	if name == "pyopencl-complex.h" {
		text, ok = "#include <clove/complex.h>\n", true
	}
	if !ok {
		return nil, fs.ErrNotExist
	}
	return snippetFile{io.NopCloser(strings.NewReader(text))}, nil
}

type snippetFile struct{ io.ReadCloser }

func (snippetFile) Stat() (fs.FileInfo, error) { return nil, fs.ErrInvalid }

// place returns the line and column, from 1, of an offset in a text.
func place(text string, offset int) (line, column int) {
	return 1 + strings.Count(text[:offset], "\n"), offset - strings.LastIndex(text[:offset], "\n")
}

// at returns generated code that a compiler takes to be at an offset in a snippet.
func (s snippets) at(name string, offset int, code string) string {
	line, column := place(s[name], offset)
	return fmt.Sprintf("\n#line %d %q\n%s%s\n#line 1 \"generated\"\n", line, name, strings.Repeat(" ", column-1), code)
}

// include returns the code that puts a snippet in place. What closes it counts as its end, so
// that a snippet which stops short is blamed for that.
func (s snippets) include(name, closing string) string {
	return fmt.Sprintf("\n#include %q", name) + s.at(name, len(strings.TrimRight(s[name], " \t\r\n")), closing)
}

var literal = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`)

// unbalanced finds a bracket without a partner. The compiler would blame the code after the
// snippet for it.
func (s snippets) unbalanced() error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		text := s[name]
		code := literal.ReplaceAllStringFunc(text, func(c string) string { return strings.Repeat(" ", len(c)) })
		var open []int
		for i := range len(code) {
			if kind := strings.IndexByte(")]}", code[i]); kind >= 0 {
				if len(open) == 0 || code[open[len(open)-1]] != "([{"[kind] {
					open = []int{i}
					break
				}
				open = open[:len(open)-1]
			} else if strings.IndexByte("([{", code[i]) >= 0 {
				open = append(open, i)
			}
		}
		if len(open) > 0 {
			at := open[len(open)-1]
			line, column := place(text, at)
			return fmt.Errorf("%s:%d:%d: this %c has no partner\n    %s\n    %*s", name, line, column, text[at],
				strings.TrimRight(strings.Split(text, "\n")[line-1], "\r"), column, "^")
		}
	}
	return nil
}
