package kernel

import (
	"slices"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/printer"
)

// workaround replaces built-in functions by the macro CLOVE_MEND_<mend> of workarounds.cl, on the
// drivers that have a fault or belong to some families.
type workaround struct {
	functions, mend string
	fault           cl.Faults
	families        []cl.Family
}

var workaroundTable = []workaround{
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

// workarounds lists the called functions that a driver gets wrong.
func workarounds(traits cl.Traits, called func(function string) bool) (list []printer.SnippetWorkaround) {
	floats := []string{"float"}
	if traits.Float64 {
		floats = append(floats, "double")
	}
	if traits.Float16 {
		floats = append(floats, "half")
	}
	for _, w := range workaroundTable {
		if traits.Faults&w.fault == 0 && !slices.Contains(w.families, traits.Family) {
			continue
		}
		for function := range strings.FieldsSeq(w.functions) {
			scalars := floats
			if function == "mad_sat" {
				scalars = strings.Fields("char uchar short ushort int uint long ulong")
			}
			if called(function) || oneOf(function, "sin", "cos") && called("sincos") {
				list = append(list, printer.SnippetWorkaround{Function: function, Mend: w.mend, Scalars: scalars})
			}
		}
	}
	return list
}
