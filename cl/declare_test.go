package cl_test

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

type (
	shorts struct {
		A [3]int16
		B float64
	}
	phasor struct {
		A float64
		Z complex128
	}
	point struct{ X, Y int8 }
	// In a particle, Go puts the vector where C would not.
	particle struct {
		Alive bool
		Pos   cl.Vec3[float32]
		_     [2]byte
		Path  [2]point
		Mass  float32 `cl:"mass"`
	}
)

func TestDeclaredStructsReadBackEqual(t *testing.T) {
	q := cltest.Queue(t)
	if !q.Device().Traits().Float64 {
		t.Skip("the device has no float64")
	}
	p := build(t, q, `
kernel void move(global shorts *s, shorts a, global phasor *z, phasor b, global particle *p, particle c, global float3 *v, float3 w) {
  for (int i = 0; i < 3; i++) s[1].A[i] = a.A[i];
  s[1].B = a.B;
  z[1].A = b.A;
  z[1].Z = cdouble_new(b.Z.real, b.Z.imag);
  p[1].Alive = c.Alive;
  p[1].Pos = c.Pos;
  p[1].Path[1].Y = c.Path[1].Y;
  p[1].mass = c.mass;
  v[1] = w + (float)sizeof(float3);
}`, cl.Struct[shorts]("shorts"), cl.Struct[phasor]("phasor"), cl.Struct[particle]("particle"), cl.Struct[point]("point"))
	a, b := shorts{[3]int16{1, -2, 3}, 4.5}, phasor{1.5, 2 - 3i}
	c := particle{Alive: true, Pos: cl.Vec3[float32]{1, 2, 3}, Path: [2]point{1: {Y: -7}}, Mass: 9}
	s, z, ps, v := zeros[shorts](t, q, 2), zeros[phasor](t, q, 2), zeros[particle](t, q, 2), zeros[cl.Vec3[float32]](t, q, 2)
	ok(t, kernel(t, p, "move").Launch(q, cl.Global(1), s, a, z, b, ps, c, v, cl.Vec3[float32]{1, 2, 3}))
	equal(t, download(t, q, s), []shorts{{}, a})
	equal(t, download(t, q, z), []phasor{{}, b})
	got := download(t, q, ps)[1]
	if got.Pos[3] = 0; got != c { // the fourth lane is undefined
		t.Errorf("got %+v, want %+v", got, c)
	}
	equal(t, download(t, q, v)[1][:3], []float32{17, 18, 19})
	equal(t, unsafe.Sizeof(cl.Vec3[float32]{}), 16)
	ok(t, cl.VerifyLayout[particle](p, "particle"))
}

func TestDeclareWritesPlainCWhereItCan(t *testing.T) {
	text, err := cl.Declare[shorts]("shorts")
	ok(t, err)
	if want := "typedef struct {\n  short A[3];\n  double B;\n} shorts;"; !strings.Contains(text, want) {
		t.Errorf("got\n%s\nwithout\n%s", text, want)
	}
	refused(t, failure(cl.Declare[struct {
		Local int32 `cl:"local"`
	}]("s")), `"local"`, "tag")
	refused(t, failure(cl.Declare[struct{ Größe int32 }]("s")), "Größe")
	refused(t, failure(cl.Declare[point]("float4")), `"float4"`)
	refused(t, failure(cl.Declare[point]("a; int b")), "cannot be a name")
	refused(t, failure(cl.Declare[int32]("s")), "not a struct")
	refused(t, failure(cl.Declare[struct{ P *int }]("s")), "Go pointer")
}

func TestDeclarationDoesNotBuildWithAnotherLayout(t *testing.T) {
	text, err := cl.Declare[point]("point")
	ok(t, err)
	refused(t, failure(cltest.Queue(t).Context().Build(strings.Replace(text, "char X", "short X", 1))), "point_must_have_the_layout_of_go")
}

func TestVerifyLayoutNamesTheFieldThatDiffers(t *testing.T) {
	q := cltest.Queue(t)
	p := build(t, q, `typedef struct { float mass; float4 pos; } body; kernel void f(global body *b) { b->mass = 1; }`)
	type tight struct {
		Mass float32          `cl:"mass"`
		Pos  cl.Vec4[float32] `cl:"pos"`
	}
	type padded[T any] struct {
		Mass T `cl:"mass"`
		_    [12]byte
		Pos  cl.Vec4[float32] `cl:"pos"`
	}
	ok(t, cl.VerifyLayout[padded[float32]](p, "body"))
	refused(t, cl.VerifyLayout[tight](p, "body"), "body.pos is at byte 16", "at byte 4")
	refused(t, cl.VerifyLayout[padded[int32]](p, "body"), "body.mass", "float", "int32")
	refused(t, cl.VerifyLayout[point](p, "body"), "does not have the fields", "X")
}
