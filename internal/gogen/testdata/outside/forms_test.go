package outside

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/kmath"
	"github.com/clove/clove/nd"
)

func TestReductionWithAStruct(t *testing.T) {
	onQuickEngines(t, func(t *testing.T, dev *nd.Device) {
		values := random(3*1700, 1, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
		x := from(t, dev, values, 3, 1700)
		identity := Extent{kmath.Inf[float32](1), kmath.Inf[float32](-1)}
		var rows []Extent
		for row := range slices.Chunk(values, 1700) {
			rows = append(rows, Extent{slices.Min(row), slices.Max(row)})
		}
		op := unionOp(identity)
		same(t, get[Extent](t, dev, nd.Reduce(pointExpr(x), op)), []Extent{{slices.Min(values), slices.Max(values)}})
		same(t, get[Extent](t, dev, nd.Reduce(pointExpr(x), op, nd.Axis(1))), rows)
		same(t, get[Extent](t, dev, nd.Reduce(pointExpr(x.Slice(":, :0")), op, nd.Axis(1))), []Extent{identity, identity, identity})
		same(t, get[int32](t, dev, nd.Reduce(from(t, dev, []int16{84, 36, 120}), gcdOp[int32](0))), []int32{12})
	})
}

func TestScanKeepsTheOrderOfItsOperands(t *testing.T) {
	onQuickEngines(t, func(t *testing.T, dev *nd.Device) {
		maps := random(9001, 1, func(r *rand.Rand) Affine { return Affine{r.Uint32() | 1, r.Uint32()} })
		want := slices.Clone(maps)
		for i := 1; i < len(want); i++ {
			want[i] = compose(want[i-1], maps[i])
		}
		same(t, get[Affine](t, dev, nd.Scan(from(t, dev, maps), composeOp(Affine{A: 1}))), want)
	})
}

func TestBlocksFillAShapeInOrder(t *testing.T) {
	onQuickEngines(t, func(t *testing.T, dev *nd.Device) {
		const key = 0xdeadbeef
		var want []uint32
		for block := range uint64(700) {
			words := counters(block, key)
			want = append(want, words[:]...)
		}
		e := countersExpr([]int{50, 41}, key)
		same(t, get[uint32](t, dev, e), want[:50*41])
		same(t, get[uint32](t, dev, e.Slice("7, 2:5")), want[7*41+2:][:3])
	})
}

func TestStructsKeepGosLayout(t *testing.T) {
	onQuickEngines(t, func(t *testing.T, dev *nd.Device) {
		values := random(1500, 1, func(r *rand.Rand) Padded {
			p := Padded{Flag: r.IntN(2) == 0, Z: complex(r.Float64(), r.Float64()), Small: [3]int16{0, int16(r.IntN(3)), 0}}
			p.Inner.B, p.Inner.W = byte(r.Uint32()), complex(r.Float32(), r.Float32())
			return p
		})
		structs, equal := mixExpr(from(t, dev, values), values[7], -1)
		wantStructs, wantEqual := make([]Padded, len(values)), make([]bool, len(values))
		for i, p := range values {
			wantStructs[i], wantEqual[i] = mix(p, values[7], -1)
		}
		same(t, get[Padded](t, dev, structs), wantStructs)
		same(t, get[bool](t, dev, equal), wantEqual)
	})
}

func TestStencilReadsItsInputAsItWas(t *testing.T) {
	onQuickEngines(t, func(t *testing.T, dev *nd.Device) {
		values := random(2500, 1, func(r *rand.Rand) float32 { return float32(r.IntN(100)) })
		x := from(t, dev, values)
		for _, filter := range []Filter{{[3]float32{1, 2, 1}, true}, {[3]float32{-1, 0, 1}, false}} {
			check(t, smoothRun(t.Context(), len(values), x, x, filter))
			before := slices.Clone(values)
			for i := range values {
				smooth(i, before, values, filter)
			}
			same(t, get[float32](t, dev, x), values)
		}
	})
}

func TestAtomics(t *testing.T) {
	onQuickEngines(t, func(t *testing.T, dev *nd.Device) {
		keys := random(5000, 1, func(r *rand.Rand) uint8 { return uint8(r.IntN(200)) })
		counts, totals, extremes := make([]int32, 4), make([]int64, 1), make([]int32, 2)
		c, s, e := from(t, dev, counts), from(t, dev, totals), from(t, dev, extremes)
		check(t, tallyRun(t.Context(), len(keys), from(t, dev, keys).Flip(), c, s, e))
		for i := range keys {
			tally(i, keys, counts, totals, extremes)
		}
		same(t, get[int32](t, dev, c), counts)
		same(t, get[int64](t, dev, s), totals)
		same(t, get[int32](t, dev, e), extremes)
	})
}

func TestSliceOfArraysTakesTheLastAxis(t *testing.T) {
	onQuickEngines(t, func(t *testing.T, dev *nd.Device) {
		rows := from(t, dev, []int32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 2, 5)
		check(t, reverseRowsRun(t.Context(), 2, rows))
		same(t, get[int32](t, dev, rows), []int32{4, 5, 1, 3, 2, 9, 10, 6, 8, 7})
	})
}

func TestHeaderServesAKernelInOpenCLC(t *testing.T) {
	quickDriver(t)
	d, err := cl.SelectDevice(driver(t))
	check(t, err)
	c, err := cl.NewContext(d)
	check(t, err)
	defer c.Close()
	q, err := c.NewQueue(nil)
	check(t, err)
	defer q.Close()
	program, err := c.Build(cloveHeader + cloveHeader + `
		__kernel void use(__global float* out) {
			outside_Extent e = {1, 4};
			float width;
			outside_widen_float(e, 0.5f, &e, &width);
			out[0] = e.Low, out[1] = e.High, out[2] = width, out[3] = outside_divide(-7, 2), out[4] = outside_divide(1, 0);
		}`)
	check(t, err)
	defer program.Close()
	kernel, err := program.Kernel("use")
	check(t, err)
	defer kernel.Close()
	got := make([]float32, 5)
	out, err := cl.BufferFrom(c, got)
	check(t, err)
	defer out.Close()
	check(t, kernel.Launch(q, cl.Global(1), out))
	check(t, out.Read(q, 0, got))
	same(t, got, []float32{0.5, 4.5, 4, -3, 0})
}
