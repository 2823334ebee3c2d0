package kernel_test

import (
	"testing"

	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/kernel"
	"github.com/clove/clove/nd"
)

func TestStructsInSnippetsAreCheckedFieldByField(t *testing.T) {
	q := cltest.Queue(t)
	dev := cltest.Keep(nd.OpenQueue(q))(t)
	type right struct {
		N    int32
		X, Y float32
	}
	type otherType struct{ N, X, Y float32 }
	type otherOrder struct {
		N    int32
		Y, X float32
	}
	spec := kernel.Spec{Args: "float *o, const S *s, S by", Preamble: "typedef struct { int n; float x, y; } S;"}
	k := cltest.Keep(kernel.NewElementwise(q, spec, "o[i] = s[i].n * s[i].x + by.y"))(t)
	o, s := upload(t, q, []float32{0}), ndtest.From(t, dev, []right{{2, 1.5, 9}})
	ndtest.Check(t, k.Run(o, s, right{Y: 10}))
	expect[float32](t, q, o, 13)
	ndtest.WantError(t, k.Run(o, s, otherType{}), "int n at byte 0")
	ndtest.WantError(t, k.Run(o, ndtest.From(t, dev, []otherOrder{{}}), right{}), "y at byte 8", "Y at byte 4")

	first := kernel.ReductionSpec{Type: "S", Map: "s[i]", Reduce: "a", Neutral: "by"}
	ndtest.WantError(t, errorOf(kernel.NewReduction[otherType](q, spec, first)), "S does not have the layout")
}
