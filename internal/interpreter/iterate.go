package interpreter

import (
	"math"
	"slices"
)

// span is Python's range.
type span struct{ start, step, count int }

// zipped is what zip and enumerate give. It yields each of its tuples once.
type zipped struct {
	parts *sequence
	taken int
}

func (span) kind() string    { return "range" }
func (*zipped) kind() string { return "iterator" }

// length is the number of items that a for loop would get.
func (o operand) length() int {
	switch v := o.value.(type) {
	case span:
		return v.count
	case *sequence:
		return len(v.items)
	case *zipped:
		n := math.MaxInt * min(len(v.parts.items), 1)
		for _, part := range v.parts.items {
			left := o.with(part).length()
			if _, once := part.(*zipped); !once {
				left -= v.taken
			}
			n = min(n, left)
		}
		return max(n, 0)
	case array:
		if v.rank() > 0 {
			return v.Shape()[0]
		}
	}
	o.refuse("a range, a tuple, a list or an array with an axis")
	return 0
}

// next returns the item of a for loop that has had i already, or nil at the end.
func (o operand) next(i int) value {
	if z, ok := o.value.(*zipped); ok {
		if o.length() == 0 {
			return nil
		}
		items := make([]value, len(z.parts.items))
		for k, part := range z.parts.items {
			if items[k] = o.with(part).next(z.taken); items[k] == nil { // one iterator is there twice
				return nil
			}
		}
		z.taken++
		o.in.unrepeatable++
		return sequenceOf(o.position, false, items...)
	}
	if i >= o.length() {
		return nil
	}
	switch v := o.value.(type) {
	case span:
		return integerOf(v.start + i*v.step)
	case *sequence:
		return v.items[i]
	}
	return o.in.note(o.position, subscript(o, o.with(integerOf(i))))
}

// listed returns a new list or tuple of all the items.
func (o operand) listed(list bool) *sequence {
	var items []value
	if _, isArray := o.value.(array); isArray {
		for _, row := range o.items() {
			items = append(items, row.value)
		}
	} else if o.length() > maxItems {
		(&sequence{list: list}).refuseSize(o.position)
	} else {
		for item := o.next(0); item != nil; item = o.next(len(items)) {
			items = append(items, item)
		}
	}
	return sequenceOf(o.position, list, items...)
}

func zip(at position, parts ...operand) value {
	values := make([]value, len(parts))
	for i, part := range parts {
		part.length() // which refuses what has no items
		values[i] = part.value
		if _, nested := part.value.(*zipped); nested && slices.ContainsFunc(part.value.(*zipped).parts.items, isZipped) {
			at.failf("zip and enumerate may nest only two deep")
		}
	}
	return &zipped{parts: sequenceOf(at, false, values...)}
}

func isZipped(v value) bool { return v.kind() == "iterator" }

func init() {
	defineValue("range(start, stop=None, step=1)", func(c *call) value {
		start, stop, step := 0, c.arg("start").as("the argument of range"), c.arg("step").int()
		if c.arg("stop").given() {
			start, stop = c.arg("start").int(), c.arg("stop")
		}
		if step == 0 {
			c.arg("step").failf("a step cannot be 0")
		}
		distance := (stop.int() - start) * (step / abs(step))
		if distance <= 0 {
			return span{0, 1, 0}
		}
		return span{start, step, (distance-1)/abs(step) + 1}
	})
	definePassing("zip(*iterables)", func(c *call) value { return zip(c.position, c.arg("iterables").items()...) })
	definePassing("enumerate(iterable, start=0)", func(c *call) value {
		start := c.arg("start")
		return zip(c.position, start.with(span{start.int(), 1, 1 << 62}), c.arg("iterable"))
	})
	definePassing("reversed(sequence)", func(c *call) value {
		x := c.arg("sequence")
		if s, ok := x.value.(span); ok {
			return span{s.start + (s.count-1)*s.step, -s.step, s.count}
		}
		x.length() // which refuses what has no items
		return subscript(x, x.with(slice{x.with(none{}), x.with(none{}), x.with(integerOf(-1))}))
	})
}
