package graph

import (
	"cmp"
	"slices"
)

// Region is the elements of a shape in some memory.
type Region struct {
	// Memory tells memories apart, which share no byte.
	Memory int
	// Size is that of an element.
	Size  int
	Shape []int
	Layout
	// ID is the caller's. [GroupOverlapping] sets Group to the least ID in the region's group.
	ID, Group int

	start, end int
}

// Overlaps is false only if two regions certainly share no byte.
func (r Region) Overlaps(other Region) bool {
	r.ID, other.ID = 0, 1
	pair := [...]Region{r, other}
	GroupOverlapping(pair[:])
	return pair[0].Group == pair[1].Group
}

// Coincides reports whether two regions of one shape have the same bytes at every point.
func (r Region) Coincides(other Region) bool {
	for i, n := range r.Shape {
		if n != 1 && r.Strides[i] != other.Strides[i] {
			return false
		}
	}
	return r.Memory == other.Memory && r.Offset == other.Offset && r.Size == other.Size
}

// GroupOverlapping sorts regions into consecutive groups, such that no two groups share a byte.
// It takes O(n log n) time and allocates nothing.
func GroupOverlapping(regions []Region) {
	for i := range regions {
		r := &regions[i]
		r.start, r.end = r.Extent(r.Shape, r.Size)
	}
	sweep(regions, 0)
}

// sweep groups regions by their ranges, which are taken modulo a period unless that is 0.
func sweep(regions []Region, period int) {
	slices.SortFunc(regions, func(a, b Region) int { return cmp.Or(a.Memory-b.Memory, cmp.Compare(a.start, b.start)) })
	for len(regions) > 0 {
		n, end := 1, regions[0].end
		for ; n < len(regions) && regions[n].Memory == regions[0].Memory && regions[n].start < end; n++ {
			end = max(end, regions[n].end)
		}
		separate(regions[:n], period)
		regions = regions[n:]
	}
}

// separate looks for regions that interleave, as the fields of a struct and the columns of a
// matrix do: each keeps to its own part of a shorter period, which divides their outer strides.
func separate(group []Region, outer int) {
	period, least := 0, group[0].ID
	for i := range group {
		least = min(least, group[i].ID)
		for stride := group[i].outerStride(outer); stride != 0; {
			period, stride = stride, period%stride
		}
	}
	interleaves := len(group) > 1 && period > 0 && (outer == 0 || period < outer)
	for i, origin := 0, group[0].start; interleaves && i < len(group); i++ {
		r := &group[i]
		start, length := r.Offset-origin, r.Size
		for axis, n := range r.Shape {
			if reach := (n - 1) * r.Strides[axis]; r.Strides[axis]%period != 0 {
				start, length = start+min(reach, 0), length+max(reach, -reach)
			}
		}
		r.start = (start%period + period) % period
		r.end = r.start + length
		interleaves = r.end <= period
	}
	if interleaves {
		sweep(group, period)
		return
	}
	for i := range group {
		group[i].Group = least
	}
}

// outerStride is the longest stride that is no multiple of a period, or 0.
func (r *Region) outerStride(period int) (longest int) {
	for axis, n := range r.Shape {
		if stride := r.Strides[axis]; n > 1 && (period == 0 || stride%period != 0) {
			longest = max(longest, stride, -stride)
		}
	}
	return longest
}
