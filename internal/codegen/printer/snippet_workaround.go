package printer

import (
	"cmp"
	"fmt"
	"strings"
)

// SnippetWorkaround replaces a built-in function by the macro CLOVE_MEND_<Mend> of workarounds.cl, for
// some scalar types and their vectors.
type SnippetWorkaround struct {
	Function, Mend string
	Scalars        []string
}

func snippetWorkarounds(list []SnippetWorkaround) string {
	if len(list) == 0 {
		return ""
	}
	var text strings.Builder
	var functions []string
	for _, w := range list {
		functions = append(functions, w.Function)
		for _, scalar := range w.Scalars {
			for _, width := range []string{"", "2", "3", "4", "8", "16"} {
				partner := "int" + width
				if w.Mend == "MAD_SAT" {
					partner = "u" + strings.TrimPrefix(scalar, "u")
				}
				fmt.Fprintf(&text, "CLOVE_MEND_%s(clove_%s, %[2]s, %s%s, %[3]s, %[5]s, %s)\n", w.Mend, w.Function, scalar, width, cmp.Or(width, "1"), partner)
			}
		}
	}
	// PoCL renames its functions with macros, which also rename fields and variables. Those must stay.
	return snippetFile("workarounds") + text.String() + snippetEach(functions,
		"#ifdef %s\n#define _cl_%[1]s(...) clove_%[1]s(__VA_ARGS__)\n#else\n#define %[1]s(...) clove_%[1]s(__VA_ARGS__)\n#endif\n")
}
