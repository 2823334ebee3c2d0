package clib

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/clove/clove/internal/compile/graph"
)

//go:embed *.cl
var files embed.FS

// definition is one entry of a .cl file.
type definition struct {
	words []string // the types and the condition
	body  string
}

var definitions = sync.OnceValue(func() map[string][]definition {
	byName := map[string][]definition{}
	paths, _ := fs.Glob(files, "*.cl") // embedded files cannot fail to be read
	for _, path := range paths {
		text, _ := files.ReadFile(path)
		for _, entry := range strings.Split(string(text), "//@ ")[1:] {
			header, rest, _ := strings.Cut(entry, "\n")
			body, _, _ := strings.Cut(rest, "\n\n")
			words := strings.Fields(header)
			byName[words[0]] = append(byName[words[0]], definition{words[1:], strings.TrimSpace(body)})
		}
	}
	return byName
})

var families = map[string]graph.TypeSet{
	"bool": graph.Bools, "signed": graph.Signed, "unsigned": graph.Unsigned, "integer": graph.Integers,
	"float": graph.Floats, "complex": graph.Complexes,
}

func (d definition) has(word string) bool { return slices.Contains(d.words, word) }

func (d definition) serves(t graph.Type) bool {
	return slices.ContainsFunc(d.words, func(word string) bool { return word == t.String() || families[word].Has(t) })
}

func (d definition) isFunction() bool { return strings.HasPrefix(d.body, "{") }

// find returns the first definition that fits. A test sees that there always is one.
func (l *Library) find(inst instance) definition {
	candidates := definitions()[inst.name]
	return candidates[slices.IndexFunc(candidates, func(d definition) bool {
		switch {
		case d.has("vector") && inst.width == 1, d.has("faulty") && (inst.width == 1 || !l.VectorMathFault),
			d.has("overflowing") && !l.EarlyOverflowFault:
			return false
		}
		return d.serves(inst.t)
	})]
}
