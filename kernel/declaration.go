package kernel

import (
	"maps"
	"slices"
	"strings"
)

// variable is a declared name, a field, or the result of a function.
type variable struct {
	name string
	// typ is the type, or the type pointed to, with no qualifier.
	typ                     string
	pointer, global, isType bool
	// dimensions has the lengths of a C array.
	dimensions []extent
	// values are its initializer, or a parameter's arguments in all calls. Unless it is modified, it
	// has no others.
	values   []extent
	modified bool
	// changes are the places that modify it, which are all there are unless it is addressed.
	changes   []int
	addressed bool
	// sources are the pointers from which it may be derived.
	sources []*variable
	// foreign is a generic pointer that is also given memory which is no argument.
	foreign bool
	used    bool
}

// function is the definition of a function.
type function struct {
	name   string
	head   extent // all before the name
	body   extent
	params []*variable
	result *variable
	calls  []string
}

// isHook reports whether Clove wrote the function, which then has the kernel's arguments.
func (f *function) isHook(c code) bool { return c.at(f.head.to+2) == "CLOVE_PARAMS" }

// names binds each name in some code to its declaration.
type names struct {
	code
	// variables has what the name at a place declares or refers to.
	variables map[int]*variable
	// declarators marks the tokens of declarations that are no part of an expression.
	declarators map[int]bool
	// fields has the fields of all structs by name, and nil where two of one name differ in kind.
	fields    map[string]*variable
	functions []*function
}

var (
	keywords   = strings.Fields("return else do case default goto break continue if while for switch sizeof vec_step _Pragma")
	qualifiers = strings.Fields(`const volatile restrict __restrict __restrict__ global __global constant __constant private __private
		local __local static inline __inline __inline__ extern typedef register CLOVE_INLINE`)
)

func bindNames(c code) *names {
	n := &names{code: c, variables: map[int]*variable{}, declarators: map[int]bool{}, fields: map[string]*variable{}}
	scope, start := map[string]*variable{}, 0
	for i := 0; i < len(c.tokens); i = c.partner[i] + 1 {
		if c.at(i) == ";" {
			n.block(extent{start, i + 1}, scope)
			start = i + 1
		} else if f := n.function(start, i, scope); f != nil {
			n.functions, start = append(n.functions, f), f.body.to+1
		}
	}
	return n
}

// function reads a definition, if the token at a place opens its body.
func (n *names) function(start, brace int, outer map[string]*variable) *function {
	if n.at(brace) != "{" || n.until(start, "=", "{") != brace {
		return nil
	}
	closing := brace - 1
	for n.at(closing) == ")" && n.at(n.partner[closing]-1) == "__attribute__" {
		closing = n.partner[closing] - 2
	}
	if n.at(closing) != ")" || n.partner[closing] <= start {
		return nil
	}
	name := n.partner[closing] - 1
	f := &function{name: n.at(name), head: extent{start, name}, body: extent{brace + 1, n.partner[brace]}, result: &variable{}}
	for i := start; i < name; i++ {
		f.result.pointer = f.result.pointer || n.at(i) == "*" || outer[n.at(i)] != nil && outer[n.at(i)].pointer
	}
	scope := maps.Clone(outer)
	for _, e := range n.list(name + 1) {
		v := &variable{}
		if declared := n.declaration(e, scope); len(declared) > 0 {
			v = declared[0]
			v.pointer, v.dimensions, scope[v.name] = v.pointer || v.dimensions != nil, nil, v
		}
		f.params = append(f.params, v)
	}
	n.block(f.body, scope)
	return f
}

// block binds the names of some statements, and adds to the scope those that they declare.
func (n *names) block(e extent, scope map[string]*variable) {
	for i := e.from; i < e.to; i++ {
		if i == e.from || oneOf(n.at(i-1), ";", "}") && !n.declarators[i] || n.at(i-1) == "(" && n.at(i-2) == "for" {
			n.declaration(extent{i, n.until(i, ";")}, scope)
		}
		switch word, v := n.at(i), n.variables[i]; {
		case v != nil:
			if n.declarators[i] {
				scope[v.name] = v
			}
		case n.declarators[i]:
		case word == "{":
			n.block(extent{i + 1, n.partner[i]}, maps.Clone(scope))
			i = n.partner[i]
		case word == "for" && i != e.from:
			end := min(n.statementEnd(i), e.to)
			n.block(extent{i, end}, maps.Clone(scope))
			i = end - 1
		case word == "for":
			scope = maps.Clone(scope)
			if end := n.statementEnd(i); end < e.to {
				n.block(extent{i, end}, maps.Clone(scope))
				i = end - 1
			}
		case scope[word] != nil && !oneOf(n.at(i-1), ".", "->"):
			n.variables[i], scope[word].used = scope[word], true
		}
	}
}

