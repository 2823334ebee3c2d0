package formula_test

import (
	"fmt"
	"testing"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/ndtest"
)

func TestASmallWriteDoesNotCopyTheArray(t *testing.T) {
	n, lines := 1_000_000, 50
	if ndtest.IsSimulator(ndtest.Device(t)) {
		n, lines = 20_000, 5
	}
	triangle := lines * (lines + 1) / 2
	for line, want := range map[string]int{
		"y[%d] = 1":                     lines,
		"y[%d] = y[%[1]d - 1] + 1":      triangle,
		"y[[%d]] = y[[%[1]d - 1]] + 1":  triangle,
		"put(y, [%d], [2])":             2 * lines,
		"s = s + y[0]; y[0] = %d":       triangle,
		"s = s + sum(y); y[%d:][0] = 1": triangle,
	} {
		dev := ndtest.Open(t)
		text := fmt.Sprintf("y = zeros(%d, float32); s = 0\n", n)
		for i := range lines {
			text += fmt.Sprintf(line+"\n", i+1)
		}
		result, err := formula.Eval(t.Context(), dev, text+"s + sum(y)", nil)
		ndtest.Check(t, err)
		if got := ndtest.Scalar[float32](t, dev, result); got != float32(want) {
			t.Errorf("%s: got %v, want %d", line, got, want)
		}
		if all := dev.Stats().Allocated; all > int64(2*4*n) {
			t.Errorf("%s: %d bytes allocated, for an array of %d", line, all, 4*n)
		}
	}
}
