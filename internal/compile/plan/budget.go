package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

const (
	// maxRoots is how many values one kernel stores, and maxJobs how many jobs share it.
	maxRoots = 32
	maxJobs  = 8
	// ownArgumentBytes is kept for an algorithm's own arguments.
	ownArgumentBytes = 128

	// A kernel that keeps heldTemporaries alive takes no value that needs moreTemporaries. Those
	// under largeBytes do not count.
	heldTemporaries, moreTemporaries = 3, 4
	largeBytes                       = 256 << 10
)

// budget is what a kernel has taken so far.
type budget struct {
	reduces          bool
	buildCost, bytes int
	// digits are the symbols whose divisions are counted in bytes.
	digits []int
	// held has the temporaries that it loads, and expected those that its roots will.
	held, expected temporaries
}

// temporaries are the first few large ones of a set.
type temporaries []*graph.Node

func (t temporaries) with(others ...*graph.Node) temporaries {
	for _, n := range others {
		if len(t) < 2*(heldTemporaries+moreTemporaries) && !slices.Contains(t, n) && bytesOf(n.Type, n.Shape) >= largeBytes {
			t = append(slices.Clip(t), n)
		}
	}
	return t
}

// beyond counts the temporaries that another set lacks, and their bytes.
func (t temporaries) beyond(other temporaries) (count int, bytes float64) {
	for _, n := range t {
		if !slices.Contains(other, n) {
			count, bytes = count+1, bytes+float64(bytesOf(n.Type, n.Shape))
		}
	}
	return count, bytes
}

// holdsTooMany reports whether storing a node would let several temporaries end before a kernel
// that has some already begins. That bounds the memory of a sum of many independent terms.
func (p *planner) holdsTooMany(k *kernel, n *graph.Node, s *state) bool {
	count, bytes := s.loads.beyond(k.held)
	return len(k.held) >= heldTemporaries && count >= moreTemporaries && bytes >= 2*float64(bytesOf(n.Type, n.Shape))
}

// buildCost is what a fusible node adds to the time to compile a kernel. A compiler inlines
// the mathematical functions, and users' too, though a loop makes those longer to run than to build.
func buildCost(n *graph.Node) int {
	const least, longestFunc = 3, 200
	switch n.Class {
	case graph.ApplyNode:
		return max(least, 2+n.Op.Cost())
	case graph.CallNode, graph.BlockNode:
		return least + min(n.Func.Cost, longestFunc)
	}
	return least
}

// reserveDigits keeps room for the divisions that a place's coordinates come from. They
// stay in the kernel even when the node that is read there is expanded.
func (p *planner) reserveDigits(k *kernel, at int) {
	for _, c := range p.places.all[at].coordinates {
		for _, t := range c.terms {
			if s := p.places.symbols[t.symbol]; s.node == nil && !slices.Contains(k.digits, t.symbol) {
				k.digits = append(k.digits, t.symbol)
				k.bytes += k.accessBytes() + 8*(2+len(s.of.terms))
			}
		}
	}
}

// argumentBytes is the room that a kernel needs to load a node at a place.
func (p *planner) argumentBytes(k *kernel, n *graph.Node, at int) int {
	if n.Class == graph.ScalarNode {
		return n.Type.Size()
	}
	bytes := k.accessBytes()
	for _, c := range p.places.all[at].coordinates {
		bytes += len(c.terms) * (k.accessBytes() + 8)
	}
	return bytes
}

// accessBytes is the room for a buffer, an offset and the strides.
func (k *kernel) accessBytes() int {
	bytes := 16
	for _, n := range k.shape {
		if n != 1 {
			bytes += 8
		}
	}
	return bytes
}

func (p *planner) fits(k *kernel, accesses int) bool {
	return k.bytes+accesses*k.accessBytes() <= p.limits.ArgumentBytes
}

// hasRoom says whether a kernel can take another root, and still have most of its arguments for
// what the roots read, and few temporaries alive.
func (p *planner) hasRoom(k *kernel, root *graph.Node) bool {
	more, _ := p.state(root).loads.beyond(k.expected)
	return len(k.roots) < maxRoots && len(k.jobs) < maxJobs && k.bytes+2*k.accessBytes() <= p.limits.ArgumentBytes*3/5 &&
		(more == 0 || len(k.expected) < moreTemporaries)
}
