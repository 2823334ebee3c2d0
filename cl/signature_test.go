package cl_test

import (
	_ "embed"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

type countAndScale struct {
	N int32
	A float32
}

func TestStructsAreCheckedFieldByField(t *testing.T) {
	q := cltest.Queue(t)
	p := build(t, q, `
typedef struct{int n; float a;} S;
kernel void k(S s, global float *o){o[0]=s.n*s.a;}
typedef struct { float x, y; } point;
struct body { uchar tag; uchar4 colour; point path[2]; float4 pos; };
kernel void many(global struct body *b, local S *scratch, global float *o) { o[0] = b[1].colour.x + b[1].path[1].y + b[1].pos.w; }`)
	k, many, o := kernel(t, p, "k"), kernel(t, p, "many"), zeros[float32](t, q, 1)
	one := cl.Global(1).Local(1)
	type swapped struct {
		A float32
		N int32
	}
	for range 2 { // the second verdict is a remembered one
		refused(t, k.Launch(q, one, swapped{1.5, 2}, o), "argument 1 (S s)", "int n at byte 0", "float A at byte 0")
		ok(t, k.Launch(q, one, countAndScale{2, 1.5}, o))
	}
	equal(t, download(t, q, o), []float32{3})
	refused(t, k.Launch(q, one, [2]int32{2, 1}, o), "float a at byte 4")
	refused(t, k.Launch(q, one, struct{ N, A float32 }{}, o), "int n")
	refused(t, k.Launch(q, one, struct{ Both int64 }{}, o), "long Both")

	type xy struct{ X, Y float32 }
	type yx struct{ Y, X float32 }
	type body[P any] struct {
		Tag    bool
		Gap    [3]byte
		Colour [4]uint8
		Path   [2]P
		_      [8]byte
		Pos    cl.Vec4[float32]
	}
	type early struct {
		Tag    uint8
		Colour [4]uint8
		Path   [4]float32
		_      [8]byte
		Pos    [4]float32
	}
	bodies := upload(t, q, []body[xy]{1: {Colour: [4]uint8{10}, Path: [2]xy{1: {Y: 2}}, Pos: cl.Vec4[float32]{3: 0.5}}})
	scratch := cl.Local[countAndScale](1)
	ok(t, many.Launch(q, one, bodies, scratch, o))
	equal(t, download(t, q, o), []float32{12.5})
	ok(t, many.Launch(q, one, zeros[[48]byte](t, q, 2), scratch, o))
	ok(t, many.Launch(q, one, zeros[body[complex64]](t, q, 2), scratch, o))
	refused(t, many.Launch(q, one, zeros[early](t, q, 2), scratch, o), "uchar4 colour at byte 4", "padding")
	refused(t, many.Launch(q, one, zeros[body[yx]](t, q, 2), scratch, o), "path.y at byte 4", "Y at byte 0")
	refused(t, many.Launch(q, one, zeros[body[[2]int32]](t, q, 2), scratch, o), "float path.x")
	refused(t, many.Launch(q, one, bodies, cl.Local[swapped](1), o), "scratch", "int n")
}

func TestStructsFromMacrosAndBranchesAreChecked(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `
#define PAIR(T) typedef struct __attribute__((aligned(8))) { T first; REST } T##_pair;
#if __OPENCL_VERSION__ < 100
#define REST int second;
#else
#define REST float step; /* a built-in function too */
#endif
PAIR(int)
enum mode { OFF, ON };
typedef struct {
  int_pair pair;
#ifdef NEVER
  long absent;
#endif
  enum mode mode;
  union { int whole; float real; };
} S;
struct hidden;
kernel void k(S s,
#ifndef NEVER
  global struct hidden *anything,
#endif
  global float *o) { o[0] = s.pair.first * s.pair.step + s.mode + s.real; }
#define first last
`), "k")
	type s[Step, Either any] struct {
		First int32
		Step  Step
		Mode  int32
		Real  Either
	}
	o, one := zeros[float32](t, q, 1), cl.Global(1).Local(1)
	ok(t, k.Launch(q, one, s[float32, float32]{2, 1.5, 1, 0.25}, o, o))
	equal(t, download(t, q, o), []float32{4.25})
	ok(t, k.Launch(q, one, s[float32, [4]byte]{}, nil, o))
	refused(t, k.Launch(q, one, s[int32, float32]{}, nil, o), "float pair.step at byte 4")
	refused(t, k.Launch(q, one, s[float32, [2]int16]{}, nil, o), "int whole at byte 12")
}

