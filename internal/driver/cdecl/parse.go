package cdecl

import (
	"regexp"
	"slices"
	"strings"
)

// Token matches a token of OpenCL C that has no comments, as far as declarations need.
var Token = regexp.MustCompile(`[\w$\x{80}-\x{10FFFF}]+|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^\s\\]`)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_$\x{80}-\x{10FFFF}]`)
	qualifiers = strings.Fields(`const volatile restrict static extern inline global local constant private generic
		read_only write_only read_write extension`)
	// These take an operand in parentheses, and say nothing about fields.
	annotations = strings.Fields(`attribute Alignas Pragma declspec Static_assert`)
	basicWords  = strings.Fields(`signed unsigned char short int long float double void`)
)

// among reports whether a token is in a list, with or without underscores around it.
func among(list []string, token string) bool {
	if strings.HasPrefix(token, "__") || len(token) > 1 && token[0] == '_' && token[1] <= 'Z' {
		token = strings.Trim(token, "_")
	}
	return slices.Contains(list, token)
}

func isAnnotation(token string) bool {
	return strings.HasPrefix(token, "_") && among(annotations, token)
}

// maxDepth bounds the nesting of types.
const maxDepth = 64

// Declarations are the typedefs, structs and unions at the top level of a source. They hold names
// only: sizes, offsets and scalar types are the compiler's to tell. The zero value has none.
type Declarations struct {
	typedefs map[string]declarator
	tags     map[string]*record
}

// A declarator is a name with the outline of its type.
type declarator struct {
	name string
	// base is the type's name, unless it is a record.
	base   string
	record *record
	// integer is true for an enum or a pointer.
	integer bool
	// rank counts the brackets. A flexible array has no size.
	rank     int
	flexible bool
}

// A record is a struct or a union.
type record struct {
	union, defined bool
	members        []declarator
}

type parser struct {
	*Declarations
	tokens []string
	depth  int
}

// Parse reads preprocessed OpenCL C. It passes over all that declares no type.
func Parse(code string) *Declarations {
	p := parser{Declarations: &Declarations{map[string]declarator{}, map[string]*record{}}, tokens: Token.FindAllString(code, -1)}
	for len(p.tokens) > 0 {
		base, isTypedef := p.specifiers()
		if !isTypedef {
			for token := ""; len(p.tokens) > 0 && token != ";" && token != "{"; {
				token = p.skip()
			}
			continue
		}
		for _, d := range p.declarators(base) {
			// C11 lets a typedef be repeated, even as typedef T T.
			if _, repeated := p.typedefs[d.name]; !repeated {
				p.typedefs[d.name] = d
			}
		}
	}
	return p.Declarations
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	token := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

// skip passes a token, or all that it encloses, and returns it.
func (p *parser) skip() string {
	first := p.peek()
	for depth := 0; len(p.tokens) > 0; {
		switch p.next() {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return first
}

func (p *parser) skipAnnotations() {
	for isAnnotation(p.peek()) {
		p.next()
		p.skip()
	}
}

// specifiers reads a declaration up to its first declarator.
func (p *parser) specifiers() (d declarator, isTypedef bool) {
	for typed := false; ; {
		p.skipAnnotations()
		switch token := p.peek(); {
		case token == "typedef":
			isTypedef = true
			p.next()
		case among(qualifiers, token):
			p.next()
		case token == "struct" || token == "union" || token == "enum":
			d, typed = p.tagged(), true
		case slices.Contains(basicWords, token), !typed && identifier.MatchString(token):
			d.base, typed = p.next(), true
			if among([]string{"typeof", "Atomic"}, token) && p.peek() == "(" {
				p.skip()
			}
		default:
			return d, isTypedef
		}
	}
}

// tagged reads a struct, a union or an enum.
func (p *parser) tagged() declarator {
	keyword, r := p.next(), new(record)
	p.skipAnnotations()
	var tag string
	if identifier.MatchString(p.peek()) {
		tag = keyword + " " + p.next()
		if p.tags[tag] == nil {
			p.tags[tag] = r
		}
		r = p.tags[tag]
	}
	switch {
	case p.peek() != "{":
	case keyword == "enum" || p.depth > maxDepth:
		p.skip()
	default:
		p.next()
		p.depth++
		r.union, r.defined, r.members = keyword == "union", true, p.members()
		p.depth--
	}
	if keyword == "enum" {
		return declarator{integer: true}
	}
	return declarator{base: tag, record: r}
}

// members reads the body of a record, after its opening brace.
func (p *parser) members() []declarator {
	var members []declarator
	for len(p.tokens) > 0 && p.peek() != "}" {
		base, _ := p.specifiers()
		list := p.declarators(base)
		if len(list) == 0 && base.record != nil && base.base == "" {
			list = []declarator{base}
		}
		members = append(members, list...)
	}
	p.next()
	return members
}

// declarators reads the rest of a declaration.
func (p *parser) declarators(base declarator) []declarator {
	var list []declarator
	// In (*p)[3], the brackets belong to what p points to.
	d, pointer, pointee := base, false, false
	for {
		p.skipAnnotations()
		switch token := p.peek(); token {
		case ",", ";", "}", "":
			if pointer {
				d.base, d.record, d.integer = "", nil, true
			}
			if d.name != "" {
				list = append(list, d)
			}
			if token == "}" || p.next() != "," {
				return list
			}
			d, pointer, pointee = base, false, false
		case "[":
			if !pointee {
				d.rank, d.flexible = d.rank+1, d.flexible || len(p.tokens) > 1 && p.tokens[1] == "]"
			}
			p.skip()
		default:
			pointer, pointee = pointer || token == "*", pointee || pointer && token == ")"
			if p.next(); d.name == "" && identifier.MatchString(token) && !among(qualifiers, token) {
				d.name = token
			}
		}
	}
}
