package capture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/driver/cdecl"
	"github.com/clove/clove/nd"
)

var scalarDTypes = map[string]nd.DType{
	"char": nd.Int8, "uchar": nd.Uint8, "short": nd.Int16, "ushort": nd.Uint16, "int": nd.Int32, "uint": nd.Uint32,
	"long": nd.Int64, "ulong": nd.Uint64, "half": nd.Float16, "float": nd.Float32, "double": nd.Float64,
}

// layoutOf describes elements of a type, or arrays of them with a shape.
func layoutOf(t nd.DType, shape ...int) cdecl.Type {
	layout, lane := cdecl.Type{Size: t.Size(), Lanes: 1}, t
	switch t.Kind() {
	case 'V':
		layout.Lanes = 0
		for _, f := range t.Fields() {
			layout.Fields = append(layout.Fields, cdecl.Field{Name: f.Name, Offset: f.Offset, Type: layoutOf(f.Type, f.Shape...)})
		}
	case 'b':
		layout.Scalar = cdecl.Bool
	case 'c':
		layout.Lanes, lane = 2, map[nd.DType]nd.DType{nd.Complex64: nd.Float32, nd.Complex128: nd.Float64}[t]
	}
	for name, dtype := range scalarDTypes {
		if dtype == lane {
			layout.Scalar = name
		}
	}
	for _, n := range slices.Backward(shape) {
		layout = cdecl.Array(layout, n)
	}
	return layout
}

// Fits reports whether elements of a type, or rows of them, have a struct's layout as they are.
func Fits(declared cdecl.Type, t nd.DType, row ...int) bool {
	given := layoutOf(t, row...)
	return given.Size == declared.Size && cdecl.Compare(declared, given) == nil
}

// A Packing moves the fields of records to where a device has those of a struct, and back.
type Packing struct {
	records nd.DType
	size    int
	moves   []move
	// packed has the device's layout and the records' names. It is bytes if no dtype can.
	packed nd.DType
	row    []int
}

// A move is a scalar, with its offsets in a record and on the device.
type move struct {
	record, device int
	field          nd.Field
}

// A cell is a scalar within a type.
type cell struct {
	offset int
	path   string
	of     cdecl.Type
}

// cells lists the scalars of a type, less its padding. A union has those of its first member.
func cells(t cdecl.Type, offset int, path string) []cell {
	var list []cell
	for lane := range t.Lanes {
		name := path
		if t.Lanes > 1 {
			name = fmt.Sprintf("%s[%d]", path, lane)
		}
		list = append(list, cell{offset + lane*max(scalarDTypes[t.Scalar].Size(), 1), name, t})
	}
	for i := range t.Len() {
		list = append(list, cells(*t.Elem, offset+i*t.Elem.Size, fmt.Sprintf("%s[%d]", path, i))...)
	}
	for i, f := range t.Fields {
		if !cdecl.IsPadding(f.Name) && (i == 0 || !t.Union) {
			list = append(list, cells(f.Type, offset+f.Offset, fieldPath(path, f.Name))...)
		}
	}
	return list
}

func fieldPath(path, name string) string { return strings.Trim(path+"."+name, ".") }

// Pack finds for each field of a struct the field of the records with its name. Where the
// names do not tell, it goes by their order.
func Pack(declared cdecl.Type, records nd.DType) (*Packing, error) {
	p := &Packing{records: records, size: declared.Size}
	if err := p.match(cdecl.Field{Type: declared}, cdecl.Field{Type: layoutOf(records)}); err != nil {
		return nil, err
	}
	p.describe()
	return p, nil
}

