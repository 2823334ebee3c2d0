package kernel

import (
	"fmt"
	"slices"

	"github.com/clove/clove/cl"
)

// Indices run in no order, so none may see what another writes. Where one could, it reads a copy
// from before the run.

// ownElement is the one element of an array that each index writes, or -1 if it reads none that it has written.
type ownElement struct {
	*bound
	bytes int
}

// isStaged reports whether an access is a scan's input, all of which can be read before any output.
func (p *program) isStaged(a *access) bool {
	return p.stages && oneOf(a.in.name, "clove_load", "clove_starts")
}

// readsNeighbour reports whether an access may read an element that another index writes.
func (p *program) readsNeighbour(a *access, own *ownElement) bool {
	return a.read && !a.write && !p.isStaged(a) && (a.limits == nil || a.count != 1 || a.limits.index() != own.index())
}

// findNeighbours finds the arrays that are written at one index and read at others, as in x[i] = x[i + 1].
func (p *program) findNeighbours() error {
	for n, accesses := range p.accessesOf {
		own := &ownElement{bound: writtenElement(accesses)}
		if own.bound == nil && p.readsFirst(accesses) {
			own.bound = &bound{value: -1}
		}
		if own.bound == nil || !slices.ContainsFunc(accesses, func(a *access) bool { return p.readsNeighbour(a, own) }) {
			continue
		}
		var err error
		if own.bytes, err = p.signature.ParamSize(p.queue, n); err != nil {
			return err
		}
		if own.bytes > 0 {
			p.neighbours[n] = own
		}
	}
	return nil
}

// writtenElement returns the function of i that is the index of all writes, or nil.
func writtenElement(accesses []*access) (element *bound) {
	for _, a := range accesses {
		if !a.write {
			continue
		}
		if a.limits == nil || a.count != 1 || !a.limits.usesIndex() || element != nil && a.limits.index() != element.index() {
			return nil
		}
		element = a.limits
	}
	return element
}

// readsFirst reports whether one snippet makes all its reads of an array before its first write, as
// in x[at[i]] = x[i], and may reach beyond a row of its own.
func (p *program) readsFirst(accesses []*access) bool {
	u := p.usage
	accesses = slices.DeleteFunc(slices.Clone(accesses), p.isStaged)
	first := slices.IndexFunc(accesses, writes)
	if first < 0 || !accesses[first].in.isHook(u.code) ||
		!slices.ContainsFunc(accesses, func(a *access) bool { return !u.startsRow(a.index, 0) && !u.startsRow(a.pointer, 0) }) {
		return false
	}
	f, written := accesses[first].in, accesses[first].pointer.from
	for i := f.body.from; i < f.body.to; i++ {
		end := 0
		if i < written && oneOf(u.at(i), "for", "while", "do") {
			end = u.statementEnd(i)
		}
		if u.at(i) == "goto" || end > written && u.text(extent{end - 5, end}) != "while ( 0 ) ;" {
			return false
		}
	}
	return !slices.ContainsFunc(accesses, func(a *access) bool {
		return a.in != f || !a.write && a.pointer.from >= max(accesses[first].end, written)
	})
}

// part returns the least part of an array that has all that some of its accesses reach.
func (c *call) part(n int, counts func(*access) bool) cl.Region {
	r := c.arrays[n]
	if slices.Contains(c.usage.escaped, n) {
		return r
	}
	low, high := int64(r.Len), int64(-1)
	for _, a := range c.accessesOf[n] {
		if counts(a) {
			touched, known := c.touched(a)
			if !known {
				return r
			}
			low, high = min(low, touched.low), max(high, min(touched.high, int64(r.Len)-1))
		}
	}
	r.Offset, r.Len = r.Offset+int(low), int(max(high+1-low, 0))
	return r
}

func writes(a *access) bool { return a.write }

// inStep reports whether two arrays are the same elements.
func (c *call) inStep(m, n int) bool {
	x, y := c.arrays[m], c.arrays[n]
	x.Len, y.Len = 1, 1
	return x.Elem.Size() == y.Elem.Size() && x.Overlaps(y) && !c.straddles(x, y) && !c.straddles(y, x)
}

// straddles reports whether an element also shares a byte with the one after another.
func (c *call) straddles(x, y cl.Region) bool {
	y.Offset++
	return x.Overlaps(y)
}

// separate copies each array that is only read and that overlaps what is written through another
// argument. It returns the copies of the arrays whose neighbours are read, if any are needed.
func (c *call) separate() (old []cl.Region, err error) {
	unstaged := func(a *access) bool { return !c.isStaged(a) }
	allPlain := func(n int) bool {
		return !slices.Contains(c.usage.escaped, n) && !slices.ContainsFunc(c.accessesOf[n], func(a *access) bool { return unstaged(a) && !a.plain() })
	}
	for w, written := range c.written {
		if !written {
			continue
		}
		for n := range c.arrays {
			if n == w || !c.arrays[n].Overlaps(c.arrays[w]) || !c.part(n, unstaged).Overlaps(c.part(w, writes)) {
				continue
			}
			switch inStep := c.inStep(n, w); {
			case inStep && allPlain(n) && allPlain(w):
			case !c.written[n]:
				if c.arrays[n], err = c.copyOf(c.arrays[n]); err != nil {
					return nil, err
				}
			case !inStep || c.neighbours[n] != nil || c.neighbours[w] != nil || allPlain(w) || allPlain(n):
				return nil, fmt.Errorf("%s and %s overlap and are both written, so the result would depend on the order of the indices; copy one of them first",
					c.Params[min(n, w)].Name, c.Params[max(n, w)].Name)
			}
		}
		if own := c.neighbours[w]; own != nil && c.part(w, func(a *access) bool { return c.readsNeighbour(a, own) }).Overlaps(c.part(w, writes)) {
			if old == nil {
				old = make([]cl.Region, len(c.arrays))
			}
			if old[w], err = c.copyOf(c.arrays[w]); err != nil {
				return nil, err
			}
		}
	}
	return old, nil
}

// inPlace reports whether a scan's output may write what its input reads.
func (c *call) inPlace() bool {
	// A function that the input calls may read any array that it is given.
	input := func(a *access) bool { return c.isStaged(a) || !a.in.isHook(c.usage.code) }
	for w, written := range c.written {
		for n := 0; written && n < len(c.arrays); n++ {
			if c.arrays[n].Overlaps(c.arrays[w]) && c.part(n, input).Overlaps(c.part(w, writes)) {
				return true
			}
		}
	}
	return false
}

// copyOf returns a copy that lasts for the run.
func (c *call) copyOf(r cl.Region) (cl.Region, error) {
	copied, err := c.working(sizeOfRegion(r))
	if err != nil {
		return copied, err
	}
	copied.Len, copied.Elem = r.Len, r.Elem
	return copied, copied.Buffer.Copy(c.queue, 0, r.Buffer, r.Offset*int(r.Elem.Size()), sizeOfRegion(r))
}
