package kernel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
)

// study takes the hooks' code, and finds out what it does with the arrays once all macros are replaced.
// A failure is kept for [newVariants], since the compiler explains bad code better.
func (p *program) study(hooks string) {
	p.code, p.usage = hooks, &usage{}
	p.unreadable = p.read()
}

func (p *program) read() error {
	const start = "clove_start_of_hooks" // what comes before it is from the options
	source, err := cl.Expand(start+";\n"+p.head()+p.argumentMacros(false)+p.code, p.options...)
	if err != nil {
		return err
	}
	options, _, _ := strings.Cut(source, start)
	for _, match := range macroName.FindAllStringSubmatch(options, -1) {
		p.optionMacros = append(p.optionMacros, match[1])
	}
	// These two differ between variants, so the compiler replaces them.
	source = strings.NewReplacer("#define CLOVE_PARAMS ", "//", "#define CLOVE_ARGS ", "//").Replace(source)
	reader := preprocessor{ask: p.askBranches, isSnippet: func(file string) bool {
		_, known := p.snippets[file]
		return known && file != p.file("preamble")
	}}
	tokens, err := reader.run(source)
	if err != nil {
		return err
	}
	c, paired := pairBrackets(tokens)
	if !paired {
		return errors.New("a bracket has no partner")
	}
	p.usage = analyze(c, p.params)
	p.usage.start = 2 + slices.IndexFunc(tokens, func(t token) bool { return t.text == start })
	p.workarounds = workarounds(p.queue.Device().Traits(), func(name string) bool {
		return p.usage.called[name] && !slices.Contains(p.optionMacros, name)
	})
	for _, a := range p.usage.accesses {
		for _, n := range a.arrays {
			p.accessesOf[n], p.written[n] = append(p.accessesOf[n], a), p.written[n] || a.write
			p.covering[n] = p.covering[n] || a.covering
		}
	}
	for _, n := range p.usage.escaped {
		p.written[n] = p.written[n] || !p.params[n].fixed
	}
	return errors.Join(p.findNeighbours(), p.findSharedUpdates())
}

// askBranches has the compiler preprocess the directives of a source. It spells the branches that it
// takes, as ones and zeros, in the name of a kernel's parameter.
func (p *program) askBranches(lines [][]token) ([]bool, error) {
	var head, body strings.Builder
	for _, name := range p.optionMacros { // the lines define them again
		fmt.Fprintf(&head, "#undef %s\n", name)
	}
	var starts []int
	var marks, params []string
	for n, line := range lines {
		switch word, _ := directiveOf(line); word {
		case "define", "undef", "else", "endif", "pragma":
			if word != "pragma" || len(line) > 2 && strings.HasSuffix(line[2].text, "_macro") {
				body.WriteString(spellTokens(line) + "\n")
			}
		case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef":
			mark := fmt.Sprint("CLOVE_BRANCH", n)
			fmt.Fprintf(&head, "#define %s 0\n", mark)
			fmt.Fprintf(&body, "%s\n#undef %s\n#define %[2]s 1\n", spellTokens(line), mark)
			starts, marks, params = append(starts, n), append(marks, mark), append(params, fmt.Sprint("b", n))
		}
	}
	list := strings.Join(params, ", ")
	fmt.Fprintf(&body, "#define CLOVE_PASTE(%s) clove_##%s\n#define CLOVE_SPELL(%[1]s) CLOVE_PASTE(%[1]s)\n"+
		"__kernel void clove_branches(int CLOVE_SPELL(%[3]s)) {}\n", list, strings.Join(params, "##"), strings.Join(marks, ", "))
	kernels, err := p.compiler.Compile(head.String()+body.String(), "clove_branches")
	if err != nil {
		return nil, err
	}
	answer := kernels[0].(skeleton.DriverKernel).Params()
	if len(answer) != 1 || len(answer[0].Name) != len("clove_")+len(starts) {
		return nil, errors.New("the driver does not tell which branches of #if it takes, so the subscripts cannot be checked")
	}
	taken := make([]bool, len(lines))
	for i, n := range starts {
		taken[n] = answer[0].Name[len("clove_")+i] == '1'
	}
	return taken, nil
}
