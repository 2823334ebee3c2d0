package kernel

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/driver/cdecl"
)

// param is one declaration of an argument list.
type param = printer.SnippetParam

const (
	maxParams = 128
	maxTokens = 32 // of one declaration
)

var paramToken = regexp.MustCompile(`\w+|\[\s*\]|\S`)

// parseParams reads a C argument list.
func parseParams(list string) ([]param, error) {
	var params []param
	code, _ := cdecl.BlankComments(list)
	start, code := 0, strings.TrimRight(code, " \t\r\n")
	for declaration := range strings.SplitSeq(code, ",") {
		if start == len(code) {
			break // nothing at all, or after a last comma
		}
		p, err := parseParam(declaration)
		switch {
		case err != nil:
		case len(params) == maxParams:
			err = fmt.Errorf("there may be at most %d arguments", maxParams)
		case p.Name == "i" || strings.HasPrefix(strings.ToLower(p.Name), "clove_"):
			err = fmt.Errorf("the name %s is taken", p.Name)
		case slices.ContainsFunc(params, func(other param) bool { return other.Name == p.Name }):
			err = fmt.Errorf("%s is declared twice", p.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("argument %d, %.60q: %w", len(params)+1, strings.TrimSpace(declaration), err)
		}
		p.At += start
		params, start = append(params, p), start+len(declaration)+1
	}
	return params, nil
}

func parseParam(declaration string) (p param, err error) {
	var words []string
	tokens := paramToken.FindAllStringIndex(declaration, maxTokens+1)
	for _, span := range tokens {
		switch word := declaration[span[0]:span[1]]; {
		case word == "const", word == "constant", word == "__constant":
			p.Const = p.Const || !p.Pointer
		case slices.Contains([]string{"global", "__global", "volatile", "restrict", "__restrict", "__restrict__"}, word):
		case word == "local", word == "__local":
			return p, errors.New("snippets have no local memory")
		case word == "*" && p.Pointer, len(word) > 1 && word[0] == '[' && p.Pointer:
			return p, errors.New("it is a pointer to a pointer, or a comma is missing")
		case word == "*", len(word) > 1 && word[0] == '[':
			p.Pointer = true
		case !cdecl.IsIdentifier(word):
			return p, fmt.Errorf("%q cannot be part of a declaration", word)
		default:
			if len(words) == 0 {
				p.At = span[0]
			}
			words = append(words, word)
		}
	}
	if len(words) < 2 || len(words) > 4 || len(tokens) > maxTokens {
		return p, errors.New("it needs one type and one name, and a comma before the next")
	}
	p.Type, p.Name = strings.Join(words[:len(words)-1], " "), words[len(words)-1]
	p.Const = p.Const && p.Pointer
	return p, nil
}
