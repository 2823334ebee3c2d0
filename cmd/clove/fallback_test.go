package main

import (
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/testdriver"
)

func TestFallingBackGivesTheAnswerAndOneNote(t *testing.T) {
	for name, c := range map[string]struct {
		proxy               testdriver.Proxy
		formula, want, note string
	}{
		"no float64": {testdriver.Proxy{NoFloat64: true}, "sqrt(6 * sum(1 / arange(1.0, 1e7)**2))", "3.141592558", "the device has no float64"},
		"miscompiled": {
			testdriver.Proxy{Version: "99.0", Replace: "clove_combine(CLOVE_ARGS, a, b)", With: "clove_combine(CLOVE_ARGS, b, b)"},
			"sum(ones(100000, dtype=int32))", "100000", "the driver gets reductions wrong",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if !c.proxy.InChild(t) {
				return
			}
			got := clove("eval", c.formula)
			if got.status != 0 || !strings.HasPrefix(got.stdout, c.want) || strings.Count(got.stderr, "which is slower, since "+c.note) != 1 {
				t.Errorf("got %+v", got)
			}
		})
	}
}
