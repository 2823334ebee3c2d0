package kernel

import (
	"slices"
	"strings"

	"github.com/clove/clove/cl"
)

// An update such as x[k] += v is lost if two indices make it at once. Where they could, each claims
// the element in a table first, and a second claim fails the run.

// claims describes the table of one array, which has a uint for each member of each element.
type claims struct {
	// members are what follows the subscripts, such as ".count".
	members []string
	bytes   int // of an element
}

// isUpdate reports whether an access is assigned a value that depends on its old one.
func (u *usage) isUpdate(a *access, target extent) bool {
	if !u.isAssigned(target) || u.at(target.to) != "=" {
		return u.isAssigned(target)
	}
	return strings.Contains(" "+u.text(extent{target.to + 1, u.until(target.to, ",", ";")})+" ", " "+u.text(a.whole)+" ")
}

// startsRow reports whether a sum has a term i * length, as the place of an index's own row does.
func (u *usage) startsRow(e extent, depth int) bool {
	if e = u.bare(e); e.to <= e.from || depth > 4 {
		return false
	}
	if u.at(e.from) == "&" && u.at(e.to-1) == "]" {
		return u.startsRow(extent{u.partner[e.to-1] + 1, e.to - 1}, depth+1)
	}
	if v := u.variables[e.from]; e.to == e.from+1 {
		return v != nil && !v.modified && len(v.values) == 1 && u.startsRow(v.values[0], depth+1)
	}
	if end := u.until(e.from, "+", "-", "/", "%", "&", "|", "^", ">>", "?"); end < e.to {
		rest := extent{end + 1, e.to}
		return oneOf(u.at(end), "+", "-") && u.until(end, "&", "|", "^", ">>", "?") >= e.to &&
			(u.startsRow(extent{e.from, end}, depth+1) || u.startsRow(rest, depth+1))
	}
	for i := e.from; i < e.to && u.until(e.from, "*") < e.to; i = u.until(i, "*") + 1 {
		if b := u.boundOf(extent{i, min(u.until(i, "*"), e.to)}); b != nil && b.isIndex() {
			return true
		}
	}
	return false
}

// slope returns how much an index grows with i, if it is i plus or minus terms without i.
func (b *bound) slope() (slope int, known bool) {
	switch {
	case b.op == 'i':
		return 1, true
	case !b.usesIndex():
		return 0, true
	case b.op == '=':
		return b.left.slope()
	case b.op != '+' && b.op != '-':
		return 0, false
	}
	left, leftKnown := b.left.slope()
	right, rightKnown := b.right.slope()
	if b.op == '-' {
		right = -right
	}
	return left + right, leftKnown && rightKnown
}

// findSharedUpdates gives claims to the arrays whose updates are not plainly to each index's own elements.
func (p *program) findSharedUpdates() (err error) {
	u := p.usage
	if slices.ContainsFunc(u.accesses, func(a *access) bool { return a.exchanges }) {
		return nil // the snippet may hold a lock
	}
	for n, accesses := range p.accessesOf {
		updates := slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool { return !a.update })
		inRows := !slices.ContainsFunc(updates, func(a *access) bool { return !u.startsRow(a.index, 0) && !u.startsRow(a.pointer, 0) })
		atOne := !slices.ContainsFunc(updates, func(a *access) bool {
			if a.limits == nil || updates[0].limits == nil || a.limits.index() != updates[0].limits.index() {
				return true
			}
			slope, known := a.limits.slope()
			return !known || slope == 0
		})
		if inRows || atOne {
			continue
		}
		table := &claims{}
		for _, a := range updates {
			if !slices.Contains(table.members, a.member) {
				table.members = append(table.members, a.member)
			}
		}
		if table.bytes, err = p.signature.ParamSize(p.queue, n); err != nil {
			return err
		}
		if table.bytes > 0 {
			p.claims[n] = table
		}
	}
	return nil
}

// mayShare reports whether two indices of this run may update one element.
func (c *call) mayShare() bool {
	return c.count > 1 && slices.ContainsFunc(c.claims, func(table *claims) bool { return table != nil })
}

// emptyClaims returns an array's table, or null if the run needs none.
func (c *call) emptyClaims(n int) (cl.RawArg, error) {
	bytes := 4 * len(c.claims[n].members) * c.arrays[n].Len
	if bytes == 0 || c.count <= 1 {
		return cl.RawArg{}, nil
	}
	table, err := c.working(bytes)
	if err != nil {
		return cl.RawArg{}, err
	}
	return cl.RawArg{Buffer: table.Buffer}, table.Buffer.Fill(c.queue, 0, bytes, 0)
}
