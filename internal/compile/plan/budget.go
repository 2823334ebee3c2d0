package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

const (
	// maxRoots is how many values one kernel stores, and maxJobs how many jobs share it.
	maxRoots = 32
	maxJobs  = 16
	// ownArgumentBytes is kept for an algorithm's own arguments.
	ownArgumentBytes = 128
	// word is the room for a pointer, an offset or a stride.
	word = 8
	// guardCost and digitCost are what it takes to compile a guard, and a division of coordinates. The
	// latter counts again for each that it is nested in, since Mesa takes minutes over twenty.
	guardCost, digitCost = 3, 40
	// leastBuildCost is that of an addition, and longestFunc the most that a function counts for.
	leastBuildCost, longestFunc = 3, 200

	// A kernel that keeps heldTemporaries alive takes no value that needs moreTemporaries. Those
	// under largeBytes do not count.
	heldTemporaries, moreTemporaries = 3, 4
	largeBytes                       = 256 << 10
)

// budget is what a kernel has taken so far.
type budget struct {
	reduces                  bool
	values, buildCost, bytes int
	// shared has the keys of the arguments that are counted in bytes, and serve several loads.
	shared map[string]bool
	// pending has the computed nodes for whose buffers it keeps room, unless they are fused.
	pending map[*graph.Node]bool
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
	switch n.Class {
	case graph.ViewNode, graph.ReshapeNode, graph.OverlayNode, graph.TakeNode:
		return 0
	case graph.ApplyNode:
		return max(leastBuildCost, 2+n.Op.Cost())
	case graph.CallNode, graph.BlockNode:
		return leastBuildCost + min(n.Func.Cost, longestFunc)
	}
	return leastBuildCost
}

// reserveShared keeps room for what the loads of a kernel share: a buffer, strides, and the divisions
// that coordinates come from. It stays taken even when the node that is read there is expanded.
func (p *planner) reserveShared(k *kernel, n *graph.Node, at int) {
	if n.Class == graph.ScalarNode || n.Class == graph.ConstantNode {
		return
	}
	reserve := func(key []byte, bytes, cost int) {
		if !k.shared[string(key)] {
			k.shared[string(key)], k.bytes, k.buildCost = true, k.bytes+bytes, k.buildCost+cost
		}
	}
	where, strides := p.places.all[at], graph.AppendInts([]byte{'s'}, n.Type.Size())
	if owner, layout := n.Memory(); n.Stored() {
		reserve(p.bufferKey(owner), word, 0)
		strides = graph.AppendInts(strides, layout.Strides...)
	}
	for axis, c := range where.coordinates {
		if len(c.terms) > 0 {
			reserve(graph.AppendInts(slices.Clone(strides), axis, c.terms[0].scale), word*len(c.terms), 0)
		}
		strides = affine{steps: c.steps}.appendKey(strides)
		for _, t := range c.terms {
			if s := p.places.symbols[t.symbol]; s.node == nil {
				reserve(graph.AppendInts([]byte{'d'}, t.symbol), k.accessBytes()+word*(7+len(s.of.terms)), max(digitCost*min(s.divisor, 1)*(1+s.depth), 2*guardCost))
			}
		}
	}
	if !n.Stored() {
		strides = graph.AppendInts(strides, where.shape...)
	}
	reserve(strides, k.accessBytes()-2*word, 0)
	if where.strays(k.shape) {
		reserve(append(strides, 'c'), k.accessBytes(), 0)
	}
}

// bufferKey tells apart the nodes that own memory, but not the shifts of one array.
func (p *planner) bufferKey(owner *graph.Node) []byte {
	if array, ok := p.leaves[owner]; ok {
		return graph.AppendInts([]byte{'a'}, array.number)
	}
	return graph.AppendInts([]byte{'b'}, p.find(owner))
}

// argumentBytes is the room that a kernel needs to load a node at a place, beyond what is shared.
func (p *planner) argumentBytes(k *kernel, n *graph.Node, at int) int {
	if n.Class == graph.ScalarNode {
		return n.Type.Size()
	}
	where := p.places.all[at]
	return word * (1 + graph.Bit(where.strays(k.shape)))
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
	return k.bytes+min(accesses, 3)*k.accessBytes()+max(accesses-3, 0)*word <= p.limits.ArgumentBytes
}

// hasRoom says whether a kernel can take another root, and still have most of its arguments for
// what the roots read, and few temporaries alive.
func (p *planner) hasRoom(k *kernel, root *graph.Node) bool {
	more, _ := p.state(root).loads.beyond(k.expected)
	return k.values < maxRoots && len(k.roots) < 2*maxRoots && len(k.jobs) < maxJobs && k.bytes+2*k.accessBytes() <= p.limits.ArgumentBytes*3/5 &&
		(more == 0 || len(k.expected) < moreTemporaries)
}
