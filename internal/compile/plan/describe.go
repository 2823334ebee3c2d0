package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
)

// Title says in one line what a step does, as in "reduce add over 4 × 1000".
func (s *Step) Title() string {
	title := "map"
	if s.Algorithm != nil {
		title = s.Algorithm.String()
	}
	if s.Body != nil {
		title += fmt.Sprintf(" over %d × %d", s.Body.Rows(), s.Body.Columns())
	}
	return title
}

// Describe lists what one step reads, computes and writes.
func (p *Plan) Describe(step int) string {
	s := &p.Steps[step]
	var text strings.Builder
	fmt.Fprintf(&text, "step %d of %d: %s\n", step+1, len(p.Steps), s.Title())
	for _, operand := range s.Operands {
		fmt.Fprintf(&text, "  on %s as %v %s\n", p.name(operand.Buffer), operand.Type, graph.FormatShape(operand.Shape))
	}
	if b := s.Body; b != nil {
		for v, instr := range b.Code {
			fmt.Fprintf(&text, "  v%d = %s\n", v, p.describe(b, instr))
		}
		fmt.Fprintf(&text, "  take %s\n", names(b.Values))
	}
	written := s.Writes()
	slices.Sort(written)
	for _, buffer := range slices.Compact(written) {
		fmt.Fprintf(&text, "  write %s (%d bytes)\n", p.name(buffer), p.Bytes[buffer])
	}
	return text.String()
}

func (p *Plan) name(buffer int) string {
	if buffer < p.Arrays {
		return fmt.Sprintf("array %d", buffer)
	}
	if i := slices.Index(p.Results, buffer); i >= 0 {
		return fmt.Sprintf("result %d", i)
	}
	return fmt.Sprintf("temporary %d", buffer)
}

func (p *Plan) describe(b *Body, instr Instr) string {
	var what string
	switch instr.Code {
	case Load, Gather:
		what = "load " + p.name(b.Accesses[instr.Ref].Buffer)
	case Index:
		what = "index"
	case Scalar:
		what = fmt.Sprintf("scalar %d", instr.Ref)
	case Size:
		what = fmt.Sprint(b.Sizes[instr.Ref])
	case Apply:
		what = instr.Op.String()
	case Cast:
		what = "cast"
	case Bitcast:
		what = "reinterpret"
	case Field:
		what = "field " + b.Code[instr.Args[0]].Type.Fields()[instr.Ref].Name
	case Call:
		return fmt.Sprintf("%s(%s)", instr.Func.Name, names(instr.Args))
	case Result:
		what = fmt.Sprintf("result %d", instr.Ref)
	case Block:
		what = instr.Func.Name
	case Check:
		what = "check"
	}
	if len(instr.Args) > 0 {
		what += "(" + names(instr.Args) + ")"
	}
	return fmt.Sprintf("%s as %v", what, instr.Type)
}

func names(values []int) string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = fmt.Sprintf("v%d", v)
	}
	return strings.Join(list, ", ")
}
