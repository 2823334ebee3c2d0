package cl

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/driver/cdecl"
)

// Declare returns OpenCL C that declares name as a struct with the layout of the
// Go struct T. The text makes the device's compiler verify the size and every
// offset, so a program that has it does not build where they would differ.
//
// Fields keep their names, unless a tag such as `cl:"mass"` gives another. A
// nested struct is declared under its Go name. A bool becomes uchar, a
// float16.Float16 ushort, and a complex number cfloat_t or cdouble_t.
func Declare[T any](name string) (string, error) {
	if err := checkStruct[T]("Declare"); err != nil {
		return "", err
	}
	var d declarer
	d.declare(reflect.TypeFor[T](), name)
	if d.err != nil {
		return "", d.err
	}
	return d.text.String(), nil
}

// Struct puts the declaration that [Declare] returns before the source.
func Struct[T any](name string) BuildOption {
	text, err := Declare[T](name)
	return func(r *recipe) {
		r.declarations = append(r.declarations, file{name: "struct " + name, text: text})
		r.err = cmp.Or(r.err, err)
	}
}

func checkStruct[T any](call string) error {
	if t := reflect.TypeFor[T](); t.Kind() != reflect.Struct {
		return refuse(call, "%s is not a struct", t)
	}
	return checkElem[T](call)
}

var (
	// reserved is what Go allows as a name and OpenCL C does not, besides its types.
	reserved = strings.Fields(`auto bool complex constant do enum extern generic global imaginary inline kernel local
		pipe private read_only read_write register restrict signed sizeof static typedef uniform union unsigned volatile
		while write_only true false NULL NAN INFINITY MAXFLOAT`)
)

type declarer struct {
	text strings.Builder
	// align has the alignment in C of each struct that has been declared.
	align map[string]int
	err   error
}

func (d *declarer) checkName(name, advice string) {
	if _, isType := cdecl.Builtin(name); isType || !cdecl.IsIdentifier(name) || slices.Contains(reserved, name) {
		d.err = cmp.Or(d.err, refuse("Declare", "%q cannot be a name in OpenCL C%s", name, advice))
	}
}

func fieldName(f reflect.StructField) string { return cmp.Or(f.Tag.Get("cl"), f.Name) }

// members lists the fields that C code can name.
func members(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Name == "_" || f.Type.Size() == 0 })
}

// declare writes the typedef for t, after those it needs, and returns its alignment.
func (d *declarer) declare(t reflect.Type, name string) int {
	d.checkName(name, "")
	var body strings.Builder
	checks := []string{fmt.Sprintf("sizeof(%s) == %d", name, t.Size())}
	end, align, packed := 0, 1, false
	pad := func(to, natural int) {
		if to > end && (packed || (end+natural-1)/natural*natural != to) {
			fmt.Fprintf(&body, "  uchar clove_padding_%d[%d];\n", end, to-end)
		}
	}
	type member struct {
		declaration         string
		offset, size, align int
	}
	var list []member
	for _, f := range members(t) {
		field := fieldName(f)
		d.checkName(field, "; rename the field with a tag such as `cl:\"other\"`")
		base, suffix, natural := d.spell(f.Type, name+"_"+field)
		list = append(list, member{base + " " + field + suffix, int(f.Offset), int(f.Type.Size()), natural})
		checks = append(checks, fmt.Sprintf("__builtin_offsetof(%s, %s) == %d", name, field, f.Offset))
		// Go aligns a vector as one lane, and C as all of it.
		align, packed = max(align, natural), packed || int(f.Offset)%natural != 0 || int(t.Size())%natural != 0
	}
	for _, m := range list {
		pad(m.offset, m.align)
		fmt.Fprintf(&body, "  %s;\n", m.declaration)
		end = m.offset + m.size
	}
	pad(int(t.Size()), align)
	var attribute string
	if packed {
		align = t.Align()
		attribute = fmt.Sprintf("__attribute__((packed, aligned(%d))) ", align)
	}
	typedef := fmt.Sprintf("typedef struct %s{\n%s} %s;\ntypedef char %[3]s_must_have_the_layout_of_go[2 * (\n  (%s)) - 1];\n",
		attribute, &body, name, strings.Join(checks, ") &\n  ("))
	// Two structs may both need a third. Two that share only a name must clash.
	fmt.Fprintf(&d.text, "#ifndef CLOVE_STRUCT_%s_%08X\n#define CLOVE_STRUCT_%[1]s_%08[2]X\n%s#endif\n", name, crc32.ChecksumIEEE([]byte(typedef)), typedef)
	return align
}

