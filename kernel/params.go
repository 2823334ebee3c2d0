package kernel

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// param is one declaration of an argument list.
type param struct {
	name string
	// typ is the type, or the type pointed to, with no qualifier.
	typ            string
	pointer, fixed bool // fixed is a pointer to const
	// at is where the type starts in the list.
	at int
}

const (
	maxParams = 128
	maxTokens = 32 // of one declaration
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	comment    = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)
	paramToken = regexp.MustCompile(`\w+|\[\s*\]|\S`)
)

// withoutComments blanks comments, and keeps every other byte in its place.
func withoutComments(text string) string {
	return comment.ReplaceAllStringFunc(text, func(c string) string { return strings.Repeat(" ", len(c)) })
}

// parseParams reads a C argument list.
func parseParams(list string) ([]param, error) {
	var params []param
	start, code := 0, strings.TrimRight(withoutComments(list), " \t\r\n")
	for declaration := range strings.SplitSeq(code, ",") {
		if start == len(code) {
			break // nothing at all, or after a last comma
		}
		p, err := parseParam(declaration)
		switch {
		case err != nil:
		case len(params) == maxParams:
			err = fmt.Errorf("there may be at most %d arguments", maxParams)
		case p.name == "i" || strings.HasPrefix(strings.ToLower(p.name), "clove_"):
			err = fmt.Errorf("the name %s is taken", p.name)
		case slices.ContainsFunc(params, func(other param) bool { return other.name == p.name }):
			err = fmt.Errorf("%s is declared twice", p.name)
		}
		if err != nil {
			return nil, fmt.Errorf("argument %d, %.60q: %w", len(params)+1, strings.TrimSpace(declaration), err)
		}
		p.at += start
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
			p.fixed = p.fixed || !p.pointer
		case slices.Contains([]string{"global", "__global", "volatile", "restrict", "__restrict", "__restrict__"}, word):
		case word == "local", word == "__local":
			return p, errors.New("snippets have no local memory")
		case word == "*" && p.pointer, len(word) > 1 && word[0] == '[' && p.pointer:
			return p, errors.New("it is a pointer to a pointer, or a comma is missing")
		case word == "*", len(word) > 1 && word[0] == '[':
			p.pointer = true
		case !identifier.MatchString(word):
			return p, fmt.Errorf("%q cannot be part of a declaration", word)
		default:
			if len(words) == 0 {
				p.at = span[0]
			}
			words = append(words, word)
		}
	}
	if len(words) < 2 || len(words) > 4 || len(tokens) > maxTokens {
		return p, errors.New("it needs one type and one name, and a comma before the next")
	}
	p.typ, p.name = strings.Join(words[:len(words)-1], " "), words[len(words)-1]
	p.fixed = p.fixed && p.pointer
	return p, nil
}

// declaration spells the parameter with its own name, under another name for its type.
func (p param) declaration(typ string) string {
	switch {
	case p.fixed:
		return fmt.Sprintf("global const %s* %s", typ, p.name)
	case p.pointer:
		return fmt.Sprintf("global %s* %s", typ, p.name)
	}
	return typ + " " + p.name
}
