package interpreter

import "strings"

// maxNesting is how deep brackets, signs and powers may nest. A long chain such as
// a + b + c + … is not nesting, and has no limit.
const maxNesting = 200

type parser struct {
	scanner
	token token
	depth int
}

// parse returns a formula's statements, of which the last is an expression.
func parse(source string) []statement {
	p := parser{scanner: scanner{source: source}}
	p.advance()
	var statements []statement
	margin, lineStart := margin{}, 0
	for p.token.kind != endToken {
		if p.sees("\n") {
			lineStart = int(p.token.at) + 1
		}
		if p.accept(";") || p.accept("\n") {
			continue
		}
		if lineStart > 0 || len(statements) == 0 {
			margin.check(&p, lineStart)
			lineStart = 0
		}
		statements = append(statements, p.statement())
		if !p.sees(";", "\n") && p.token.kind != endToken {
			p.unexpected("an operator")
		}
	}
	if len(statements) == 0 {
		p.token.at.failf("the formula is empty")
	}
	if last := statements[len(statements)-1]; last.target != nil {
		last.at.failf("a formula must end with an expression, not an assignment; a comparison is ==")
	}
	return statements
}

// margin is the indentation that all lines share. Python allows none, and so refuses a line
// that was meant to continue the one before. A formula may be indented as a whole, as in a
// raw string of Go, whose first line may follow the quote.
type margin struct {
	text  string
	fixed bool
	lines int
}

// check looks at the statement that the parser sees, which is the first on a line.
func (m *margin) check(p *parser, lineStart int) {
	line := p.source[lineStart:p.token.at]
	indentation := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if m.lines > 0 && indentation != m.text && (m.fixed || p.sees("+", "-", "(", "[")) {
		p.token.at.failf("unexpected indentation; to continue a line, put the expression in brackets or end the line with \\")
	}
	if m.lines++; lineStart > 0 {
		m.fixed = true
	}
	m.text = indentation
}

func (p *parser) advance() token {
	t := p.token
	p.token = p.scan()
	return t
}

func (p *parser) sees(symbols ...string) bool {
	for _, symbol := range symbols {
		if p.token.kind == symbolToken && p.token.text == symbol {
			return true
		}
	}
	return false
}

func (p *parser) accept(symbol string) bool {
	seen := p.sees(symbol)
	if seen {
		p.advance()
	}
	return seen
}

func (p *parser) unexpected(wanted string) {
	p.token.at.failf("expected %s, but found %v", wanted, p.token)
}

// nested parses something one level deeper than the token that opens it.
func (p *parser) nested(opener token, parse func()) {
	if p.depth++; p.depth > maxNesting {
		opener.at.failf("the formula nests deeper than the limit of %d; name its parts, as in t = ...;", maxNesting)
	}
	parse()
	p.depth--
}

// bracketed parses items, separated by commas, up to a closing bracket. It reports
// whether there was a comma.
func (p *parser) bracketed(closer string, item func()) (comma bool) {
	opener := p.advance()
	p.nested(opener, func() {
		for !p.sees(closer) && p.token.kind != endToken {
			if item(); !p.accept(",") {
				break
			}
			comma = true
		}
	})
	if p.token.kind == endToken {
		opener.at.failf("this %s is never closed", opener.text)
	}
	if !p.accept(closer) {
		p.unexpected(`an operator, "," or "` + closer + `"`)
	}
	return comma
}

func (p *parser) statement() statement {
	first := p.expressions()
	operator, assigns := strings.CutSuffix(p.token.text, "=")
	if !assigns || p.token.kind != symbolToken {
		return statement{at: first.start(), value: first}
	}
	at := p.advance().at
	return statement{at: at, target: first, operator: operator, value: p.expressions()}
}

// expressions is an expression, or a tuple without its brackets.
func (p *parser) expressions() node {
	first := p.expression()
	if !p.sees(",") {
		return first
	}
	tuple := &sequenceNode{position: first.start(), items: []node{first}}
	for p.accept(",") && !p.sees("=", ";", "\n") && p.token.kind != endToken {
		tuple.items = append(tuple.items, p.expression())
	}
	return tuple
}