func TestFieldsNamedAsPaddingMayBeLeftOut(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `typedef struct { char tag, _pad[3]; int pad; long n; } S; kernel void k(S s) {}`), "k")
	type s[T any] struct {
		Tag int8
		Pad T
		N   int64
	}
	ok(t, failure(k.CheckArg(q, 0, s[struct{}]{})))
	ok(t, failure(k.CheckArg(q, 0, s[int32]{})))
	refused(t, failure(k.CheckArg(q, 0, s[float32]{})), "int pad at byte 4")
}

func TestPointersToArraysAreChecked(t *testing.T) {
	q := cltest.Queue(t)
	p := build(t, q, `
kernel void k(global const float p[][3], global float *o){int i=get_global_id(0); o[i]=p[i][0]+p[i][2];}
typedef short row[2];
typedef struct{int n; float a;} S;
kernel void more(global row (*r)[2], global S s[][2], local int tile[][4], global float *o) { o[0] = r[0][1][1] * s[0][1].a; }`)
	k, more, o := kernel(t, p, "k"), kernel(t, p, "more"), zeros[float32](t, q, 2)
	two, one := cl.Global(2).Local(1), cl.Global(1).Local(1)
	equal(t, k.Params()[0].String(), "global const float[3]* p")
	ok(t, k.Launch(q, two, upload(t, q, count[float32](6)), o))
	equal(t, download(t, q, o), []float32{2, 8})
	ok(t, k.Launch(q, two, upload(t, q, [][3]float32{{1, 2, 3}, {4, 5, 6}}), o))
	equal(t, download(t, q, o), []float32{4, 10})
	refused(t, k.Launch(q, two, upload(t, q, count[float64](6)), o), "float[3]* p", "Buffer[float64]")
	refused(t, k.Launch(q, two, zeros[[3]int32](t, q, 2), o), "float at byte 0")
	refused(t, k.Launch(q, two, zeros[cl.Vec3[float32]](t, q, 2), o), "16 bytes where the device has 12")

	rows, structs, tile := upload(t, q, count[int16](4)), upload(t, q, []countAndScale{1: {A: 1.5}}), cl.Local[int32](4)
	ok(t, more.Launch(q, one, rows, structs, tile, o))
	equal(t, download(t, q, o)[0], 4.5)
	refused(t, more.Launch(q, one, o, structs, tile, o), "row[2]* r")
	refused(t, more.Launch(q, one, rows, zeros[[2]float32](t, q, 2), tile, o), "int n")
	refused(t, more.Launch(q, one, rows, structs, cl.Local[float32](4), o), "tile")
}

func TestTypedefsOfSamplersAndImagesAreChecked(t *testing.T) {
	q := cltest.Queue(t)
	if !q.Device().Info().ImageSupport {
		t.Skip("the device has no images")
	}
	k := kernel(t, build(t, q, `
typedef sampler_t lens;
typedef read_only image3d_t volume;
kernel void k(lens l, volume v) {}`), "k")
	sampler := cltest.Keep(q.Context().NewSampler(cl.SamplerInfo{}))(t)
	ok(t, failure(k.CheckArg(q, 0, sampler)))
	refused(t, failure(k.CheckArg(q, 0, int64(1))), "lens l")
	image := cltest.Keep(cl.NewImage[int32](q.Context(), rgbaInt, cl.ImageShape{Width: 2, Height: 2}))(t)
	refused(t, failure(k.CheckArg(q, 1, image)), "volume v", "image2d_t")
}

