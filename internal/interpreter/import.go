package interpreter

import "strings"

// modules has those that can be imported. All but two have the names that need no prefix.
var modules = map[string]module{
	"numpy": "", "numpy.random": "", "numpy.linalg": "linalg.", "scipy": "", "scipy.special": "", "math": "math.",
}

// importing parses what follows import.
func (p *parser) importing(at position) statement {
	s := &importing{position: at}
	for more := true; more; more = p.accept(",") {
		path := p.modulePath()
		if name, _, _ := strings.Cut(path, "."); p.acceptWord("as") {
			s.add(p.name(), modules[path])
		} else {
			s.add(name, modules[name])
		}
	}
	return s
}

// importingFrom parses what follows from.
func (p *parser) importingFrom(at position) statement {
	s, from := &importing{position: at}, modules[p.modulePath()]
	if !p.acceptWord("import") {
		p.unexpected(`"import"`)
	}
	item := func() {
		at, name := p.token.at, p.name()
		member := attribute(at, operand{value: from}, name)
		if p.acceptWord("as") {
			name = p.name()
		}
		s.add(name, member)
	}
	switch {
	case p.accept("*"):
		if from != "" { // the others' names are there already
			for _, name := range globalNames(string(from)) {
				s.add(name, global(string(from)+name))
			}
		}
	case p.sees("("):
		p.bracketed(")", item)
	default:
		for item(); p.accept(","); {
			item()
		}
	}
	return s
}

func (s *importing) add(name string, v value) {
	s.names, s.values = append(s.names, name), append(s.values, v)
}

func (p *parser) modulePath() string {
	at, path := p.token.at, []string{p.name()}
	for p.accept(".") {
		path = append(path, p.name())
	}
	name := strings.Join(path, ".")
	if _, ok := modules[name]; !ok {
		at.failf("%s cannot be imported; there are numpy, numpy.linalg, numpy.random, scipy.special and math", quoted(name))
	}
	return name
}
