package npyfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of a header, and so of structs.
const maxDepth = 64

// literal is a Python constant, of the sorts that a header holds.
type literal struct {
	kind   literalKind
	text   string
	number int // a bool is 0 or 1
	// items has, for a dictionary, each key and then its value.
	items []literal
}

type literalKind uint8

const (
	stringLiteral literalKind = iota + 1
	intLiteral
	boolLiteral
	tupleLiteral
	listLiteral
	dictLiteral
)

type parser struct{ rest string }

func parseLiteral(text string) (literal, error) {
	p := parser{text}
	value, err := p.value(0)
	if p.skipSpace(); err == nil && p.rest != "" {
		err = p.expected("the end")
	}
	return value, err
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *parser) take(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) expected(what string) error {
	return fmt.Errorf("the header is damaged: expected %s at %.20q", what, p.rest)
}

func (p *parser) value(depth int) (literal, error) {
	switch {
	case depth > maxDepth:
		return literal{}, fmt.Errorf("the header is nested more than %d deep", maxDepth)
	case p.take("("):
		return p.sequence(tupleLiteral, ")", depth)
	case p.take("["):
		return p.sequence(listLiteral, "]", depth)
	case p.take("{"):
		return p.sequence(dictLiteral, "}", depth)
	case p.take("True"):
		return literal{kind: boolLiteral, number: 1}, nil
	case p.take("False"):
		return literal{kind: boolLiteral}, nil
	// Python 2 wrote u before some strings, and L after some integers.
	case p.take("'"), p.take("u'"):
		return p.quoted('\'')
	case p.take(`"`), p.take(`u"`):
		return p.quoted('"')
	}
	// Go spells integers as Python does, except that it takes 010 for octal, which Python refuses.
	token := integerToken.FindString(p.rest)
	n, err := strconv.ParseInt(token, 0, 0)
	if err != nil || leadingZero.MatchString(token) {
		return literal{}, p.expected("a string, a tuple or a 64-bit integer without leading zeros")
	}
	p.rest = strings.TrimPrefix(p.rest[len(token):], "L")
	return literal{kind: intLiteral, number: int(n)}, nil
}

var (
	integerToken = regexp.MustCompile(`^[-+]?\d[[:xdigit:]_oOxX]*`)
	leadingZero  = regexp.MustCompile(`^[-+]?0[0_]*[1-9]`)
)

func (p *parser) sequence(kind literalKind, end string, depth int) (literal, error) {
	result := literal{kind: kind}
	for {
		isValue := kind == dictLiteral && len(result.items)%2 == 1
		if !isValue && p.take(end) {
			return result, nil
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return literal{}, err
		}
		result.items = append(result.items, item)
		switch {
		case kind == dictLiteral && !isValue:
			if !p.take(":") {
				return literal{}, p.expected("a colon")
			}
		case p.take(end):
			if kind == tupleLiteral && len(result.items) == 1 { // with no comma, these are only brackets
				return item, nil
			}
			return result, nil
		case !p.take(","):
			return literal{}, p.expected("a comma or " + end)
		}
	}
}

func (p *parser) quoted(quote byte) (literal, error) {
	var text strings.Builder
	for p.rest == "" || p.rest[0] != quote {
		r, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			return literal{}, p.expected("the rest of a string")
		}
		text.WriteRune(r)
		p.rest = rest
	}
	p.rest = p.rest[1:]
	return literal{kind: stringLiteral, text: text.String()}, nil
}

// quote writes text as a Python string, in ASCII. Python knows all of Go's escapes.
func quote(text string) string {
	quoted := strconv.QuoteToASCII(text)
	return "'" + strings.NewReplacer("'", `\'`, `\"`, `"`).Replace(quoted[1:len(quoted)-1]) + "'"
}

// tuple writes numbers as a Python tuple.
func tuple(numbers []int) string {
	parts := make([]string, len(numbers))
	for i, n := range numbers {
		parts[i] = strconv.Itoa(n)
	}
	if len(parts) == 1 {
		parts[0] += ","
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
