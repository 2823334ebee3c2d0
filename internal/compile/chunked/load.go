package chunked

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Source is an array that is not on a device. It is the [graph.Array] of its node.
type Source struct {
	Type  graph.Type
	Count int
	// Open returns a reader for one pass.
	Open func() Reader
	// Concurrent says that a reader serves several goroutines at once. Sequential says that
	// it must go through the elements that it skips, and can seldom go back.
	Concurrent, Sequential bool
	// Memory holds the elements, if they are a slice.
	Memory []byte
	// Vacate, if not nil, is told of a file that is about to be replaced.
	Vacate func(path string)
	// Verify, if not nil, checks a checksum of all the elements. That is free once a reader has
	// gone through them in order.
	Verify func(context.Context) error
}

// Reader reads a [Source].
type Reader interface {
	// Read fills dst with the memory of the elements from number first on.
	Read(dst []byte, first int) error
	// Close cannot fail, since nothing was written.
	Close()
}

// Bytes implements [graph.Array].
func (s *Source) Bytes() int { return s.Count * s.Type.Size() }

// Node returns the node that reads the source in a row-major shape.
func (s *Source) Node(shape []int) *graph.Node { return arrayNode(s, s.Type, shape) }

func arrayNode(array graph.Array, t graph.Type, shape []int) *graph.Node {
	n := graph.ArrayOf(array, t, shape)
	return &n
}

// Load is runs of a source's elements, which go one after another into a chunk's staging memory.
type Load struct {
	Source *Source
	// First is the first element of the first run, and Length the elements in each.
	First, Length int
	// At is the offset in the staging memory, in bytes.
	At int
	// counts and steps place the runs, the fastest axis first.
	counts, steps []int
	// joinable says that the load is one run, and stays aligned as part of a longer one.
	joinable bool
}

// Runs yields the offset in the staging memory and the first element of each run.
func (l *Load) Runs() iter.Seq2[int, int] {
	return func(yield func(at, first int) bool) {
		for i := range graph.Count(l.counts) {
			first, rest := l.First, i
			for axis, count := range l.counts {
				first, rest = first+rest%count*l.steps[axis], rest/count
			}
			if !yield(l.At+i*l.Length*l.Source.Type.Size(), first) {
				return
			}
		}
	}
}

func (l *Load) bytes() int { return graph.Count(l.counts) * l.Length * l.Source.Type.Size() }

// End is the element after the last that is read.
func (l *Load) End() int {
	end := l.First + l.Length
	for axis, count := range l.counts {
		end += (count - 1) * l.steps[axis]
	}
	return end
}

// work is the load's cost, in bytes.
func (l *Load) work() int {
	if l.Source.Sequential {
		return (l.End() - l.First) * l.Source.Type.Size()
	}
	return l.bytes() + (graph.Count(l.counts)-1)*gapBytes
}

const (
	// gapBytes is about as quick to read as to skip with another call to the system.
	gapBytes = 4096
	// alignment suits every device's widest access.
	alignment = 256
)

// loadOf returns the load that holds a window on a source, and the window's layout in it.
func loadOf(s *Source, w *graph.Node) (Load, graph.Layout) {
	_, old := w.Memory()
	size := s.Type.Size()
	var axes []int
	for axis, stride := range old.Strides {
		if stride != 0 && w.Shape[axis] > 1 {
			axes = append(axes, axis)
		}
	}
	distance := func(axis int) int { return max(old.Strides[axis], -old.Strides[axis]) }
	slices.SortFunc(axes, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	splitsElements := func(axis int) bool { return distance(axis)%size != 0 }

	layout := graph.Layout{Strides: slices.Clone(old.Strides)}
	span := w.Type.Size()
	for len(axes) > 0 && (distance(axes[0]) <= span+gapBytes || slices.ContainsFunc(axes, splitsElements)) {
		span += (w.Shape[axes[0]] - 1) * distance(axes[0])
		axes = axes[1:]
	}
	low, _ := old.Extent(w.Shape, w.Type.Size())
	l := Load{Source: s, First: low / size, Length: (low%size + span + size - 1) / size}
	l.joinable = len(axes) == 0 && w.Type.Align() <= s.Type.Align()
	for _, axis := range axes {
		layout.Strides[axis] = l.bytes() * cmp.Compare(old.Strides[axis], 0)
		l.counts, l.steps = append(l.counts, w.Shape[axis]), append(l.steps, distance(axis)/size)
	}
	below, _ := layout.Extent(w.Shape, w.Type.Size())
	layout.Offset = low%size - below
	return l, layout
}

// pack places loads in staging memory, and sets the At of each. It returns the loads that
// must be made, in which those that overlap are one, and their size.
func pack(wanted []Load) (loads []Load, bytes int) {
	order := make([]int, len(wanted))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(wanted[a].First, wanted[b].First) })
	within := make([]int, len(wanted))
	for _, i := range order {
		w := &wanted[i]
		within[i] = slices.IndexFunc(loads, func(l Load) bool {
			return l.Source == w.Source && (l.joinable && w.joinable && w.First <= l.End() ||
				l.First == w.First && l.Length == w.Length && slices.Equal(l.counts, w.counts) && slices.Equal(l.steps, w.steps))
		})
		if within[i] < 0 {
			within[i], loads = len(loads), append(loads, *w)
		}
		l := &loads[within[i]]
		l.Length = max(l.Length, w.First-l.First+w.Length)
	}
	for i := range loads {
		loads[i].At = (bytes + alignment - 1) / alignment * alignment
		bytes = loads[i].At + loads[i].bytes()
	}
	for i := range wanted {
		l := &loads[within[i]]
		wanted[i].At = l.At + (wanted[i].First-l.First)*l.Source.Type.Size()
	}
	return loads, bytes
}
