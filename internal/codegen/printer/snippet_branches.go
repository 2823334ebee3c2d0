package printer

import (
	"fmt"
	"strings"
)

// SnippetDirective is a line for the preprocessor. Branch says that it has a condition.
type SnippetDirective struct {
	Text   string
	Branch bool
}

// SnippetBranches is a kernel whose one parameter is named clove_ and then, for each branch, 1 if the
// compiler takes it and 0 if not. The directives define the macros of the build's options again.
func SnippetBranches(directives []SnippetDirective, optionMacros []string) (source, entry string) {
	var body strings.Builder
	var marks, params []string
	for n, d := range directives {
		body.WriteString(d.Text + "\n")
		if d.Branch {
			marks, params = append(marks, fmt.Sprint("CLOVE_BRANCH", n)), append(params, fmt.Sprint("b", n))
			fmt.Fprintf(&body, "#undef CLOVE_BRANCH%d\n#define CLOVE_BRANCH%[1]d 1\n", n)
		}
	}
	fmt.Fprintf(&body, "#define CLOVE_PASTE(%s) clove_##%s\n#define CLOVE_SPELL(%[1]s) CLOVE_PASTE(%[1]s)\n"+
		"__kernel void clove_branches(int CLOVE_SPELL(%[3]s)) {}\n", strings.Join(params, ", "), strings.Join(params, "##"), strings.Join(marks, ", "))
	return snippetEach(optionMacros, snippetUndefine) + snippetEach(marks, "#define %s 0\n") + body.String(), "clove_branches"
}