// match pairs the scalars of two fields, whose names and offsets count from the top.
func (p *Packing) match(declared, given cdecl.Field) error {
	within := func(outer, f cdecl.Field) cdecl.Field {
		return cdecl.Field{Name: fieldPath(outer.Name, f.Name), Offset: outer.Offset + f.Offset, Type: f.Type}
	}
	element := func(f cdecl.Field, i int) cdecl.Field {
		return cdecl.Field{Name: fmt.Sprintf("%s[%d]", f.Name, i), Offset: f.Offset + i*f.Type.Elem.Size, Type: *f.Type.Elem}
	}
	var pairs [][2]cdecl.Field
	if n := declared.Type.Len(); n > 0 && n == given.Type.Len() {
		for i := range n {
			pairs = append(pairs, [2]cdecl.Field{element(declared, i), element(given, i)})
		}
	} else if named, all := byName(declared.Type, given.Type); all {
		for _, pair := range named {
			pairs = append(pairs, [2]cdecl.Field{within(declared, pair[0]), within(given, pair[1])})
		}
	} else {
		return p.matchInOrder(declared, given, named)
	}
	for _, pair := range pairs {
		if err := p.match(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

// byName pairs the fields that have one name, and reports whether they fill the declared type.
func byName(declared, given cdecl.Type) (pairs [][2]cdecl.Field, all bool) {
	all = !declared.Union
	for _, f := range declared.Fields {
		var found [][2]cdecl.Field
		filled := true
		if f.Name == "" {
			found, filled = byName(f.Type, given)
		} else if g, ok := given.Member(f.Name); ok {
			found = [][2]cdecl.Field{{f, g}}
		} else {
			filled = cdecl.IsPadding(f.Name)
		}
		if declared.Union && filled && len(found) > 0 {
			return found, true
		}
		pairs, all = append(pairs, found...), all && filled
	}
	return pairs, all && len(pairs) > 0
}

// matchInOrder pairs scalars one by one, provided that this parts no fields of one name.
func (p *Packing) matchInOrder(declared, given cdecl.Field, named [][2]cdecl.Field) error {
	want, got := cells(declared.Type, declared.Offset, declared.Name), cells(given.Type, given.Offset, given.Name)
	if declared.Type.Lanes == 3 && len(got) == 4 {
		got = got[:3]
	}
	if len(want) != len(got) || len(want) == 0 {
		if declared.Name == "" {
			return fmt.Errorf("the struct has %d numbers, and %v has %d; give the records the struct's fields", len(want), p.records, len(got))
		}
		return fmt.Errorf("the struct has %d numbers in %s, and the records have %d", len(want), declared.Name, len(got))
	}
	for i, w := range want {
		g := got[i]
		if !w.of.Takes(g.of.Scalar) {
			return fmt.Errorf("the struct has %v in %s, and the records have %v in %s", scalarDTypes[w.of.Scalar], w.path, dtypeOf(g.of), g.path)
		}
		for _, pair := range named {
			if w.offset == declared.Offset+pair[0].Offset && g.offset != given.Offset+pair[1].Offset {
				return fmt.Errorf("the records have %s in another place than the struct; give all fields the struct's names, or its order", pair[1].Name)
			}
		}
		p.moves = append(p.moves, move{g.offset, w.offset, nd.Field{Name: g.path, Type: dtypeOf(g.of)}})
	}
	return nil
}

func dtypeOf(scalar cdecl.Type) nd.DType {
	if scalar.Scalar == cdecl.Bool {
		return nd.Uint8 // a kernel may store any byte there
	}
	return scalarDTypes[scalar.Scalar]
}

// describe chooses the dtype in which results are compared and captured.
func (p *Packing) describe() {
	var fields []nd.Field
	end := 0
	padTo := func(offset int) {
		if offset > end {
			fields = append(fields, nd.Field{Name: fmt.Sprint(paddingPrefix, end), Type: nd.Uint8, Shape: []int{offset - end}, Offset: end})
		}
	}
	for _, m := range slices.SortedFunc(slices.Values(p.moves), func(a, b move) int { return a.device - b.device }) {
		padTo(m.device)
		name, _, inArray := strings.Cut(m.field.Name, "[")
		inArray = inArray && strings.Count(m.field.Name, "[") == 1 && strings.HasSuffix(m.field.Name, "]")
		switch last := len(fields) - 1; {
		case !inArray:
			fields = append(fields, nd.Field{Name: m.field.Name, Type: m.field.Type, Offset: m.device})
		case last >= 0 && fields[last].Name == name && fields[last].Shape != nil:
			fields[last].Shape[0]++
		default:
			fields = append(fields, nd.Field{Name: name, Type: m.field.Type, Shape: []int{1}, Offset: m.device})
		}
		end = m.device + m.field.Type.Size()
	}
	padTo(p.size)
	t, err := nd.StructOf(fields...)
	if p.packed = t; err != nil || t.Size() != p.size || !slices.EqualFunc(t.Fields(), fields, func(a, b nd.Field) bool { return a.Offset == b.Offset }) {
		p.packed, p.row = nd.Uint8, []int{p.size}
	}
}

// ToDevice returns records in the device's layout.
func (p *Packing) ToDevice(records *Array) (*Array, error) {
	n := count(records.Shape)
	if n > MaxBytes/p.size {
		return nil, errTooLarge
	}
	packed := &Array{p.packed, slices.Concat(records.Shape, p.row), make([]byte, n*p.size)}
	p.each(records, packed, func(record, device []byte) { copy(device, record) })
	return packed, nil
}

// FromDevice returns a copy of the records that were given, with the fields that the device has.
func (p *Packing) FromDevice(given, packed *Array) *Array {
	records := &Array{given.DType, given.Shape, slices.Clone(given.Bytes)}
	p.each(records, packed, func(record, device []byte) { copy(record, device) })
	return records
}

func (p *Packing) each(records, packed *Array, visit func(record, device []byte)) {
	recordSize := p.records.Size()
	sizes := make([]int, len(p.moves))
	for j, m := range p.moves {
		sizes[j] = m.field.Type.Size()
	}
	for i := range count(records.Shape) {
		for j, m := range p.moves {
			visit(records.Bytes[i*recordSize+m.record:][:sizes[j]], packed.Bytes[i*p.size+m.device:][:sizes[j]])
		}
	}
}