// spell returns what goes before and after a field's name, and its alignment in
// C. A struct without a usable name of its own is called fallback.
func (d *declarer) spell(t reflect.Type, fallback string) (base, suffix string, align int) {
	switch lanes := vectorLanes(t); {
	case lanes > 0:
		return storedScalar(t) + strconv.Itoa(lanes), "", int(t.Size())
	case t.Kind() == reflect.Array:
		base, suffix, align = d.spell(t.Elem(), fallback)
		return base, fmt.Sprintf("[%d]%s", t.Len(), suffix), align
	case t.Kind() == reflect.Struct:
		name := t.Name()
		if !cdecl.IsIdentifier(name) {
			name = fallback
		}
		key := t.PkgPath() + t.String() + name
		if d.align[key] == 0 {
			if align = d.declare(t, name); d.align == nil {
				d.align = map[string]int{}
			}
			d.align[key] = align
		}
		return name, "", d.align[key]
	case t.Kind() == reflect.Complex64 || t.Kind() == reflect.Complex128:
		const include = "#include <clove/complex.h>\n"
		if !strings.Contains(d.text.String(), include) {
			d.text.WriteString(include)
		}
		return "c" + scalarOf(t) + "_t", "", t.Align()
	}
	return storedScalar(t), "", int(t.Size())
}

// storedScalar is scalarOf for a field: most devices cannot declare a half.
func storedScalar(t reflect.Type) string {
	if name := scalarOf(t); name != "half" {
		return name
	}
	return "ushort"
}

// VerifyLayout checks, on each of the program's devices, that the struct which
// the source calls name has the layout of T: its size, and for every field, found
// by its name or `cl:"…"` tag, its offset, size and scalar type.
func VerifyLayout[T any](p *Program, name string) error {
	const call = "VerifyLayout"
	o, err := p.ref().acquire(call, "program")
	if err != nil {
		return err
	}
	defer o.drop()
	if err := checkStruct[T](call); err != nil {
		return err
	}
	if p.source == "" || !p.executable || !cdecl.IsIdentifier(strings.TrimPrefix(name, "struct ")) {
		return refuse(call, "it needs a program built from source, and the name of a type there; got %q", name)
	}
	t := reflect.TypeFor[T]()
	fields := leaves(t, "", 0)
	var questions []string
	for _, f := range fields {
		if !fieldPath.MatchString(f.path) {
			return refuse(call, "%q cannot be a field in OpenCL C", f.path)
		}
		value := fmt.Sprintf("((%s *)0)->%s", name, f.path)
		questions = append(questions, fmt.Sprintf("__builtin_offsetof(%s, %s)", name, f.path), "sizeof("+value+")", "CLOVE_KIND(__typeof__("+value+"))")
	}
	text := p.origin
	text.source += cdecl.Macros
	for _, d := range p.context.devices {
		answers, err := p.context.probe(text, append(questions, "sizeof("+name+")"), d)
		if cause, ok := errors.AsType[*BuildError](err); ok && len(cause.Diagnostics) > 0 {
			return refuseAs(cause, call, "%s does not have the fields of %s: %s", name, t, cause.Diagnostics[0].Message)
		}
		if err != nil {
			return err
		}
		for i, f := range fields {
			c := cType{Type: cdecl.OfKind(answers[3*i+1], answers[3*i+2])}
			switch offset := int(answers[3*i]); {
			case offset != f.offset:
				return refuse(call, "%s.%s is at byte %d on %s, and at byte %d in %s", name, f.path, offset, d, f.offset, t)
			case c.Size != int(f.typ.Size()) || c.Scalar != "" && !c.sameScalar(f.typ):
				return refuse(call, "%s.%s is %d bytes of %s on %s, and %s in %s", name, f.path, c.Size, cmp.Or(c.Scalar, "data"), d, f.typ, t)
			}
		}
		if size := answers[len(questions)]; uintptr(size) != t.Size() {
			return refuse(call, "%s has %d bytes on %s, and %s has %d", name, size, d, t, t.Size())
		}
	}
	return nil
}

var fieldPath = regexp.MustCompile(`^[\w.]+(\[0\][\w.]*)*$`)

// A leaf is a field, at any depth, as C names it.
type leaf struct {
	path   string
	offset int
	typ    reflect.Type
}

// leaves lists the parts of t, each before its own parts. The first element of an
// array stands for all.
func leaves(t reflect.Type, path string, offset int) []leaf {
	var list []leaf
	if path != "" {
		list = append(list, leaf{path, offset, t})
	}
	switch {
	case t.Kind() == reflect.Struct:
		for _, f := range members(t) {
			list = append(list, leaves(f.Type, strings.TrimPrefix(path+"."+fieldName(f), "."), offset+int(f.Offset))...)
		}
	case t.Kind() == reflect.Array && vectorLanes(t) == 0:
		list = append(list, leaves(t.Elem(), path+"[0]", offset)...)
	}
	return list
}
