package npyfile

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// maxElement bounds an element in a file, where padding may exceed the fields.
const maxElement = 1 << 20

var numberTypes = []nd.DType{
	nd.Bool, nd.Int8, nd.Int16, nd.Int32, nd.Int64, nd.Uint8, nd.Uint16, nd.Uint32, nd.Uint64,
	nd.Float16, nd.Float32, nd.Float64, nd.Complex64, nd.Complex128,
}

var errDescr = errors.New("the header is damaged: descr is neither a type's code nor a list of fields")

// code is NumPy's for a number's type, without the byte order.
func code(dtype nd.DType) string { return string(dtype.Kind()) + strconv.Itoa(dtype.Size()) }

// elementOf reads a header's descr.
func elementOf(descr literal) (*element, error) {
	switch descr.kind {
	case stringLiteral:
		return numberOf(descr.text)
	case listLiteral:
		return structOf(descr.items)
	}
	return nil, errDescr
}

// long is the size of C's long, which NumPy takes from the system that reads a file.
var long = cmp.Or(map[string]string{"windows": "4"}[runtime.GOOS], "8")

// typeLetters and typeNames have the codes of NumPy's other spellings of types, which it reads
// but never writes.
var (
	typeLetters = map[string]string{
		"?": "b1", "b": "i1", "h": "i2", "i": "i4", "l": "i" + long, "q": "i8", "n": "i8", "p": "i8",
		"B": "u1", "H": "u2", "I": "u4", "L": "u" + long, "Q": "u8", "N": "u8", "P": "u8",
		"e": "f2", "f": "f4", "d": "f8", "g": "f16", "F": "c8", "D": "c16", "G": "c32",
	}
	typeNames = map[string]string{
		"bool_": "b1", "byte": "i1", "short": "i2", "intc": "i4", "long": "i" + long, "longlong": "i8", "intp": "i8", "int": "i8", "int_": "i8",
		"ubyte": "u1", "ushort": "u2", "uintc": "u4", "ulong": "u" + long, "ulonglong": "u8", "uintp": "u8", "uint": "u8",
		"half": "f2", "single": "f4", "double": "f8", "float": "f8", "longdouble": "f16", "float128": "f16",
		"csingle": "c8", "cdouble": "c16", "complex": "c16", "clongdouble": "c32", "complex256": "c32",
		"object": "O", "object_": "O", "bytes": "S", "bytes_": "S", "str": "U", "str_": "U", "unicode": "U", "void": "V",
	}
)

func numberOf(descr string) (*element, error) {
	order, name := "", descr
	if strings.IndexAny(descr, "<>|=") == 0 {
		order, name = descr[:1], descr[1:]
	}
	if sized, ok := typeLetters[name]; ok {
		name = sized
	} else if sized, ok := typeNames[descr]; ok { // a name takes no byte order
		name = sized
	}
	for _, dtype := range numberTypes {
		if descr == dtype.String() || name == code(dtype) {
			return number(dtype, order == ">"), nil
		}
	}
	var what, advice string
	switch kind := name[:min(1, len(name))]; {
	case kind == "O":
		what, advice = "pickled Python objects", "convert them to numbers"
	case kind == "S", kind == "U", kind == "a":
		what, advice = "strings", "convert them to numbers"
	case kind == "M", strings.HasPrefix(name, "datetime64"):
		what, advice = "datetime64 values", "convert them with .astype('int64')"
	case kind == "m", strings.HasPrefix(name, "timedelta64"):
		what, advice = "timedelta64 values", "convert them with .astype('int64')"
	case kind == "V":
		what, advice = "raw bytes (void)", "convert them with .view('uint8')"
	case name == "f12", name == "f16":
		what, advice = "long doubles", "convert them with .astype('float64')"
	case name == "c24", name == "c32":
		what, advice = "complex long doubles", "convert them with .astype('complex128')"
	default:
		return nil, fmt.Errorf("unknown element type %.40q", descr)
	}
	return nil, fmt.Errorf("%s (%.40q) are not supported; %s before saving", what, descr, advice)
}

func structOf(entries []literal) (*element, error) {
	var fields []nd.Field // with their offsets in the file
	var members []*element
	size := 0
	for _, entry := range entries {
		if entry.kind != tupleLiteral || len(entry.items) < 2 {
			return nil, errDescr
		}
		name, descr := entry.items[0], entry.items[1]
		if name.kind == tupleLiteral && len(name.items) == 2 { // a title, and the name
			name = name.items[1]
		}
		if name.kind != stringLiteral {
			return nil, errDescr
		}
		if digits, void := strings.CutPrefix(strings.TrimLeft(descr.text, "<>|="), "V"); void && name.text == "" && len(entry.items) == 2 {
			padding, err := strconv.ParseUint(digits, 10, 31)
			if err != nil {
				return nil, errDescr
			}
			size += int(padding)
			continue
		}
		member, shape, err := memberOf(entry.items[1:])
		if err != nil {
			return nil, fmt.Errorf("field %.40q: %w", name.text, err)
		}
		fields = append(fields, nd.Field{Name: name.text, Type: member.dtype, Shape: shape, Offset: size})
		members = append(members, member)
		size += min(graph.Count(shape), maxElement) * member.size
	}
	dtype, err := nd.StructOf(fields...)
	if err != nil {
		return nil, err
	}
	if size > maxElement {
		return nil, fmt.Errorf("an element has %d bytes, more than the limit of %d", size, maxElement)
	}
	e := &element{dtype: dtype, size: size}
	for i, field := range dtype.Fields() {
		e.include(members[i], fields[i].Offset, field)
	}
	return e, nil
}

// memberOf reads a field's descr and, if it has one, its shape.
func memberOf(items []literal) (member *element, shape []int, err error) {
	switch {
	case len(items) == 0, len(items) > 2:
		return nil, nil, errDescr
	case items[0].kind == tupleLiteral: // an array of arrays
		member, shape, err = memberOf(items[0].items)
	default:
		member, err = elementOf(items[0])
	}
	if err != nil || len(items) == 1 {
		return member, shape, err
	}
	outer, err := shapeOf(items[1])
	if err != nil {
		return nil, nil, err
	}
	shape = slices.Concat(outer, shape)
	return member, shape, graph.CheckShape(shape, graph.Uint8)
}

// describe returns the descr of a type in Go's layout.
func describe(dtype nd.DType) string {
	switch {
	case dtype.Kind() == 'V':
	case dtype.Size() == 1:
		return "'|" + code(dtype) + "'"
	default:
		return "'<" + code(dtype) + "'"
	}
	var entries []string
	end, named := 0, map[string]bool{}
	padTo := func(offset int) {
		if offset > end {
			entries = append(entries, fmt.Sprintf("('', '|V%d')", offset-end))
		}
	}
	for _, field := range dtype.Fields() {
		if named[field.Name] { // Go allows several blank fields, which NumPy calls padding
			continue
		}
		named[field.Name] = true
		padTo(field.Offset)
		entry := quote(field.Name) + ", " + describe(field.Type)
		if len(field.Shape) > 0 {
			entry += ", " + tuple(field.Shape)
		}
		entries = append(entries, "("+entry+")")
		end = field.Offset + graph.Count(field.Shape)*field.Type.Size()
	}
	padTo(dtype.Size())
	return "[" + strings.Join(entries, ", ") + "]"
}
