package skeleton

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/compile/graph"
)

func TestPTXIsRetargetedOnlyIfItIsAsExpected(t *testing.T) {
	const body = " texmode_independent\n\t//sm_90a wgmma.fence.sync.aligned;\n\t// other\n"
	got, err := forHopper([]byte(".version 9.0\n.target sm_90," + body))
	if want := ".version 9.0\n.target sm_90a, texmode_independent\n\twgmma.fence.sync.aligned;\n\t// other\n"; string(got) != want {
		t.Errorf("got %q (error %v), want %q", got, err, want)
	}
	for _, ptx := range []string{"\n.target sm_90a," + body, "\n.target sm_100," + body, "\n.target sm_90, texmode_independent\n"} {
		if _, err := forHopper([]byte(ptx)); err == nil {
			t.Errorf("%q was accepted", ptx)
		}
	}
}

// pickyCompiler builds nothing, and lists the kernels that it is asked for.
type pickyCompiler struct {
	refuseHopper bool
	asked        []string
}

func (*pickyCompiler) Target() Target {
	return Target{Tier: NVIDIA, Name: "NVIDIA H100", Units: 132, GroupSize: 1024, LocalBytes: 47 << 10, Hopper: true}
}

func (*pickyCompiler) GroupLimit() int { return 1024 }

func (c *pickyCompiler) Compile(_ string, names ...string) ([]Kernel, error) {
	if c.asked = append(c.asked, names[0]); c.refuseHopper && strings.HasSuffix(names[0], hopperKernel) {
		return nil, errors.New("refused")
	}
	return []Kernel{c, c}, nil
}

func TestFloat16ProductsDoWithoutHoppersKernelIfItDoesNotBuild(t *testing.T) {
	const side = 1024
	spec := MatMulSpec{
		Type: graph.Float16, Batches: 1, Rows: side, Columns: side, Depth: side,
		Left: Factor{LineStep: 2 * side, DepthStep: 2, Aligned: true}, Right: Factor{LineStep: 2, DepthStep: 2 * side, Aligned: true},
	}
	for refuse, want := range map[bool][]string{false: {"clove_matmul_hopper"}, true: {"clove_matmul_hopper", "clove_matmul"}} {
		c := &pickyCompiler{refuseHopper: refuse}
		if _, err := NewMatMul(c, spec); err != nil || !slices.Equal(c.asked, want) {
			t.Errorf("built %v (error %v), want %v", c.asked, err, want)
		}
	}
}