func (p *parser) expression() node {
	then := p.binary(orLevel)
	if !p.sees("if") {
		return then
	}
	n := &conditionalNode{position: then.start(), then: then}
	p.nested(p.advance(), func() {
		if n.condition = p.binary(orLevel); !p.accept("else") {
			p.unexpected(`"else"`)
		}
		n.otherwise = p.expression()
	})
	return n
}

func (p *parser) level() precedence {
	if p.token.kind != symbolToken {
		return 0
	}
	return precedences[p.token.text]
}

// binary parses operators of at least the given precedence.
func (p *parser) binary(lowest precedence) node {
	left := p.prefixed(lowest)
	for level := p.level(); level >= lowest; level = p.level() {
		chain := &chainNode{position: left.start(), level: level, first: left}
		for p.level() == level {
			operator := p.advance()
			next := link{at: operator.at, operator: operator.text}
			if level == powerLevel { // it groups from the right, and takes a sign: 2**-x**2
				p.nested(operator, func() { next.operand = p.binary(signLevel) })
			} else {
				next.operand = p.binary(level + 1)
			}
			chain.links = append(chain.links, next)
		}
		left = chain
	}
	return left
}

func (p *parser) prefixed(lowest precedence) node {
	level := signLevel
	if p.sees("not") && lowest <= notLevel {
		level = notLevel
	} else if !p.sees("-", "+", "~") {
		return p.suffixed()
	}
	operator := p.advance()
	n := &unaryNode{position: operator.at, operator: operator.text}
	p.nested(operator, func() { n.operand = p.binary(level) })
	return n
}

func (p *parser) suffixed() node {
	operand := p.atom()
	var suffixes []suffix
	for p.sees(".", "(", "[") {
		s := suffix{at: p.token.at}
		switch {
		case p.sees("("):
			s.arguments = p.arguments()
		case p.sees("["):
			s.index = p.index()
		default:
			if p.advance(); p.token.kind != nameToken {
				p.unexpected("a name")
			}
			s.at, s.attribute = p.token.at, p.token.text
			p.advance()
		}
		suffixes = append(suffixes, s)
	}
	if suffixes == nil {
		return operand
	}
	return &suffixedNode{position: operand.start(), operand: operand, suffixes: suffixes}
}

func (p *parser) atom() node {
	switch t := p.token; {
	case t.kind == nameToken:
		return &nameNode{p.advance().at, t.text}
	case t.kind == literalToken:
		return &literalNode{p.advance().at, t.literal}
	case p.sees("..."):
		return &literalNode{p.advance().at, ellipsis{}}
	case p.sees("["):
		list := &sequenceNode{position: t.at, list: true}
		p.bracketed("]", func() { list.items = append(list.items, p.expression()) })
		return list
	case p.sees("("):
		return p.tuple(")", p.expression)
	}
	p.unexpected("a value")
	return nil
}

// tuple parses what is in brackets, which is a tuple unless it is one item with no comma.
func (p *parser) tuple(closer string, item func() node) node {
	tuple := &sequenceNode{position: p.token.at}
	if comma := p.bracketed(closer, func() { tuple.items = append(tuple.items, item()) }); !comma && len(tuple.items) == 1 {
		return tuple.items[0]
	}
	return tuple
}

func (p *parser) index() node {
	at := p.token.at
	index := p.tuple("]", p.indexItem)
	if tuple, ok := index.(*sequenceNode); ok && tuple.position == at && len(tuple.items) == 0 {
		at.failf("the index is empty")
	}
	return index
}

func (p *parser) indexItem() node {
	slice := &sliceNode{position: p.token.at}
	if !p.sees(":") {
		if slice.parts[0] = p.expression(); !p.sees(":") {
			return slice.parts[0]
		}
	}
	for i := 1; i < len(slice.parts) && p.accept(":"); i++ {
		if !p.sees(":", ",", "]") && p.token.kind != endToken {
			slice.parts[i] = p.expression()
		}
	}
	return slice
}

func (p *parser) arguments() (arguments []argumentNode) {
	p.bracketed(")", func() {
		a := argumentNode{at: p.token.at}
		a.value = p.expression()
		if name, ok := a.value.(*nameNode); ok && p.accept("=") {
			a.keyword, a.value = name.name, p.expression()
		} else if len(arguments) > 0 && arguments[len(arguments)-1].keyword != "" {
			a.at.failf("an argument without a name cannot follow one with a name")
		}
		arguments = append(arguments, a)
	})
	return arguments
}
