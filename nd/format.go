package nd

import (
	"context"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine"
)

// NumPy's default print options.
const (
	printThreshold = 1000 // a value with more elements is summarised
	printEdge      = 3    // elements at each end of a summarised axis
	printWidth     = 75
	printPrecision = 8
)

// Format computes a value and returns the text that NumPy's str gives for it. Of more
// than 1,000 elements it shows three at each end of each axis, and downloads only those.
func Format(ctx context.Context, dev *Device, v Value) (string, error) {
	e := exprOf(v)
	if err := e.Err(); err != nil {
		return "", err
	}
	shown := e
	for axis, n := range e.node().Shape {
		if e.Size() > printThreshold && n > 2*printEdge {
			i := positions(2 * printEdge)
			shown = gather(shown, axis, Where(Less(i, printEdge), i, Add(i, n-2*printEdge)))
		}
	}
	t := e.node().Type
	var data []byte
	err := dev.download(ctx, shown, func() (_ []byte, err error) {
		data, err = engine.MakeSlice[byte](shown.Size() * t.Size())
		return data, err
	})
	switch {
	case err != nil:
		return "", err
	case len(data) == 0:
		return "[]", nil
	case len(e.node().Shape) == 0 && !t.IsStruct():
		return spellScalar(t, data), nil
	}
	words := spellAll(t, slices.Collect(slices.Chunk(data, t.Size())), style{single: len(e.node().Shape) == 0})
	var page strings.Builder
	layOut(&page, words, shown.node().Shape, e.node().Shape, 0)
	return page.String(), nil
}

// String is [Format] of the array. If the array cannot be read, it gives the reason.
func (a *Array) String() string {
	text, err := Format(context.Background(), a.Device(), a)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// layOut writes words in nested brackets. Dots mark each axis on which the shape that is
// shown is shorter than the whole.
func layOut(page *strings.Builder, words []string, shown, whole []int, depth int) {
	if len(shown) == 0 {
		page.WriteString(words[0])
		return
	}
	indent := strings.Repeat(" ", depth+1)
	page.WriteByte('[')
	if len(shown) == 1 {
		if shown[0] < whole[0] {
			words = slices.Insert(slices.Clone(words), printEdge, "...")
		}
		page.WriteString(wrapped(words, indent))
	} else {
		gap, each := strings.Repeat("\n", len(shown)-1)+indent, graph.Count(shown[1:])
		for i := range shown[0] {
			if i > 0 {
				page.WriteString(gap)
			}
			if i == printEdge && shown[0] < whole[0] {
				page.WriteString("..." + gap)
			}
			layOut(page, words[i*each:][:each], shown[1:], whole[1:], depth+1)
		}
	}
	page.WriteByte(']')
}

// wrapped joins words into lines that leave room for as many brackets as they are indented.
func wrapped(words []string, indent string) string {
	var lines []string
	line := words[0]
	for _, word := range words[1:] {
		if len(line)+1+len(word) > printWidth-2*len(indent) {
			lines, line = append(lines, strings.TrimRight(line, " ")), word
		} else {
			line += " " + word
		}
	}
	return strings.Join(append(lines, line), "\n"+indent)
}
