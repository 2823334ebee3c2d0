package kernel

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/cl"
)

//go:embed kernels/workarounds.cl
var workaroundsSource string

// workaround replaces a built-in function by the macro CLOVE_MEND_<mend> of workarounds.cl.
type workaround struct {
	function, mend string
	// neededBy is another function whose replacement calls this one's.
	neededBy string
	families []cl.Family
}

var (
	onPoCL = []cl.Family{cl.PoCL}

	workaroundTable = []workaround{
		{"sin", "CIRCULAR", "sincos", onPoCL}, {"cos", "CIRCULAR", "sincos", onPoCL}, {"tan", "CIRCULAR", "", onPoCL}, {"sincos", "SINCOS", "", onPoCL},
		{"pow", "BINARY", "", onPoCL}, {"powr", "BINARY", "", onPoCL}, {"pown", "WITH_INT", "", onPoCL}, {"rootn", "WITH_INT", "", onPoCL},
		{"fmod", "BINARY", "", onPoCL}, {"remainder", "BINARY", "", onPoCL},
		{"sinpi", "SINPI", "", []cl.Family{cl.PoCL, cl.Oclgrind}}, {"cospi", "COSPI", "", []cl.Family{cl.PoCL, cl.Oclgrind}},
		{"atanpi", "ODD", "", onPoCL},
		{"tanpi", "TANPI", "", []cl.Family{cl.PoCL, cl.NVIDIA, cl.Oclgrind}},
		{"exp", "EXP", "", onPoCL}, {"tgamma", "GAMMA", "", onPoCL},
		{"mad_sat", "MAD_SAT", "", []cl.Family{cl.Intel, cl.NVIDIA, cl.Oclgrind}},
	}
)

// workarounds returns the code that replaces the called functions that a driver gets wrong.
func workarounds(traits cl.Traits, called func(function string) bool) string {
	var functions, renames strings.Builder
	for _, w := range workaroundTable {
		if !slices.Contains(w.families, traits.Family) || !called(w.function) && !called(w.neededBy) {
			continue
		}
		scalars := []string{"float"}
		if traits.Float64 {
			scalars = append(scalars, "double")
		}
		if traits.Float16 {
			scalars = append(scalars, "half")
		}
		if w.function == "mad_sat" {
			scalars = strings.Fields("char uchar short ushort int uint long ulong")
		}
		for _, scalar := range scalars {
			for _, lanes := range []int{1, 2, 3, 4, 8, 16} {
				width := ""
				if lanes > 1 {
					width = strconv.Itoa(lanes)
				}
				partner := "int" + width
				if w.function == "mad_sat" {
					partner = "u" + strings.TrimPrefix(scalar, "u")
				}
				fmt.Fprintf(&functions, "CLOVE_MEND_%s(clove_%s, %[2]s, %s%s, %[3]s, %[5]d, %s)\n", w.mend, w.function, scalar, width, lanes, partner)
			}
		}
		// PoCL renames its functions with macros, which also rename fields and variables. Those must stay.
		fmt.Fprintf(&renames, "#ifdef %s\n#define _cl_%[1]s(...) clove_%[1]s(__VA_ARGS__)\n#else\n#define %[1]s(...) clove_%[1]s(__VA_ARGS__)\n#endif\n", w.function)
	}
	if functions.Len() == 0 {
		return ""
	}
	return workaroundsSource + functions.String() + renames.String()
}