// statementEnd returns the place after the statement that starts at another.
func (c code) statementEnd(i int) int {
	switch word := c.at(i); {
	case word == "{":
		return c.partner[i] + 1
	case word == "do":
		return c.statementEnd(c.statementEnd(i + 1))
	case oneOf(word, "for", "while", "switch", "if", "_Pragma") && c.at(i+1) == "(":
		end := c.statementEnd(c.partner[i+1] + 1)
		if word == "if" && c.at(end) == "else" {
			return c.statementEnd(end + 1)
		}
		return end
	}
	return c.until(i, ";") + 1
}

// declaration returns the variables that a statement or a parameter declares, if any.
func (n *names) declaration(e extent, scope map[string]*variable) (declared []*variable) {
	if first := n.at(e.from); !isName(first) || slices.Contains(keywords, first) || scope[first] != nil && !scope[first].isType {
		return nil
	}
	var base variable
	for i := e.from; i < e.to; i = n.until(i, ",", ";") + 1 {
		v, name := base, -1
		var words []string
	specifiers:
		for ; i < e.to; i++ {
			switch word := n.at(i); {
			case oneOf(word, "__attribute__", "__typeof__", "typeof") && n.at(i+1) == "(":
				if i = n.partner[i+1]; word != "__attribute__" {
					words, v.pointer = append(words, word), true // for all that is known
				}
			case word == "{" && len(words) > 0 && oneOf(words[0], "struct", "union", "enum"):
				n.structBody(i, scope)
				i, name = n.partner[i], -1
			case word == "(" && v.global && n.at(i+1) == "*" && n.partner[i] == i+3: // a pointer to arrays
				words, name, v.pointer = append(words, "[]", n.at(i+2)), i+2, true
				i += 4
				for n.at(i) == "[" {
					i = n.partner[i] + 1
				}
				break specifiers
			case word == "*":
				v.pointer = true
			case slices.Contains(qualifiers, word):
				v.global, v.isType = v.global || strings.HasSuffix(word, "global"), v.isType || word == "typedef"
			case isName(word):
				words, name = append(words, word), i
			default:
				break specifiers
			}
		}
		if name < 0 || declared == nil && len(words) < 2 || !oneOf(n.at(i), "=", ",", ";", "[", ")") {
			return declared
		}
		if declared == nil {
			base = variable{typ: strings.Join(words[:len(words)-1], " "), global: v.global, isType: v.isType}
			if t := scope[base.typ]; t != nil && t.isType {
				base.pointer, base.global, base.dimensions = t.pointer, base.global || t.global, t.dimensions
			}
			for j := e.from; j < i; j++ {
				n.declarators[j] = true
			}
		}
		v.name, v.typ, v.pointer, v.global, v.dimensions = n.at(name), base.typ, v.pointer || base.pointer, base.global, nil
		for ; n.at(i) == "["; i = n.partner[i] + 1 {
			v.dimensions = append(v.dimensions, extent{i + 1, n.partner[i]})
		}
		v.dimensions = append(v.dimensions, base.dimensions...)
		for j := name; j < i || n.at(j) == "=" && j == i; j++ {
			n.declarators[j] = true
		}
		for j := name - 1; n.at(j) == "*" || slices.Contains(qualifiers, n.at(j)); j-- {
			n.declarators[j] = true
		}
		if n.at(i) == "=" {
			v.values = []extent{{i + 1, n.until(i, ",", ";")}}
		}
		n.variables[name], declared = &v, append(declared, &v)
	}
	return declared
}

// structBody notes the fields between a brace and its partner.
func (n *names) structBody(brace int, scope map[string]*variable) {
	types := maps.Clone(scope)
	maps.DeleteFunc(types, func(_ string, v *variable) bool { return !v.isType })
	for i := brace + 1; i < n.partner[brace]; i = n.until(i, ";") + 1 {
		for _, v := range n.declaration(extent{i, n.until(i, ";")}, types) {
			switch other, met := n.fields[v.name]; {
			case !met:
				n.fields[v.name] = v
			case other == nil || other.pointer != v.pointer || other.global != v.global || len(other.dimensions) != len(v.dimensions):
				n.fields[v.name] = nil
			case !slices.EqualFunc(other.dimensions, v.dimensions, func(a, b extent) bool { return n.text(a) == n.text(b) }):
				other.modified = true // its lengths depend on the struct
			}
		}
	}
	for i := brace; i <= n.partner[brace]; i++ {
		n.declarators[i] = true
		delete(n.variables, i)
	}
}
