package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/clove/clove/nd"
)

// paddingPrefix starts the name of a struct's field whose contents mean nothing.
const paddingPrefix = "_pad"

// A Tolerance accepts floats that are up to ULP apart, and any numbers for which, as in NumPy,
// |got - want| <= ATol + RTol*|want|. Whatever it is, all NaNs are equal and so are both zeros,
// and an infinity equals only itself.
type Tolerance struct {
	ULP        uint64
	ATol, RTol float64
}

// A Difference is where two results for one argument are further apart than is tolerated.
type Difference struct {
	// Count elements of Total differ.
	Count int `json:"count"`
	Total int `json:"total"`
	// Worst is the furthest apart, in ULP for floats.
	First Mismatch `json:"first"`
	Worst Mismatch `json:"worst"`
	// MaxAbsolute is the largest distance between two finite numbers that differ.
	MaxAbsolute float64 `json:"max_absolute"`
}

// A Mismatch is one pair of numbers.
type Mismatch struct {
	Index []int `json:"index"`
	// Field is the part of a struct or of a complex number, such as ".mass".
	Field string `json:"field,omitempty"`
	// Got and Want are text because JSON has no NaN, and not all 64-bit integers.
	Got  string `json:"got"`
	Want string `json:"want"`
	// ULP is zero unless both are finite floats.
	ULP uint64 `json:"ulp,omitempty"`
}

func (m Mismatch) place(name string) string {
	if len(m.Index) > 0 {
		name += "[" + commas(m.Index) + "]"
	}
	return name + m.Field
}

func (m Mismatch) describe(name string) string {
	text := fmt.Sprintf("%s is %s, not %s", m.place(name), m.Got, m.Want)
	if m.ULP > 0 {
		text += fmt.Sprintf(" (%d ULP)", m.ULP)
	}
	return text
}

func (d *Difference) describe(name string) string {
	text := fmt.Sprintf("%d of %d elements differ\nfirst: %s", d.Count, d.Total, d.First.describe(name))
	if !slices.Equal(d.First.Index, d.Worst.Index) || d.First.Field != d.Worst.Field {
		text += "\nworst: " + d.Worst.describe(name)
	}
	if d.MaxAbsolute > 0 {
		text += fmt.Sprintf("\nlargest absolute difference: %.3g", d.MaxAbsolute)
	}
	return text
}

// A number is one real number within an element.
type number struct {
	offset, size int
	kind         byte
}

// numbers visits those of an element, each with a function that spells its field.
func numbers(t nd.DType, offset int, field func() string, visit func(number, func() string)) {
	switch t.Kind() {
	case 'c':
		visit(number{offset, t.Size() / 2, 'f'}, func() string { return field() + ".real" })
		visit(number{offset + t.Size()/2, t.Size() / 2, 'f'}, func() string { return field() + ".imag" })
	case 'V':
		for _, f := range t.Fields() {
			for i := 0; i < count(f.Shape) && !strings.HasPrefix(f.Name, paddingPrefix); i++ {
				numbers(f.Type, offset+f.Offset+i*f.Type.Size(), func() string {
					if len(f.Shape) == 0 {
						return field() + "." + f.Name
					}
					return field() + "." + f.Name + "[" + commas(unravel(i, f.Shape)) + "]"
				}, visit)
			}
		}
	default:
		visit(number{offset, t.Size(), t.Kind()}, field)
	}
}

func noField() string { return "" }

func numbersOf(t nd.DType) (list []number) {
	numbers(t, 0, noField, func(n number, _ func() string) { list = append(list, n) })
	return list
}

func count(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}

func unravel(i int, shape []int) []int {
	index := make([]int, len(shape))
	for axis, extent := range slices.Backward(shape) {
		index[axis], i = i%extent, i/extent
	}
	return index
}

// read returns a number's value, and its rank among all numbers of its type.
func (n number) read(element []byte) (value float64, rank uint64) {
	var word [8]byte
	copy(word[:], element[n.offset:][:n.size])
	bits, sign := binary.LittleEndian.Uint64(word[:]), uint64(1)<<(8*n.size-1)
	switch {
	case n.kind == 'i':
		signed := int64(bits^sign) - int64(sign)
		return float64(signed), uint64(signed) ^ 1<<63
	case n.kind != 'f':
		return float64(bits), bits
	case n.size == 2:
		value = float64(float16.Frombits(uint16(bits)).Float32())
	case n.size == 4:
		value = float64(math.Float32frombits(uint32(bits)))
	default:
		value = math.Float64frombits(bits)
	}
	if bits&sign != 0 {
		return value, 1<<63 - bits&^sign
	}
	return value, 1<<63 + bits
}

func (n number) format(element []byte) string {
	value, rank := n.read(element)
	switch n.kind {
	case 'f':
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(value, 'g', -1, 8*max(n.size, 4))), "+")
	case 'i':
		return strconv.FormatInt(int64(rank^1<<63), 10)
	}
	return strconv.FormatUint(rank, 10)
}

// unbounded is the distance to an infinity or a NaN.
const unbounded = math.MaxUint64

// apart returns the distance of two numbers in steps of their type, or zero if t accepts it.
func (t Tolerance) apart(n number, got, want []byte) (steps uint64, distance float64) {
	a, rankA := n.read(got)
	b, rankB := n.read(want)
	steps = max(rankA, rankB) - min(rankA, rankB)
	distance = float64(steps)
	if n.kind == 'f' {
		switch {
		case a == b, math.IsNaN(a) && math.IsNaN(b):
			return 0, 0
		case math.IsNaN(a) || math.IsNaN(b) || math.IsInf(a, 0) || math.IsInf(b, 0):
			return unbounded, 0
		case steps <= t.ULP:
			return 0, 0
		}
		distance = min(math.Abs(a-b), math.MaxFloat64)
	}
	if distance <= t.ATol+t.RTol*math.Abs(b) {
		return 0, 0
	}
	return steps, distance
}

// compare returns nil if two arrays of one form agree.
func (t Tolerance) compare(got, want *Array) *Difference {
	if bytes.Equal(got.Bytes, want.Bytes) {
		return nil
	}
	parts := numbersOf(got.DType)
	type place struct {
		element int
		part    number
		steps   uint64
	}
	var first, worst place
	size := got.DType.Size()
	d := Difference{Total: len(got.Bytes) / size}
	for i := range d.Total {
		a, b, differs := got.Bytes[i*size:][:size], want.Bytes[i*size:][:size], 0
		if bytes.Equal(a, b) {
			continue
		}
		for _, part := range parts {
			steps, distance := t.apart(part, a, b)
			if steps == 0 {
				continue
			}
			if first.steps == 0 {
				first = place{i, part, steps}
			}
			if steps > worst.steps {
				worst = place{i, part, steps}
			}
			differs, d.MaxAbsolute = 1, max(d.MaxAbsolute, distance)
		}
		d.Count += differs
	}
	if d.Count == 0 {
		return nil
	}
	mismatch := func(p place) Mismatch {
		at := p.element * size
		m := Mismatch{Index: unravel(p.element, got.Shape), Got: p.part.format(got.Bytes[at:]), Want: p.part.format(want.Bytes[at:])}
		numbers(got.DType, 0, noField, func(n number, field func() string) {
			if n == p.part {
				m.Field = field()
			}
		})
		if p.part.kind == 'f' && p.steps != unbounded {
			m.ULP = p.steps
		}
		return m
	}
	d.First, d.Worst = mismatch(first), mismatch(worst)
	return &d
}
