package nd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
)

// Slice returns the view that NumPy's basic indexing gives. The index is what would
// stand between the brackets: integers, ranges such as 1:-1 or ::-2, None for a new
// axis, and at most one "...". Each ? takes the next of the values.
//
//	u.Slice("1:-1, :-2")
//	p.Slice("?:?, None", i, i+n)
func (e Expr) Slice(index string, values ...int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	items, err := parseIndex(index, values)
	if err != nil {
		return failf("index %.80q: %w", index, err)
	}
	return built(sliced(e.node(), items))
}

type itemKind uint8

const (
	pickItem itemKind = iota
	rangeItem
	newAxisItem
	ellipsisItem
)

// indexItem is what stands between two commas of an index.
type indexItem struct {
	kind itemKind
	// parts are the start, stop and step of a range, or the one integer of a pick.
	parts [3]int
	given [3]bool
}

// maxIndexItems allows every axis to be picked and as many new ones to be made.
const maxIndexItems = 2*graph.MaxRank + 1

func parseIndex(index string, values []int) ([]indexItem, error) {
	if n := strings.Count(index, "?"); n != len(values) {
		return nil, fmt.Errorf("it has %d ? for %d values", n, len(values))
	}
	if index = strings.TrimSpace(index); index == "" {
		return nil, nil
	}
	var items []indexItem
	for text := range strings.SplitSeq(strings.TrimSuffix(index, ","), ",") {
		if len(items) == maxIndexItems {
			return nil, fmt.Errorf("it has more than %d items", maxIndexItems)
		}
		var item indexItem
		switch text = strings.TrimSpace(text); text {
		case "":
			return nil, errors.New("there is nothing before a comma")
		case "None", "newaxis":
			item.kind = newAxisItem
		case "...":
			item.kind = ellipsisItem
		default:
			var err error
			if item, values, err = parseItem(text, values); err != nil {
				return nil, err
			}
		}
		items = append(items, item)
	}
	return items, nil
}

func parseItem(text string, values []int) (item indexItem, rest []int, err error) {
	if colons := strings.Count(text, ":"); colons > 2 {
		return item, nil, fmt.Errorf("%q has more than start:stop:step", text)
	} else if colons > 0 {
		item.kind = rangeItem
	}
	for i, part := range strings.Split(text, ":") {
		switch part = strings.TrimSpace(part); part {
		case "", "None":
			continue
		case "?":
			item.parts[i], values = values[0], values[1:]
		case "-?":
			item.parts[i], values = -values[0], values[1:]
		default:
			// Python cuts a huge bound of a range down to size, and so does Atoi.
			if item.parts[i], err = strconv.Atoi(part); err != nil && !errors.Is(err, strconv.ErrRange) {
				return item, nil, fmt.Errorf("%q is not an integer, ?, None or ...", part) //nolint:staticcheck // the dots are an index
			}
		}
		item.given[i] = true
	}
	if item.given[2] && item.parts[2] == 0 {
		return item, nil, errors.New("a step cannot be 0")
	}
	return item, values, nil
}

// span is Python's slice.indices for an axis of length n.
func (item indexItem) span(n int) (start, step, count int) {
	step = 1
	if item.given[2] {
		step = min(max(item.parts[2], -max(n, 1)), max(n, 1))
	}
	low, high := 0, n
	if step < 0 {
		low, high = -1, n-1
	}
	bound := func(i, missing int) int {
		switch at := item.parts[i]; {
		case !item.given[i]:
			return missing
		case at < 0:
			return max(at+n, low)
		default:
			return min(at, high)
		}
	}
	if step > 0 {
		start = bound(0, low)
		count = (bound(1, high) - start + step - 1) / step
	} else {
		start = bound(0, high)
		count = (start - bound(1, low) - step - 1) / -step
	}
	if count <= 0 {
		return 0, 1, 0
	}
	return start, step, count
}

func sliced(x *graph.Node, items []indexItem) (*graph.Node, error) {
	var counts [4]int
	for _, item := range items {
		counts[item.kind]++
	}
	spare := len(x.Shape) - counts[pickItem] - counts[rangeItem]
	switch {
	case counts[ellipsisItem] > 1:
		return nil, errors.New("an index can have only one ellipsis")
	case spare < 0:
		return nil, fmt.Errorf("%d indices are too many for shape %s", len(x.Shape)-spare, graph.FormatShape(x.Shape))
	case counts[ellipsisItem] == 0:
		items = append(items, indexItem{kind: ellipsisItem})
	}
	var shape []int
	var coordinates []graph.Coordinate
	keep := func(item indexItem) {
		start, step, count := item.span(x.Shape[len(coordinates)])
		coordinates = append(coordinates, graph.Coordinate{Start: start, Step: step, Axis: len(shape)})
		shape = append(shape, count)
	}
	for _, item := range items {
		switch item.kind {
		case newAxisItem:
			shape = append(shape, 1)
		case ellipsisItem:
			for range spare {
				keep(indexItem{})
			}
		case rangeItem:
			keep(item)
		case pickItem:
			at, n := item.parts[0], x.Shape[len(coordinates)]
			if at < -n || at >= n {
				return nil, fmt.Errorf("index %d is out of range for axis %d of length %d", at, len(coordinates), n)
			}
			coordinates = append(coordinates, graph.Coordinate{Start: (at + n) % n})
		}
	}
	if err := graph.CheckShape(shape, x.Type); err != nil {
		return nil, err
	}
	return graph.View(x, shape, coordinates), nil
}
