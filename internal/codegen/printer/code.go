package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// code prints the statements of a hook for one element.
type code struct {
	*function
	done []bool
	// bundles has the loads that are members of one, and wanted when a load's value is used, if not always.
	bundles map[int][]int
	wanted  map[int][]arm
}

// arm is one side of a Where.
type arm struct {
	condition int
	taken     bool
}

// printCode reports failures last, since a branch would keep the loads after it from starting.
func (f *function) printCode() {
	c := code{f, make([]bool, len(f.Code)), f.loadBundles(), f.armsOfLoads()}
	var oks, reports []string
	for v, instr := range f.Code {
		if c.print(v); instr.Code == ir.Check {
			oks, reports = append(oks, variable(instr.Args[1])), append(reports, f.report(instr))
		}
	}
	if len(reports) > 0 {
		f.printf("    if (!(%s)) {\n    %s    }\n", strings.Join(oks, " & "), strings.Join(reports, "    "))
	}
}

func (c code) print(v int) {
	if c.done[v] {
		return
	}
	instr := c.Code[v]
	for _, arg := range instr.Args {
		c.print(arg)
	}
	switch members := c.bundles[v]; {
	case instr.Code == ir.Check:
		c.printed.WriteString(c.declare(instr.Type, variable(v), variable(instr.Args[0])))
	case members != nil:
		first := c.Code[members[0]].Ref
		whole, declaration := c.bundle(member{first: first, length: len(members)})
		load := c.guarded(fmt.Sprintf("*(global const %s*)%s", whole, c.address(first, "")), whole, members...)
		c.printf("%s    bundle%d.whole = %s;\n", declaration, first, load)
		for lane, m := range members {
			c.done[m] = true
			c.printed.WriteString(c.declare(instr.Type, variable(m), fmt.Sprintf("bundle%d.lane[%d]", first, lane)))
		}
	case c.wanted[v] != nil:
		c.printed.WriteString(c.declare(instr.Type, variable(v), c.guarded("*"+c.address(instr.Ref, ""), c.typeName(instr.Type), v)))
	default:
		c.printed.WriteString(c.statement(v, ""))
	}
	c.done[v] = true
}

// guarded returns a load of some values that is made only where one is wanted.
func (c code) guarded(load, typeName string, values ...int) string {
	var conditions []string
	for _, v := range values {
		for _, a := range c.wanted[v] {
			c.print(a.condition)
			conditions = append(conditions, "!"[:graph.Bit(!a.taken)]+variable(a.condition))
		}
	}
	if conditions == nil {
		return load
	}
	return fmt.Sprintf("(%s) ? %s : (%s)0", strings.Join(conditions, " | "), load, typeName)
}

// armsOfLoads finds the buffers that show only at some positions, as an array does around an update of its
// interior, so that a GPU need not read the rest.
func (f *function) armsOfLoads() map[int][]arm {
	arms, always := map[int][]arm{}, map[int]bool{}
	positional := make([]bool, len(f.Code))
	use := func(v int) {
		if f.Code[v].Reads() {
			always[f.Body.Accesses[f.Code[v].Ref].Buffer] = true
		}
	}
	for v, instr := range f.Code {
		positional[v] = !instr.Reads() && instr.Code != ir.Input && instr.Code != ir.Scalar &&
			!slices.ContainsFunc(instr.Args, func(arg int) bool { return !positional[arg] })
		for i, arg := range instr.Args {
			if load := f.Code[arg]; instr.Op == graph.OpWhere && i > 0 && positional[instr.Args[0]] && load.Code == ir.Load && !load.Type.IsStruct() && !load.Type.IsComplex() {
				arms[arg] = append(arms[arg], arm{instr.Args[0], i == 1})
			} else {
				use(arg)
			}
		}
	}
	for _, v := range f.Values {
		use(v)
	}
	for v := range arms {
		if f.vectors || always[f.Body.Accesses[f.Code[v].Ref].Buffer] {
			delete(arms, v)
		}
	}
	return arms
}
