package capture

import (
	"testing"

	"github.com/clove/clove/internal/testing/cltest"
)

func TestPaddingIsNotCompared(t *testing.T) {
	d := cltest.QuickDevice(t)
	l := &Launch{Kernel: "k", Global: []int{1}, Local: []int{1}, Source: `
typedef float3 point;
typedef struct { int a; long b; } S;
kernel void k(global point *p, global S *s) { p->x = 1; p->y = 2; p->z = 3; s->a = 4; s->b = 5; }`, Args: []Arg{
		{Name: "p", Kind: Buffer, Size: 16, Data: arrayOf[float32](0, 0, 0, 0), Result: arrayOf[float32](1, 2, 3, 99)},
		{Name: "s", Kind: Buffer, Size: 16, Data: arrayOf[int32](0, 0, 0, 0), Result: arrayOf[int32](4, 99, 5, 0)},
	}}
	if run := replayOn(t, d, l, Options{Repeats: 1}); len(run.Findings) > 0 {
		t.Errorf("got %+v", run.Findings)
	}
	l.Args[0].Result, l.Args[1].Result = arrayOf[float32](1, 2, 99, 0), arrayOf[int32](4, 0, 5, 99)
	if run := replayOn(t, d, l, Options{Repeats: 1}); len(run.Findings) != 2 {
		t.Errorf("got %+v, want a difference in each argument", run.Findings)
	}
}
