package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
)

// snippetWorkaround replaces built-in functions by the macro CLOVE_MEND_<mend> of workarounds.cl, on the
// drivers that have a fault or belong to some families.
type snippetWorkaround struct {
	functions, mend string
	fault           cl.Faults
	families        []cl.Family
}

var snippetWorkarounds = []snippetWorkaround{
	{"sin cos tan", "CIRCULAR", cl.FaultVectorMath, nil},
	{"sincos", "SINCOS", cl.FaultVectorMath, nil},
	{"pow powr fmod remainder", "BINARY", cl.FaultVectorMath, nil},
	{"pown rootn", "WITH_INT", cl.FaultVectorMath, nil},
	{"exp", "EXP", cl.FaultEarlyOverflow, nil},
	{"sinh cosh", "HYPERBOLIC", cl.FaultEarlyOverflow, nil},
	{"lgamma", "LGAMMA", cl.FaultEarlyOverflow, nil},
	{"tgamma", "GAMMA", cl.FaultEarlyOverflow, nil},
	{"sinpi", "SINPI", 0, []cl.Family{cl.PoCL, cl.Oclgrind}},
	{"cospi", "COSPI", 0, []cl.Family{cl.PoCL, cl.Oclgrind}},
	{"tanpi", "TANPI", 0, []cl.Family{cl.PoCL, cl.Oclgrind, cl.NVIDIA}},
	{"atanpi", "ODD", 0, []cl.Family{cl.PoCL}},
	{"mad_sat", "MAD_SAT", 0, []cl.Family{cl.Intel, cl.Oclgrind, cl.NVIDIA}},
}

// WorkAround makes [SnippetKernel.Source] replace the called functions that a driver gets wrong.
func (k *SnippetKernel) WorkAround(traits cl.Traits, called func(function string) bool) {
	var overloads strings.Builder
	var functions []string
	for _, w := range snippetWorkarounds {
		if traits.Faults&w.fault == 0 && !slices.Contains(w.families, traits.Family) {
			continue
		}
		for function := range strings.FieldsSeq(w.functions) {
			if called(function) || (function == "sin" || function == "cos") && called("sincos") {
				overloads.WriteString(w.overloads(function, traits))
				functions = append(functions, function)
			}
		}
	}
	if functions != nil {
		// PoCL renames its functions with macros, which also rename fields and variables. Those must stay.
		k.workarounds = snippetFile("workarounds") + overloads.String() + snippetEach(functions,
			"#ifdef %s\n#define _cl_%[1]s(...) clove_%[1]s(__VA_ARGS__)\n#else\n#define %[1]s(...) clove_%[1]s(__VA_ARGS__)\n#endif\n")
	}
}

// overloads defines the replacement of a function for every type that it takes.
func (w snippetWorkaround) overloads(function string, traits cl.Traits) string {
	scalars, integers := []string{"float"}, function == "mad_sat"
	if traits.Float64 {
		scalars = append(scalars, "double")
	}
	if traits.Float16 {
		scalars = append(scalars, "half")
	}
	if integers {
		scalars = strings.Fields("char uchar short ushort int uint long ulong")
	}
	var text strings.Builder
	for _, scalar := range scalars {
		for _, width := range []string{"", "2", "3", "4", "8", "16"} {
			partner := "int" + width
			if integers {
				partner = "u" + strings.TrimPrefix(scalar, "u")
			}
			fmt.Fprintf(&text, "CLOVE_MEND_%s(clove_%s, %[2]s, %s%s, %[3]s, %[5]s, %s)\n", w.mend, function, scalar, width, cmp.Or(width, "1"), partner)
		}
	}
	return text.String()
}
