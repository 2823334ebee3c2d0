package kernel

import (
	"fmt"
	"slices"

	"github.com/clove/clove/cl"
)

// Indices run in no order, so none may see what another writes. Where one could, it reads a copy
// from before the run.

// ownElement is the one element of an array that each index writes, or -1 if it reads none that it has
// written. With no bound, the claims tell which elements are its own.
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
	return a.read && !a.write && !p.isStaged(a) && (own.bound == nil || a.limits == nil || a.count != 1 || a.limits.index() != own.index())
}

// findSharing decides which arrays may need a copy, as in x[i] = x[i + 1], and which may need claims.
func (p *program) findSharing() error {
	u := p.usage
	for n, accesses := range p.accessesOf {
		some := func(is func(*access) bool) bool { return slices.ContainsFunc(accesses, is) }
		if !some(writes) || !some(func(a *access) bool { return a.read && !a.atomic() && (a.write || !p.isStaged(a)) }) {
			continue
		}
		stored := slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool { return !stores(a) })
		own, claimed := &ownElement{bound: writtenElement(accesses)}, len(stored) > 0
		switch {
		case some((*access).exchanges):
			own = nil
		case own.bound != nil && !some(func(a *access) bool { return u.recasts(a, n) }):
			claimed = false
		case p.readsFirst(accesses):
			own.bound, claimed = &bound{value: -1}, !u.setsFlags(stored)
		case !claimed || some(func(a *access) bool { return a.atomic() || a.foreign }):
			own = nil // these writes make no claims
		default:
			own.bound = nil
		}
		copied := own != nil && some(func(a *access) bool { return p.readsNeighbour(a, own) })
		if !copied && !claimed {
			continue
		}
		bytes, err := p.signature.ParamSize(p.queue, n)
		if err != nil {
			return err
		}
		if copied && bytes > 0 {
			own.bytes, p.neighbours[n] = bytes, own
		}
		if claimed && bytes > 0 {
			p.claims[n] = u.claimsFor(n, bytes, stored)
		}
	}
	return nil
}

// writtenElement returns the subscript of all writes if it plainly differs for each i, or else nil.
func writtenElement(accesses []*access) (element *bound) {
	for _, a := range accesses {
		if !a.write {
			continue
		}
		if a.limits == nil || a.count != 1 || a.limits.has("pj") || element != nil && a.limits.index() != element.index() {
			return nil
		}
		if slope, known := a.limits.slope(); !known || slope == 0 {
			return nil
		}
		element = a.limits
	}
	return element
}

// readsFirst reports whether one snippet makes all its reads of an array before its first write, as
// in x[at[i]] = x[i].
func (p *program) readsFirst(accesses []*access) bool {
	u := p.usage
	accesses = slices.DeleteFunc(slices.Clone(accesses), p.isStaged)
	first := slices.IndexFunc(accesses, writes)
	if first < 0 || !accesses[first].in.isHook(u.code) {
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

func anyAccess(*access) bool { return true }

// needsCopy reports whether an index of this run may read an element that another writes.
func (c *call) needsCopy(n int) bool {
	own := c.neighbours[n]
	return own != nil && c.meetsWrite(n, func(a *access) bool { return c.readsNeighbour(a, own) })
}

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
				if c.arrays[n], err = c.copyOf(n); err != nil {
					return nil, err
				}
			case !inStep || c.neighbours[n] != nil || c.neighbours[w] != nil || allPlain(w) || allPlain(n):
				return nil, fmt.Errorf("%s and %s overlap and are both written, so the result would depend on the order of the indices; copy one of them first",
					c.Params[min(n, w)].Name, c.Params[max(n, w)].Name)
			}
		}
		if c.needsCopy(w) {
			if old == nil {
				old = make([]cl.Region, len(c.arrays))
			}
			if old[w], err = c.copyOf(w); err != nil {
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

// copyOf returns a copy of an array that lasts for the run, with only the part that is used filled in.
func (c *call) copyOf(n int) (cl.Region, error) {
	r, used := c.arrays[n], c.part(n, anyAccess)
	if c.Own > 0 {
		used = r // a selection or a sort reads it too
	}
	copied, err := c.working(sizeOfRegion(r))
	if copied.Len, copied.Elem = r.Len, r.Elem; err != nil || used.Len == 0 {
		return copied, err
	}
	size := int(r.Elem.Size())
	return copied, copied.Buffer.Copy(c.queue, (used.Offset-r.Offset)*size, r.Buffer, used.Offset*size, sizeOfRegion(used))
}
