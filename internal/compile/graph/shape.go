package graph

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// MaxRank is the greatest number of dimensions.
const MaxRank = 32

// maxBytes bounds the nominal size of any value, stored or not, so that
// products of lengths and strides never overflow.
const maxBytes = 1 << 60

// Count is the number of elements in a shape.
func Count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// FormatShape writes a shape as in (3, 4).
func FormatShape(shape []int) string {
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// CheckShape refuses a shape that no value of type t can have.
func CheckShape(shape []int, t Type) error {
	if len(shape) > MaxRank {
		return fmt.Errorf("%d dimensions are more than the limit of %d", len(shape), MaxRank)
	}
	size := uint64(t.Size())
	for _, n := range shape {
		if n < 0 {
			return fmt.Errorf("shape %s has a negative length", FormatShape(shape))
		}
		var high uint64
		if high, size = bits.Mul64(size, uint64(max(n, 1))); high != 0 || size > maxBytes {
			return fmt.Errorf("shape %s is too large", FormatShape(shape))
		}
	}
	return nil
}

// Broadcast returns the shape to which a and b both broadcast. It shares one of
// them where it can.
func Broadcast(a, b []int) ([]int, error) {
	switch {
	case BroadcastsTo(b, a):
		return a, nil
	case BroadcastsTo(a, b):
		return b, nil
	}
	long, short := a, b
	if len(long) < len(short) {
		long, short = short, long
	}
	shape := slices.Clone(long)
	tail := shape[len(long)-len(short):]
	for i, n := range short {
		if tail[i] == 1 {
			tail[i] = n
		} else if n != 1 && n != tail[i] {
			return nil, fmt.Errorf("shapes %s and %s do not broadcast", FormatShape(a), FormatShape(b))
		}
	}
	return shape, CheckShape(shape, Bool)
}

// BroadcastsTo reports whether from broadcasts to exactly the shape to.
func BroadcastsTo(from, to []int) bool {
	if len(from) > len(to) {
		return false
	}
	to = to[len(to)-len(from):]
	for i, n := range from {
		if n != 1 && n != to[i] {
			return false
		}
	}
	return true
}

// Axis resolves an axis that may count from the end.
func Axis(axis, rank int) (int, error) {
	if axis < -rank || axis >= rank {
		return 0, fmt.Errorf("axis %d is out of range for %d dimensions", axis, rank)
	}
	return (axis + rank) % rank, nil
}

// Axes is a set of axes, one bit for each.
type Axes uint64

// AllAxes is the set of every axis of a shape with this rank.
func AllAxes(rank int) Axes { return 1<<rank - 1 }

// AxesOf resolves a list of distinct axes.
func AxesOf(list []int, rank int) (Axes, error) {
	var set Axes
	for _, given := range list {
		axis, err := Axis(given, rank)
		if err != nil {
			return 0, err
		}
		if set.Has(axis) {
			return 0, fmt.Errorf("axis %d is repeated", given)
		}
		set |= 1 << axis
	}
	return set, nil
}

// Has reports whether the set holds an axis.
func (s Axes) Has(axis int) bool { return s>>axis&1 != 0 }

// First is the least axis of a set that has one.
func (s Axes) First() int { return bits.TrailingZeros64(uint64(s)) }

// Split divides a shape into the lengths outside the set and those in it.
func (s Axes) Split(shape []int) (outside, inside []int) {
	for axis, n := range shape {
		if s.Has(axis) {
			inside = append(inside, n)
		} else {
			outside = append(outside, n)
		}
	}
	return outside, inside
}
