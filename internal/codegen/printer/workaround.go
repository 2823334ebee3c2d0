package printer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
)

// A workaround replaces built-in functions by the macro CLOVE_MEND_<mend> of workarounds.cl, on the
// drivers that have a fault.
type workaround struct {
	functions, mend string
	fault           driver.Faults
}

var workarounds = []workaround{
	{"sin cos tan", "CIRCULAR", driver.VectorMath},
	{"sincos", "SINCOS", driver.VectorMath},
	{"pow powr fmod remainder", "BINARY", driver.VectorMath},
	{"pown rootn", "WITH_INT", driver.VectorMath},
	{"exp", "EXP", driver.EarlyOverflow},
	{"sinh cosh", "HYPERBOLIC", driver.EarlyOverflow},
	{"lgamma", "LGAMMA", driver.EarlyOverflow},
	{"tgamma", "GAMMA", driver.EarlyOverflow},
	{"sinpi", "SINPI", driver.ZeroOfSinPi},
	{"cospi", "COSPI", driver.ZeroOfSinPi},
	{"tanpi", "TANPI", driver.ZeroOfTanPi},
	{"atanpi", "ODD", driver.ZeroOfAtanPi},
	{"mad_sat", "MAD_SAT", driver.MadSat},
	{"nextafter", "NEXTAFTER", driver.NextAfter},
	{"tgamma", "GAMMA_BY_STEPS", driver.Gamma},
	{"exp exp2 erfc lgamma", "SMALL", driver.SmallFloats},
	{"fmod", "SMALL_BINARY", driver.SmallFloats},
	{"ldexp", "SMALL_WITH_INT", driver.SmallFloats},
}

// replacedInHooks are the faults that package clib and translated Go do not avoid by themselves.
const replacedInHooks = cl.Faults(driver.NextAfter | driver.Gamma | driver.SmallFloats)

// WorkAround makes [SnippetKernel.Source] replace the called functions that a driver gets wrong.
func (k *SnippetKernel) WorkAround(traits cl.Traits, called func(function string) bool) {
	k.workarounds = replacements(traits, called)
}

// replacements returns the text that replaces those functions in whatever follows it.
func replacements(traits cl.Traits, called func(function string) bool) string {
	var overloads strings.Builder
	var functions []string
	for _, w := range workarounds {
		if driver.Faults(traits.Faults)&w.fault == 0 {
			continue
		}
		for function := range strings.FieldsSeq(w.functions) {
			if called(function) || (function == "sin" || function == "cos") && called("sincos") {
				overloads.WriteString(w.overloads(function, traits))
				functions = append(functions, function)
			}
		}
	}
	if functions == nil {
		return ""
	}
	macros := snippetFile("workarounds")
	if driver.Faults(traits.Faults)&driver.EarlyOverflow != 0 {
		macros += snippetFile("euler")
	}
	if driver.Faults(traits.Faults)&driver.SmallFloats != 0 {
		macros += snippetFile("small_floats")
	}
	// PoCL renames its functions with macros, which also rename fields and variables. Those must stay.
	return macros + overloads.String() + snippetEach(functions,
		"#ifdef %s\n#define _cl_%[1]s(...) clove_%[1]s(__VA_ARGS__)\n#else\n#define %[1]s(...) clove_%[1]s(__VA_ARGS__)\n#endif\n")
}

// overloads defines the replacement of a function for every type that it takes.
func (w workaround) overloads(function string, traits cl.Traits) string {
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
