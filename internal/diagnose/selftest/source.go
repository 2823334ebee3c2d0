package selftest

import (
	"embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed kernels
var kernels embed.FS

// kernelText returns a file of the folder kernels, with pairs of old and new text replaced.
func kernelText(name string, replacements ...string) string {
	text, _ := kernels.ReadFile("kernels/" + name + ".cl") // a wrong name fails its build
	return strings.NewReplacer(replacements...).Replace(string(text))
}

func (op *operation) types() []*scalar { return append(slices.Clone(op.operands), op.result) }

// extensions returns the pragmas that the types need.
func extensions(types []*scalar) (text string) {
	if slices.Contains(types, doubleType) {
		text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
	}
	if slices.Contains(types, halfType) {
		text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
	}
	return text
}

// statements loads vector i of the arrays as, bs and cs, and stores the result in out. The
// function pointer writes an array's name as a pointer to its type.
func (op *operation) statements(width int, pointer func(t *scalar, array string) string) string {
	n := suffix(width)
	var lines []string
	for i, t := range op.operands {
		name := "abc"[i : i+1]
		switch p := pointer(t, name+"s"); {
		case t == storedHalf:
			lines = append(lines, fmt.Sprintf("float%s %s = vload_half%s(i, %s);", n, name, n, p))
		case width == 1:
			lines = append(lines, fmt.Sprintf("%s %s = %s[i];", t.name, name, p))
		default:
			lines = append(lines, fmt.Sprintf("%s%s %s = vload%s(i, %s);", t.name, n, name, n, p))
		}
	}
	if op.declaration != "" {
		lines = append(lines, op.declaration)
	}
	switch p := pointer(op.result, "out"); {
	case op.result == storedHalf:
		lines = append(lines, fmt.Sprintf("vstore_half%s%s(%s, i, %s);", n, op.rounding, op.expression, p))
	case width == 1:
		lines = append(lines, fmt.Sprintf("%s[i] = %s;", p, op.expression))
	default:
		lines = append(lines, fmt.Sprintf("vstore%s(%s, i, %s);", n, op.expression, p))
	}
	return strings.ReplaceAll("    "+strings.Join(lines, "\n    ")+"\n", "$N", n)
}

// batchSource returns the kernel that has a case for each width of each operation, in order.
func batchSource(ops []*operation) string {
	var cases strings.Builder
	var types []*scalar
	number := 0
	for _, op := range ops {
		types = append(types, op.types()...)
		for _, width := range op.widths {
			body := op.statements(width, func(t *scalar, array string) string { return fmt.Sprintf("((global %s *)%s)", t.name, array) })
			fmt.Fprintf(&cases, "    case %d: {\n%s    break; }\n", number, body)
			number++
		}
	}
	return extensions(types) + kernelText("batch", "$CASES", cases.String())
}

// reproducer returns a kernel that has the lanes built in, and takes only its output.
func (op *operation) reproducer(width int, lanes []lane) string {
	items := len(lanes) / width
	text := comment(fmt.Sprintf("clove run FILE --global %d --local %d 'out=zeros(%d, %v)'",
		items, min(items, groupSize), len(lanes), op.result.memory().dtype)) + extensions(op.types())
	for i, t := range op.operands {
		values := tabulate(len(lanes), func(j int) string { return t.literal(lanes[j].x[i]) })
		text += fmt.Sprintf("constant %s %cs[] = {%s};\n", t.memory().name, 'a'+i, strings.Join(values, ", "))
	}
	body := op.statements(width, func(t *scalar, array string) string {
		switch {
		case t != storedHalf:
			return array
		case array == "out":
			return "(global half *)out"
		}
		return "(constant half *)" + array
	})
	return text + "\n" + kernelText("reproduce", "$RESULT", op.result.memory().name, "$BODY", body)
}
