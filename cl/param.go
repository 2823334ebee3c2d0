package cl

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/driver/cdecl"
)

// AddressSpace is the memory that a parameter lies in or points to.
type AddressSpace uint32

// The address spaces. A parameter passed by value is private.
const (
	GlobalSpace AddressSpace = 0x119B + iota
	LocalSpace
	ConstantSpace
	PrivateSpace
)

// String returns the keyword of OpenCL C.
func (s AddressSpace) String() string {
	return enumName(s, GlobalSpace, "global", "local", "constant", "private")
}

// Access says what a kernel does with an image or a pipe.
type Access uint32

// The access qualifiers. Other parameters have AccessNone.
const (
	AccessReadOnly Access = 0x11A0 + iota
	AccessWriteOnly
	AccessReadWrite
	AccessNone
)

// String returns the keyword of OpenCL C.
func (a Access) String() string {
	return enumName(a, AccessReadOnly, "read_only", "write_only", "read_write", "none")
}

// Qualifiers are the qualifiers of a parameter's type.
type Qualifiers uint64

// The qualifiers.
const (
	QualifierConst Qualifiers = 1 << iota
	QualifierRestrict
	QualifierVolatile
	QualifierPipe
)

// String lists the qualifiers that are set.
func (q Qualifiers) String() string { return bitNames(q, "const", "restrict", "volatile", "pipe") }

// A Param is a kernel's parameter as it was declared. It is all zero where
// nothing tells, as for some binaries that did not come from [Program.Binaries].
type Param struct {
	Name       string       `cl:"CL_KERNEL_ARG_NAME,0x119A"`
	Type       string       `cl:"CL_KERNEL_ARG_TYPE_NAME,0x1198"` // such as "float4*", or "float[3]*" for a pointer to rows
	Space      AddressSpace `cl:"CL_KERNEL_ARG_ADDRESS_QUALIFIER,0x1196"`
	Access     Access       `cl:"CL_KERNEL_ARG_ACCESS_QUALIFIER,0x1197"`
	Qualifiers Qualifiers   `cl:"CL_KERNEL_ARG_TYPE_QUALIFIER,0x1199"`
}

// String returns the declaration, such as "global const float* src".
func (p Param) String() string {
	var prefix string
	switch {
	case p.Type == "":
		return "undeclared"
	case p.isPipe():
		prefix = p.Access.String() + " pipe "
	case p.isImage():
		prefix = p.Access.String() + " "
	case p.Space != PrivateSpace:
		prefix = p.Space.String() + " "
		if p.Qualifiers&QualifierConst != 0 && p.Space != ConstantSpace {
			prefix += "const "
		}
	}
	return strings.TrimSpace(prefix + p.Type + " " + p.Name)
}

func (p Param) isPipe() bool { return p.Qualifiers&QualifierPipe != 0 }

func (p Param) isImage() bool {
	return !p.isPipe() && p.Access != AccessNone && p.Access != 0 && p.Space != PrivateSpace && !strings.HasSuffix(p.Type, "*")
}

var (
	// Compilers leave these in the name of a pointer to arrays or to pointers.
	typeNoise = regexp.MustCompile(`__attribute__\(\(address_space\(\d+\)\)\)|\b(const|volatile|restrict|(__)?(global|local|constant|generic|private))\b`)
	typeGaps  = regexp.MustCompile(`\s*([\[*])\s*`)
	brackets  = regexp.MustCompile(`\[(\d+)\]`)
)

// tidy spells the type in one way on all drivers, as in "float[3]*".
func (p *Param) tidy() {
	if !strings.Contains(p.Type, "[") && !strings.Contains(strings.TrimSuffix(p.Type, "*"), "*") {
		return
	}
	if strings.HasPrefix(p.Type, "const ") && strings.Count(p.Type, "*") == 1 {
		p.Qualifiers |= QualifierConst
	}
	name := strings.Join(strings.Fields(typeNoise.ReplaceAllString(p.Type, "")), " ")
	if before, after, ok := strings.Cut(strings.ReplaceAll(name, "( *)", "(*)"), "(*)"); ok {
		name = before + after + "*"
	}
	p.Type = typeGaps.ReplaceAllString(name, "$1")
}

// baseType returns the name of the type that a parameter has or points to, and the
// extents if it points to arrays of that.
func (p Param) baseType() (name string, extents []int) {
	name = strings.TrimSuffix(p.Type, "*")
	for _, m := range brackets.FindAllStringSubmatch(name, -1) {
		n, _ := strconv.Atoi(m[1]) // too large a number makes an unknown type
		extents = append(extents, n)
	}
	return strings.TrimSpace(brackets.ReplaceAllString(name, "")), extents
}

// builtinType describes a type that takes no compiler. An image or a sampler checks itself.
func builtinType(name string) (cdecl.Type, bool) {
	if cdecl.IsObject(name) {
		return cdecl.Type{}, true
	}
	return cdecl.Builtin(name)
}
