package kernel

import (
	"slices"
	"strings"

	"github.com/clove/clove/cl"
)

// Where a snippet both reads and writes an array, an element may have only one writer, or an update
// such as x[k] += v would be lost. Unless the subscripts show that, each index claims what it writes in
// a table, and a second claim fails the run.

// claims describes the table of one array, which has a uint for each member of each unit.
type claims struct {
	// members are what follows the subscripts of the writes, such as ".count.".
	members []string
	// unit is the bytes of an element, or 1 where a write may be to any part of one.
	unit int
}

// maxMembers is the bits of a mask of members.
const maxMembers = 32

// stores reports whether an access is a write that must be its element's only one.
func stores(a *access) bool { return a.write && !a.atomic() && !a.decays }

// memberOf returns the members that an access selects, as far as the first subscript.
func (u *usage) memberOf(a *access) string {
	path := strings.NewReplacer(")", "", " ", "", "->", ".").Replace(u.text(extent{a.whole.to, a.part.to}))
	path, _, _ = strings.Cut(path, "[")
	return path + "."
}

// mask has a bit for each member of the table that is part of another, or has it as a part.
func (t *claims) mask(member string) (bits uint32) {
	for n, other := range t.members {
		if strings.HasPrefix(member, other) || strings.HasPrefix(other, member) {
			bits |= 1 << n
		}
	}
	return bits
}

// inField reports whether an access is to an element of an array in a struct, as in x[k].counts[j].
func (u *usage) inField(a *access) bool {
	if a.part == a.whole {
		return false
	}
	v, depth := u.named(a.part)
	return v != nil && v == u.fields[v.name] && depth > 0 && depth == len(v.dimensions)
}

// recasts reports whether an access may take an array's elements for those of another type.
func (u *usage) recasts(a *access, n int) bool {
	for i := a.pointer.from; i < a.pointer.to; i++ {
		if u.at(i) == "(" && u.isCast(i) && u.at(u.partner[i]-1) == "*" {
			return true
		}
	}
	return slices.ContainsFunc(ancestors(a.roots), func(v *variable) bool {
		return v.typ != u.params[n].Type && u.numbered(v.typ, "clove_param") < 0
	})
}

// setsFlags reports whether all writes assign one value, which is the same for every index.
func (u *usage) setsFlags(writes []*access) bool {
	return !slices.ContainsFunc(writes, func(a *access) bool {
		b := u.boundOf(a.value)
		literal := a.value.to == a.value.from+1 && u.variables[a.value.from] == nil
		return !literal && (b == nil || b.has("ij")) || u.text(a.value) != u.text(writes[0].value)
	})
}

// slope returns how much an index grows with i, if it is i plus or minus terms without i.
func (b *bound) slope() (slope int, known bool) {
	switch {
	case b.op == 'i':
		return 1, true
	case !b.has("ij"):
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

// claimsFor returns the table for the writes to an array whose elements have some bytes.
func (u *usage) claimsFor(n, bytes int, writes []*access) *claims {
	table := &claims{unit: bytes}
	for _, a := range writes {
		if member := u.memberOf(a); !slices.Contains(table.members, member) {
			table.members = append(table.members, member)
		}
		if u.recasts(a, n) || u.inField(a) {
			table.unit = 1
		}
	}
	if len(table.members) > maxMembers {
		table.members = []string{"."}
	}
	return table
}

// emptyClaims returns an array's table, or null if the run needs none.
func (c *call) emptyClaims(n int) (cl.RawArg, error) {
	if !c.needsClaims(n) || c.arrays[n].Len == 0 {
		return cl.RawArg{}, nil
	}
	r, used := c.arrays[n], c.part(n, anyAccess)
	each := 4 * len(c.claims[n].members) * int(r.Elem.Size()) / c.claims[n].unit
	table, err := c.working(each * r.Len)
	if err != nil || used.Len == 0 {
		return cl.RawArg{Buffer: table.Buffer}, err
	}
	return cl.RawArg{Buffer: table.Buffer}, table.Buffer.Fill(c.queue, each*(used.Offset-r.Offset), each*used.Len, 0)
}

// needsClaims reports whether two indices of this run may write one element, or a read must know who wrote it.
func (c *call) needsClaims(n int) bool {
	return c.claims[n] != nil && (c.meetsWrite(n, stores) || c.needsCopy(n) && c.neighbours[n].bound == nil)
}