const typedSource = `
typedef %s real;
typedef struct{int n; float a;} S;
kernel void k(real a, global real *o){o[0]=a;}
kernel void product(S s, global float *o){o[0]=s.n*s.a;}`

// checkTyped launches the kernels of typedSource, where real is T.
func checkTyped[T float32 | float64](t *testing.T, q *cl.Queue, p *cl.Program) {
	t.Helper()
	k, o, one := kernel(t, p, "k"), zeros[T](t, q, 1), cl.Global(1).Local(1)
	for want, arg := range []any{2: float32(2), 3: int64(3), 4: 4.0, 5: 5} {
		if arg != nil {
			ok(t, k.Launch(q, one, arg, o))
			equal(t, download(t, q, o), []T{T(want)})
		}
	}
	refused(t, k.Launch(q, one, 2, zeros[int64](t, q, 1)), "real* o")
	product, out := kernel(t, p, "product"), zeros[float32](t, q, 1)
	ok(t, product.Launch(q, one, countAndScale{2, 1.5}, out))
	equal(t, download(t, q, out), []float32{3})
	refused(t, product.Launch(q, one, [2]float32{}, out), "int n")
}

func TestBinariesKeepTheirKernelsDeclarations(t *testing.T) {
	q := cltest.Queue(t)
	if !q.Device().Traits().Float64 {
		t.Skip("the device has no float64")
	}
	p := build(t, q, fmt.Sprintf(typedSource, "double"))
	for range 2 {
		binaries, err := p.Binaries()
		ok(t, err)
		p = cltest.Keep(q.Context().BuildBinary(binaries))(t)
		checkTyped[float64](t, q, p)
		if q.Device().Traits().Family != cl.NVIDIA { // whose text may be edited
			binaries[0][len(binaries[0])/2] ^= 1
			is(t, failure(q.Context().BuildBinary(binaries)), cl.InvalidBinary)
		}
	}
}

func TestDriversOwnBinaryIsCheckedOrRefused(t *testing.T) {
	q := cltest.Queue(t)
	c, source, one := q.Context(), fmt.Sprintf(typedSource, "float"), cl.Global(1).Local(1)
	binaries, err := build(t, q, source).DriverBinaries()
	ok(t, err)
	k, o := kernel(t, cltest.Keep(c.BuildBinary(binaries))(t), "k"), zeros[float32](t, q, 1)
	refused(t, k.Launch(q, one, int32(2), o), "argument 1", "cl.DeclaredBy", "cl.RawArg")
	two := cl.RawArg{Bytes: binary.LittleEndian.AppendUint32(nil, 0x40000000)}
	ok(t, k.Launch(q, one, two, cl.RawArg{Buffer: o.Bytes()}))
	equal(t, download(t, q, o), []float32{2})

	checkTyped[float32](t, q, cltest.Keep(c.BuildBinary(binaries, cl.DeclaredBy(source)))(t))
	refused(t, failure(c.BuildBinary(binaries, cl.DeclaredBy("kernel void k(real a) {}"))), "'real'")

	// This is version 1 of the line that Binaries adds.
	line := func(kernels string) [][]byte {
		json := fmt.Sprintf(`{"crc32": %d, "kernels": %s}`, crc32.ChecksumIEEE(binaries[0]), kernels)
		return [][]byte{fmt.Appendf(slices.Clip(binaries[0]), "\n// clove-kernels-1 %s\n", base64.StdEncoding.EncodeToString([]byte(json)))}
	}
	k = kernel(t, cltest.Keep(c.BuildBinary(line(`{"k": {
		"params": [{"Name": "a", "Type": "real", "Space": 4510, "Access": 4515}, {"Name": "o", "Type": "real*", "Space": 4507, "Access": 4515}],
		"types": [{"size": 4, "scalar": "float", "lanes": 1}, {"size": 4, "scalar": "float", "lanes": 1}]}}`)))(t), "k")
	ok(t, k.Launch(q, one, 7, o))
	equal(t, download(t, q, o), []float32{7})
	refused(t, failure(c.BuildBinary(line(`{"k": {"params": [{}], "types": [{"size": 4, "scalar": "real", "lanes": 1}]}}`))), "damaged")
}

