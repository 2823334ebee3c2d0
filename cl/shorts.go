package cl

import (
	"fmt"
	"regexp"
)

// NVIDIA's assembler has two faults with 16-bit integers, in which it also holds 8-bit ones.
// The compiler derives the instructions concerned from many spellings, such as 0 - x and ~x + 1,
// so they are replaced in the PTX and not in the source.

var (
	ptxHeader   = regexp.MustCompile(`\A(?://.*\n|\n)*\.version `)
	ptxNegative = regexp.MustCompile(`\n\tneg\.s16\s+(%\w+), (%\w+);`)
	ptxSubtract = regexp.MustCompile(`\n\tsub\.s16\s+(%\w+), ([-%\w]+), (%\w+);`)
	ptxAbsolute = regexp.MustCompile(`\n\tabs\.s16\s+(%\w+), (%\w+);`)
	ptxExtreme  = regexp.MustCompile(`\n\t(min|max)\.([su]16)\s+(%\w+), ([-%\w]+), ([-%\w]+);`)
	ptxEquality = regexp.MustCompile(`\n\tsetp\.(?:eq|ne)\.[bsu]16\s+%\w+, ([-%\w]+), ([-%\w]+);`)
)

// withoutShortFaults returns PTX that meets neither fault. Any other binary stays as it is.
func withoutShortFaults(binary []byte) []byte {
	if !ptxHeader.Match(binary) {
		return binary
	}
	return withoutComparedExtremes(withoutNegations(binary))
}

// withoutNegations multiplies by -1 instead. The assembler negates in 32 bits and does not wrap
// the result, so the negative and the absolute value of -32768 go on as +32768. It also takes a
// subtraction for a negation where it can prove the first operand zero, which the text does not show.
func withoutNegations(ptx []byte) []byte {
	ptx = ptxNegative.ReplaceAll(ptx, []byte("\n\tmul.lo.s16 $1, $2, -1;"))
	ptx = ptxSubtract.ReplaceAll(ptx, []byte("\n\tmad.lo.s16 $1, $3, -1, $2;"))
	return ptxAbsolute.ReplaceAll(ptx, []byte("\n\t{ .reg .b16 clove_minus; mul.lo.s16 clove_minus, $2, -1; max.s16 $1, $2, clove_minus; }"))
}

// withoutComparedExtremes compares and selects instead of a min or max whose result is tested for
// equality. For Hopper the assembler turns min(x, 3) == 3 into min(x, 3) == x.
func withoutComparedExtremes(ptx []byte) []byte {
	compared := map[string]bool{}
	for _, m := range ptxEquality.FindAllSubmatch(ptx, -1) {
		compared[string(m[1])], compared[string(m[2])] = true, true
	}
	return ptxExtreme.ReplaceAllFunc(ptx, func(line []byte) []byte {
		m := ptxExtreme.FindSubmatch(line)
		wins, kind, result, a, b := "lt", m[2], m[3], m[4], m[5]
		if !compared[string(result)] {
			return line
		}
		if string(m[1]) == "max" {
			wins = "gt"
		}
		return fmt.Appendf(nil, "\n\t{ .reg .pred clove_wins; setp.%s.%s clove_wins, %s, %s; selp.b16 %s, %[3]s, %[4]s, clove_wins; }", wins, kind, a, b, result)
	})
}
