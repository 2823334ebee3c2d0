package clib

import (
	"fmt"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
)

// instance is an operation or a step of a cast, for one type and width.
type instance struct {
	name      string
	t, result graph.Type
	in        []graph.Type
	width     int
}

var parameters = []string{"a", "b", "c"}

func (inst instance) parameters() []string { return parameters[:len(inst.in)] }

// call returns the expression that applies inst to args.
func (l *Library) call(inst instance, args []string) string {
	l.Use(inst.t)
	l.Use(inst.result)
	switch d := l.find(inst); {
	case d.has("lanes") && inst.width > 1:
		return l.lanes(inst, args)
	case d.isFunction():
		return l.function(inst) + "(" + strings.Join(args, ", ") + ")"
	default:
		return "(" + l.expand(d.body, inst, args) + ")"
	}
}

// function defines a function for inst, and returns its name.
func (l *Library) function(inst instance) string {
	return l.define(inst, "", func() string {
		if d := l.find(inst); d.isFunction() && (inst.width == 1 || !d.has("lanes")) {
			return l.expand(d.body, inst, parameters)
		}
		return "{ return " + l.call(inst, inst.parameters()) + "; }"
	})
}

// lanes returns an expression that applies the scalar form of inst to each lane.
func (l *Library) lanes(inst instance, args []string) string {
	name := l.define(inst, "_lanes", func() string {
		var body strings.Builder
		var elements []string
		for i, p := range inst.parameters() {
			fmt.Fprintf(&body, "    %s %[2]s_[%[3]d];\n    vstore%[3]d(%[2]s, 0, %[2]s_);\n", TypeName(inst.in[i], 1), p, inst.width)
			elements = append(elements, p+"_[i]")
		}
		scalar := inst
		scalar.width = 1
		return fmt.Sprintf("{\n%s    %s r[%d];\n    for (int i = 0; i < %[3]d; i++) r[i] = %s;\n    return vload%[3]d(0, r);\n}",
			body.String(), TypeName(inst.result, 1), inst.width, l.call(scalar, elements))
	})
	return name + "(" + strings.Join(args[:len(inst.in)], ", ") + ")"
}

// define adds a function, once, after all that its body needs.
func (l *Library) define(inst instance, suffix string, body func() string) string {
	name := "clove_" + inst.name + "_" + inst.t.String()
	if inst.name == "saturate" {
		name += "_" + inst.result.String()
	}
	if inst.width > 1 {
		name += "x" + strconv.Itoa(inst.width)
	}
	name += suffix
	if l.defined[name] {
		return name
	}
	if l.defined == nil {
		l.defined = map[string]bool{}
	}
	l.defined[name] = true
	text := body()
	declared := make([]string, len(inst.in))
	for i, t := range inst.in {
		declared[i] = TypeName(t, inst.width) + " " + parameters[i]
	}
	fmt.Fprintf(&l.functions, "static inline %s %s(%s) %s\n",
		TypeName(inst.result, inst.width), name, strings.Join(declared, ", "), text)
	return name
}

// signedLike is the signed integer as large as a real type. The unsigned one follows it.
func signedLike(t graph.Type) graph.Type {
	return graph.Int8 + 2*graph.Type(bits.TrailingZeros(uint(t.Size())))
}

// related returns the type that a one-letter placeholder names.
func (inst instance) related(letter string) (graph.Type, bool) {
	switch letter {
	case "T":
		return inst.t, true
	case "R":
		return inst.result, true
	case "I":
		return signedLike(inst.t), true
	case "W":
		if inst.width == 1 && inst.t.Size() < 4 {
			return graph.Uint32, true
		}
		fallthrough
	case "U":
		return signedLike(inst.t) + 1, true
	}
	return graph.Invalid, false
}

// expand fills in the placeholders that the package's documentation lists.
func (l *Library) expand(text string, inst instance, args []string) string {
	return os.Expand(text, func(name string) string {
		if i := slices.Index(parameters, name); i >= 0 {
			return args[i]
		}
		if t, ok := inst.related(name); ok {
			return TypeName(t, inst.width)
		}
		if t, ok := inst.related(strings.TrimPrefix(name, "to")); ok {
			return conversion(t, inst.width)
		}
		switch name {
		case "bool":
			if inst.width == 1 {
				return "(uchar)"
			}
			return "(uchar)1 & " + conversion(graph.Bool, inst.width) // a true lane has every bit set
		case "N":
			return widthSuffix(inst.width)
		case "BITS":
			return strconv.Itoa(8 * inst.t.Size())
		case "OVERFLOWS":
			return strconv.Itoa(graph.Bit(l.EarlyOverflowFault))
		case "C":
			return complexPrefix(inst.t)
		case "LANES":
			return l.lanes(inst, args)
		case "LOWEST", "HIGHEST", "BEYOND":
			return inst.limit(name)
		}
		op := graph.Ops()[slices.IndexFunc(graph.Ops(), func(op graph.Op) bool { return op.String() == name })]
		return l.function(instance{name: name, t: inst.t, in: op.Inputs(inst.t), result: op.Result(inst.t), width: inst.width})
	})
}

// limit gives the ends of an integer result's range: LOWEST and BEYOND, which is
// one past the highest, as floats; and HIGHEST as an integer.
func (inst instance) limit(name string) string {
	size, lowest := 8*inst.result.Size(), "0.0f"
	if inst.result.Kind() == graph.KindSigned {
		size--
		lowest = fmt.Sprintf("-0x1p%df", size)
	}
	switch name {
	case "LOWEST":
		return lowest
	case "BEYOND":
		return fmt.Sprintf("0x1p%df", size)
	}
	return fmt.Sprintf("%#x", ^uint64(0)>>(64-size))
}
