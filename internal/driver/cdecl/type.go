// Package cdecl describes the types of a kernel's parameters. It finds the names of structs'
// fields in OpenCL C, writes the questions from which a compiler tells their layout, reads the
// same from SPIR-V, and compares such a layout with that of an argument.
package cdecl

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Type is the layout of a type on one device. The zero value is void. Its JSON form is stored
// in programs' binaries, so a change to the tags is a change of format.
type Type struct {
	Size int `json:"size,omitempty"`
	// Scalar names a scalar, or the lanes of a vector or a complex number.
	Scalar  string `json:"scalar,omitempty"`
	Lanes   int    `json:"lanes,omitempty"`
	Complex bool   `json:"complex,omitempty"`
	// AnySign marks an integer that is as good signed as unsigned: an enum, an address, or one of SPIR-V.
	AnySign bool `json:"any_sign,omitempty"`
	// Elem is the element of an array.
	Elem   *Type   `json:"elem,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	Union  bool    `json:"union,omitempty"`
	// Object names the image or the sampler that a typedef stands for.
	Object string `json:"object,omitempty"`
	// Unknown marks a type of which nothing is known, except perhaps its size.
	Unknown bool `json:"unknown,omitempty"`
}

// A Field is a member of a struct or a union. An anonymous struct or union has no name, and
// starts where the one around it does.
type Field struct {
	Name   string `json:"name,omitempty"`
	Offset int    `json:"offset,omitempty"`
	Type   Type   `json:"type"`
}

// Resolver lets [OfParam] take the kernel that embeds it. It has no exported name that would show
// in the kernel's API. Q is the type of a queue.
type Resolver[Q any] struct {
	resolve func(queue Q, i int) (Type, error)
}

// NewResolver returns the Resolver that asks f.
func NewResolver[Q any](f func(queue Q, i int) (Type, error)) Resolver[Q] { return Resolver[Q]{f} }

func (r *Resolver[Q]) ofParam(queue Q, i int) (Type, error) { return r.resolve(queue, i) }

// OfParam returns the type that parameter i of a kernel has or points to, on a queue's device.
func OfParam[Q any](kernel interface{ ofParam(Q, int) (Type, error) }, queue Q, i int) (Type, error) {
	return kernel.ofParam(queue, i)
}

// maxSize bounds a type, so that arithmetic on sizes and offsets cannot overflow.
const maxSize = 1 << 30

var scalarSizes = map[string]int{
	"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "long": 8, "ulong": 8, "half": 2, "float": 4, "double": 8,
}

// Vector returns a vector, or a scalar if it has one lane. The result is Unknown if there is no such type.
func Vector(scalar string, lanes int) Type {
	size, ok := scalarSizes[scalar]
	if !ok || !slices.Contains([]int{1, 2, 3, 4, 8, 16}, lanes) {
		return Type{Unknown: true}
	}
	if lanes == 3 {
		return Type{Scalar: scalar, Lanes: 3, Size: 4 * size}
	}
	return Type{Scalar: scalar, Lanes: lanes, Size: lanes * size}
}

// Array returns an array of n elements.
func Array(elem Type, n int) Type {
	if elem.Size <= 0 || n < 0 || n > maxSize/elem.Size {
		return Type{Unknown: true}
	}
	return Type{Size: n * elem.Size, Elem: &elem}
}

// integer returns an integer of either sign.
func integer(size int) Type {
	t := Vector(map[int]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}[size], 1)
	t.AnySign = true
	return t
}

// Builtin describes a type that is known by its name alone.
func Builtin(name string) (Type, bool) {
	switch name {
	case "void":
		return Type{}, true
	case "cfloat_t":
		return Type{Scalar: "float", Lanes: 2, Size: 8, Complex: true}, true
	case "cdouble_t":
		return Type{Scalar: "double", Lanes: 2, Size: 16, Complex: true}, true
	case "bool":
		name = "uchar"
	case "atomic_int", "atomic_uint", "atomic_long", "atomic_ulong", "atomic_float", "atomic_double":
		name = strings.TrimPrefix(name, "atomic_")
	}
	if rest, ok := strings.CutPrefix(name, "unsigned "); ok {
		name = "u" + rest
	}
	scalar, lanes := strings.TrimRight(name, "0123456789"), 1
	if scalar != name {
		if lanes, _ = strconv.Atoi(name[len(scalar):]); lanes == 1 {
			return Type{Unknown: true}, false
		}
	}
	t := Vector(scalar, lanes)
	return t, !t.Unknown
}

// IsObject reports whether a name is that of an image, a sampler or a queue.
func IsObject(name string) bool {
	return name == "sampler_t" || name == "queue_t" || objectName.MatchString(name)
}

var objectName = regexp.MustCompile(`^image[123]d\w*_t$`)

// Len is the length of an array.
func (t Type) Len() int {
	if t.Elem == nil || t.Elem.Size == 0 {
		return 0
	}
	return t.Size / t.Elem.Size
}

// Innermost returns the element of an array of any rank, and any other type as it is.
func (t Type) Innermost() Type {
	for t.Elem != nil {
		t = *t.Elem
	}
	return t
}

// String spells the type for a message, as in "float4" or "int[2][3]".
func (t Type) String() string {
	var extents string
	for ; t.Elem != nil; t = *t.Elem {
		extents += "[" + strconv.Itoa(t.Len()) + "]"
	}
	switch {
	case t.Lanes > 1:
		return t.Scalar + strconv.Itoa(t.Lanes) + extents
	case t.Lanes == 1:
		return t.Scalar + extents
	case t.Union:
		return "union" + extents
	}
	return "struct" + extents
}

// Valid reports whether a type that was read from outside is consistent.
func (t Type) Valid() bool {
	switch {
	case t.Size < 0 || t.Size > maxSize:
		return false
	case t.Scalar != "" || t.Lanes != 0 || t.Complex:
		v := Vector(t.Scalar, t.Lanes)
		return !v.Unknown && v.Size == t.Size && t.Elem == nil && t.Fields == nil
	case t.Elem != nil:
		return t.Fields == nil && t.Elem.Valid()
	}
	return !slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Type.Valid() || f.Offset < 0 || f.Offset > t.Size-f.Type.Size })
}

// Padding marks the bytes that belong to no field and no lane.
func (t Type) Padding() []bool {
	padding := slices.Repeat([]bool{t.Size > 0}, t.Size)
	t.clearUsed(padding)
	return padding
}

func (t Type) clearUsed(padding []bool) {
	switch {
	case t.Elem != nil:
		for i := range t.Len() {
			t.Elem.clearUsed(padding[i*t.Elem.Size:])
		}
	case t.Fields != nil:
		for _, f := range t.Fields {
			f.Type.clearUsed(padding[f.Offset:])
		}
	case t.Lanes == 3:
		clear(padding[:t.Size/4*3])
	default:
		clear(padding[:t.Size])
	}
}