func TestLinkedKernelsAreCheckedAgainstTheirOwnPart(t *testing.T) {
	q := cltest.Queue(t)
	c := q.Context()
	typed := cltest.Keep(c.Compile(fmt.Sprintf(typedSource, "float")))(t)
	caller := cltest.Keep(c.Compile(`
typedef short real;
int twice(int x);
kernel void call(real a, global int *o) { o[0] = twice(a); }`))(t)
	twice := cltest.Keep(c.Compile(`int twice(int x) { return 2 * x; }`))(t)
	stored, err := typed.Binaries()
	ok(t, err)
	for name, first := range map[string]*cl.Program{"compiled": typed, "stored": cltest.Keep(c.BuildBinary(stored))(t)} {
		t.Run(name, func(t *testing.T) {
			p := cltest.Keep(c.Link([]*cl.Program{first, caller, twice}))(t)
			checkTyped[float32](t, q, p)
			k, o := kernel(t, p, "call"), zeros[int32](t, q, 1)
			ok(t, k.Launch(q, cl.Global(1).Local(1), 21.0, o))
			equal(t, download(t, q, o), []int32{42})
			refused(t, k.Launch(q, cl.Global(1).Local(1), 70000, o), "range of short")
		})
	}
}

func TestAdoptedProgramIsCheckedAgainstItsSource(t *testing.T) {
	q := cltest.Queue(t)
	p := build(t, q, fmt.Sprintf(typedSource, "float"))
	checkTyped[float32](t, q, cltest.Keep(cl.ProgramFromHandle(q.Context(), p.Handle()))(t))
}

var (
	//go:embed testdata/typed.spv
	typedModule []byte
	//go:embed testdata/typed.cl
	typedModuleSource string
)

func TestSPIRVKernelsAreCheckedAgainstTheModule(t *testing.T) {
	q := cltest.Queue(t)
	plain, err := q.Context().BuildIL(typedModule)
	needs(t, len(q.Device().Info().ILVersion) > 0, err)
	defer plain.Close()
	type s[T any] struct {
		N T
		_ [12]byte
		V cl.Vec4[float32]
	}
	o := zeros[float32](t, q, 4)
	good := []any{float32(-2), s[int32]{N: 2, V: cl.Vec4[float32]{1: 1.5}}, upload(t, q, count[float32](6)), upload(t, q, []uint32{7}), o}
	for _, p := range []*cl.Program{plain, cltest.Keep(q.Context().BuildIL(typedModule, cl.DeclaredBy(typedModuleSource)))(t)} {
		k := kernel(t, p, "k")
		ok(t, o.Fill(q, 0, 4, 0))
		ok(t, k.Launch(q, cl.Global(1), good...))
		equal(t, download(t, q, o), []float32{-2, 3, 5, 7})
		for i, bad := range []any{2.5, s[float32]{}, zeros[float64](t, q, 6), o, 1} {
			refused(t, k.Launch(q, cl.Global(1), slices.Replace(slices.Clone(good), i, i+1, bad)...), fmt.Sprint("argument ", i+1))
		}
	}
	refused(t, failure(q.Context().BuildIL(typedModule[:24])), "cut short")
}

func TestCharFieldsTakeBytes(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `typedef struct { char name[3], tag; float m; } S; kernel void k(S s) {}`), "k")
	type s[T any] struct {
		Name [3]byte
		Tag  byte
		M    T
	}
	ok(t, failure(k.CheckArg(q, 0, s[float32]{})))
	refused(t, failure(k.CheckArg(q, 0, s[int32]{})), "float m at byte 4")
}
