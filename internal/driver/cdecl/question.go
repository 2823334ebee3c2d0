package cdecl

import (
	_ "embed" // for the macros
	"fmt"
	"strings"
)

// Macros defines CLOVE_KIND, which the questions use.
//
//go:embed kind.cl
var Macros string

var kindScalars = []string{"", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "half"}

// OfKind describes a type by its sizeof and its CLOVE_KIND. All but scalars and vectors are Unknown.
func OfKind(size, kind uint32) Type {
	if int(kind/32) < len(kindScalars) {
		if t := Vector(kindScalars[kind/32], int(kind%32)); !t.Unknown && t.Size == int(size) {
			return t
		}
	}
	return Type{Size: int(size), Unknown: true}
}

// maxQuestions bounds those about one type, since nested structs multiply them.
const maxQuestions = 1 << 14

// Questions returns integer expressions, for the end of the source, whose values tell the
// layout of a named type.
func (ds *Declarations) Questions(name string) []string {
	var questions []string
	ds.inquire(name, func(question string) uint32 {
		questions = append(questions, question)
		return 0
	})
	return questions
}

// Layout returns the named type, given the values of its Questions.
func (ds *Declarations) Layout(name string, answers []uint32) Type {
	t := ds.inquire(name, func(string) uint32 {
		answer := answers[0]
		answers = answers[1:]
		return answer
	})
	if !t.Valid() {
		return Type{Unknown: true}
	}
	return t
}

// An inquiry goes through a type. What it asks never depends on the answers.
type inquiry struct {
	*Declarations
	ask   func(question string) uint32
	steps int
}

func (ds *Declarations) inquire(name string, ask func(string) uint32) Type {
	d := declarator{base: name, record: ds.tags[name]}
	if strings.HasPrefix(name, "enum ") || strings.HasSuffix(name, "*") {
		d = declarator{integer: true}
	}
	q := inquiry{Declarations: ds, ask: ask}
	return q.describe(d, "(*("+name+" *)0)", 0)
}

// describe returns the type of an expression, which has the outline d.
func (q *inquiry) describe(d declarator, value string, depth int) Type {
	if q.steps++; depth > maxDepth || q.steps > maxQuestions {
		return Type{Unknown: true}
	}
	size := func() uint32 { return q.ask("sizeof(" + value + ")") }
	if d.rank > 0 {
		d.rank--
		elem := q.describe(d, value+"[0]", depth+1)
		return Type{Size: int(size()), Elem: &elem}
	}
	named, isTypedef := q.typedefs[d.base]
	builtin, isBuiltin := Builtin(d.base)
	switch {
	case d.record != nil && !d.record.defined, d.base == "void":
		return Type{} // a kernel cannot look into what is only declared
	case d.record != nil:
		t := q.fields(d.record, value, depth)
		t.Size = int(size())
		t.Unknown = t.Unknown || t.Fields == nil && t.Size > 0
		return t
	case IsObject(d.base):
		return Type{Object: d.base}
	case d.integer, d.base == "atomic_flag":
		return integer(int(size()))
	case isBuiltin && (builtin.Complex || strings.HasPrefix(d.base, "atomic_")):
		if int(size()) == builtin.Size {
			return builtin
		}
		return Type{Unknown: true}
	case isTypedef:
		return q.describe(named, value, depth+1)
	}
	return OfKind(size(), q.ask("CLOVE_KIND(__typeof__("+value+"))"))
}

// fields describes a record, with the size that its fields reach.
func (q *inquiry) fields(r *record, value string, depth int) Type {
	t := Type{Union: r.union}
	for _, m := range r.members {
		var f Field
		switch q.steps++; {
		case depth > maxDepth || q.steps > maxQuestions:
			return Type{Unknown: true}
		case m.flexible:
			continue
		case m.name == "":
			f.Type = q.fields(m.record, value, depth+1)
		default:
			// PoCL renames built-in functions with macros, and so fields such as step.
			f.Name = strings.TrimPrefix(m.name, "_cl_")
			f.Offset = int(q.ask(fmt.Sprintf("__builtin_offsetof(__typeof__(%s), %s)", value, m.name)))
			f.Type = q.describe(m, value+"."+m.name, depth+1)
		}
		t.Fields, t.Size = append(t.Fields, f), max(t.Size, f.Offset+f.Type.Size)
	}
	return t
}
