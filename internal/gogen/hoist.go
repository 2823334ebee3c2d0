package gogen

import (
	"regexp"
	"slices"
	"strings"
)

var (
	cScalarDeclaration = regexp.MustCompile(`^( +)(bool|u?char|u?short|u?int|u?long|float|double) (\w+)( = .*)$`)
	cLoopHead          = regexp.MustCompile(`^ *(for|while) \(`)
	cJump              = regexp.MustCompile(`\b(return|break|continue|goto)\b`)
)

// hoisted declares at the top of a function the scalars whose scope, within a loop, is left by
// a jump. Clang sends such a jump through a block that ends their lifetimes, and NVIDIA's
// optimizer then keeps a flag in every iteration, which slows a Mandelbrot loop by a third.
func hoisted(body []string) []string {
	body, whole := slices.Clone(body), strings.Join(body, "\n")
	var declarations []string
	loopDepth := -1 // of the outermost loop around the line
	for i, line := range body {
		if depthOf(line) <= loopDepth {
			loopDepth = -1
		}
		if loopDepth < 0 && cLoopHead.MatchString(line) {
			loopDepth = depthOf(line)
		}
		parts := cScalarDeclaration.FindStringSubmatch(line)
		if loopDepth < 0 || parts == nil {
			continue
		}
		margin, cType, name, rest := parts[1], parts[2], parts[3], parts[4]
		scope := body[i+1:]
		if end := slices.IndexFunc(scope, func(later string) bool { return depthOf(later) < len(margin) }); end >= 0 {
			scope = scope[:end]
		}
		// Blocks side by side may each have a variable of that name.
		declared := regexp.MustCompile(`[\w*] ` + name + ` = `)
		if slices.ContainsFunc(scope, cJump.MatchString) && len(declared.FindAllString(whole, 2)) == 1 {
			declarations, body[i] = append(declarations, cType+" "+name+";"), margin+name+rest
		}
	}
	return append(declarations, body...)
}

func depthOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
