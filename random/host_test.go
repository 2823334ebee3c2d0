package random

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/clove/clove/internal/engine/host/vector"
)

func TestVectorLoopsHaveTheBitsOfTheFunctions(t *testing.T) {
	const n, k0, k1, c0, c1 = 1003, 0x0123456789abcdef, 0xfedcba9876543210, math.MaxUint64 - 500, math.MaxUint32
	random := rand.New(rand.NewPCG(1, 2))
	numbers, longs := make([]uint64, n), make([]uint64, 2*n)
	for i := range numbers {
		numbers[i], longs[i] = uint64(i), random.Uint64()>>(i%5/4*(i%64))
	}
	shorts := unsafe.Slice((*uint32)(unsafe.Pointer(&longs[0])), n)
	cipher := []unsafe.Pointer{first(numbers), repeated[uint64](k0, n), repeated[uint64](k1, n), repeated[uint64](c0, n), repeated[uint64](c1, n)}
	type inputsAndResult struct {
		args []unsafe.Pointer
		want []byte
	}
	units32, units64 := make([]float32, n), make([]float64, n)
	for i := range units32 {
		units32[i], units64[i] = unit32(shorts[i]), unit64(longs[i])
	}
	cases := map[string]inputsAndResult{
		"unit32float32":        {[]unsafe.Pointer{first(shorts)}, each(shorts, unit32)},
		"unit64float64":        {[]unsafe.Pointer{first(longs)}, each(longs[:n], unit64)},
		"exponential32float32": {[]unsafe.Pointer{first(shorts)}, each(shorts, exponential32)},
		"stretchfloat32": {
			[]unsafe.Pointer{first(units32), repeated[float32](-0.3, n), repeated[float32](1.7, n), repeated[float32](1.2, n)},
			each(units32, func(u float32) float32 { return stretch(u, -0.3, 1.7, 1.2) }),
		},
		"stretchfloat64": {
			[]unsafe.Pointer{first(units64), repeated(-0.3, n), repeated(1.7, n), repeated(1.2, n)},
			each(units64, func(u float64) float64 { return stretch(u, -0.3, 1.7, 1.2) }),
		},
	}
	for name, at := range map[string]func(n, k0, k1, c0, c1 uint64) words{"philox": philoxAt, "threefry": threefryAt} {
		cases[name+"Bits32uint32"] = inputsAndResult{cipher, each(numbers, func(i uint64) [4]uint32 { return bits32(at(i, k0, k1, c0, c1)) })}
		cases[name+"Bits64uint64"] = inputsAndResult{cipher, each(numbers, func(i uint64) [2]uint64 { return bits64(at(i, k0, k1, c0, c1)) })}
		cases[name+"Normals32float32"] = inputsAndResult{cipher, each(numbers, func(i uint64) [4]float32 { return normals32(at(i, k0, k1, c0, c1)) })}
		cases[name+"Normals64float64"] = inputsAndResult{cipher, each(numbers, func(i uint64) [2]float64 { return normals64(at(i, k0, k1, c0, c1)) })}
	}
	for _, set := range vector.Sets {
		loops := vectorLoops(set)
		if len(loops) != len(cases) {
			t.Errorf("%s has %d loops, want %d", set.Name, len(loops), len(cases))
		}
		for f, loop := range loops {
			c, got := cases[f.Name+f.Results[0].Type.String()], make([]uint64, 2*n)
			err := loop(n, c.args, []unsafe.Pointer{first(got)})
			if bytes := unsafe.Slice((*byte)(first(got)), len(c.want)); err != nil || len(bytes) == 0 || !slices.Equal(bytes, c.want) {
				t.Errorf("%s differs in %s (error %v)", f.Name, set.Name, err)
			}
		}
	}
}

func first[T any](xs []T) unsafe.Pointer { return unsafe.Pointer(&xs[0]) }

func repeated[T any](x T, n int) unsafe.Pointer { return first(slices.Repeat([]T{x}, n)) }

// each returns the memory of a function's results.
func each[T, R any](xs []T, f func(T) R) []byte {
	results := make([]R, len(xs))
	for i, x := range xs {
		results[i] = f(x)
	}
	return unsafe.Slice((*byte)(first(results)), len(results)*int(unsafe.Sizeof(results[0])))
}
