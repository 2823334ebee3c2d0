package selftest

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/clove/clove/cl"
)

// items is the size of most launches: several of the greatest work-groups.
const items = 2048

func launchChecks() []check {
	return slices.Concat(indexingChecks(), structChecks(), barrierChecks(), atomicChecks(), vectorChecks(), mendedChecks())
}

// each is the result of a kernel whose n elements are f of their index and the group's size.
func each[T number](n int, f func(i, group int) int) func(int) []T {
	return func(group int) []T { return tabulate(n, func(i int) T { return T(f(i, group)) }) }
}

func exactly[T number](values ...T) func(int) []T { return func(int) []T { return values } }

func needsType(t *scalar) func(*session) string {
	return func(s *session) string {
		if s.rules.lacks[t] {
			return t.name
		}
		return ""
	}
}

func indexingChecks() []check {
	const area = "indexing"
	return []check{
		launch[int32]{source: kernelText("ushort_offset"), global: []int{100}, local: []int{100},
			args: []argument{filled[int32]("A", 100, 1), filled[uint16]("B", 100, 1), filled[int32]("C", 1000, 1), value("count", 100)},
			want: each[int32](100, func(_, _ int) int { return 1 })}.check(area, "ushort_offset(filled)"),
		launch[int32]{source: kernelText("ushort_offset"), global: []int{128},
			args: []argument{ramp[int32]("A", 128), ramp[uint16]("B", 128), ramp[int32]("C", 128*1000), value("count", 999)},
			want: each[int32](128, func(i, _ int) int { return 1000 * i })}.check(area, "ushort_offset(large)"),
		launch[int32]{source: kernelText("narrow_index"), global: []int{256},
			args: []argument{ramp[int32]("table", 1<<17), value("back", -100), value("forward", 250), value("stride", -200), value("minus_one", uint32(math.MaxUint32))},
			want: each[int32](8*256, func(at, _ int) int {
				const middle = 1 << 16
				i, sum := at/8, 0
				for j := uint8(250); j != uint8(i&15); j++ {
					sum += middle + int(j)
				}
				return middle + []int{i&127 - 100, (i + 250) % 256, i + 250, -200 * i, i * 1021 % 65536, i, int(int8(i)), sum - middle}[at%8]
			})}.check(area, "narrow_index"),
		launch[int32]{source: kernelText("private_array"), global: []int{256}, args: []argument{value("step", 7)},
			want: each[int32](256, func(i, _ int) int {
				var cells [16]int
				for j := range cells {
					cells[(7*j+i)%16] = j - 8
				}
				root := 7 * i % 256 / 32
				return 100*cells[i/16] + root*root
			})}.check(area, "private_array"),
		launch[uint8]{source: kernelText("narrow_store"), global: []int{items},
			want: each[uint8](items, func(i, _ int) int { return min(i%5, 1) * (i % 251) })}.check(area, "narrow_store"),
		launch[int32]{source: kernelText("work_item"), global: []int{12, 6, 5}, local: []int{4, 3, 1},
			want: each[int32](3*12*6*5, func(at, _ int) int {
				i, d := at/3, at%3
				id, size, group := []int{i % 12, i / 12 % 6, i / 72}[d], []int{12, 6, 5}[d], []int{4, 3, 1}[d]
				return 1000*(size/group) + 100*(id/group) + 10*group + id%group
			})}.check(area, "work_item"),
	}
}

func structChecks() []check {
	const area = "structs"
	type inner struct {
		X int16
		Y uint8
	}
	type outer struct {
		Tag    int8
		List   [3]int16
		Weight float32
		Nested inner
	}
	type padded struct {
		A [3]int16
		B float64
	}
	type packed struct {
		A float64
		Z complex128
	}
	one := []int{1}
	return []check{
		launch[int32]{source: kernelText("scalar_arguments"), global: one, lacks: needsType(longType),
			args: []argument{value("a", -3), value("b", 70000), value("c", 65000), value("d", 2.25), value("e", 200), value("f", int64(5<<32+6)), value("g", -7)},
			want: exactly[int32](-3, 70000, 65000, 9, 200, 5, 6, -7)}.check(area, "scalar_arguments"),
		launch[int32]{source: kernelText("struct_argument"), global: one,
			args: []argument{compound(1), compound(outer{2, [3]int16{3, -4, 5}, 6, inner{7, 8}}), compound(cl.Vec3[float32]{9, 10, 11}), compound(12)},
			want: exactly[int32](1, 2, 3, -4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 16)}.check(area, "struct_argument"),
		launch[int32]{source: kernelText("struct_double"), global: one, lacks: needsType(doubleType),
			args: []argument{compound(padded{[3]int16{1, -2, 3}, 4}), compound(packed{5, 6 + 7i})},
			want: exactly[int32](1, -2, 3, 4, 5, 6, 7, 16, 24)}.check(area, "struct_double"),
		launch[int32]{source: kernelText("struct_array"), global: []int{64}, args: []argument{ramp[uint8]("bytes", 64*12)},
			want: each[int32](64, func(i, _ int) int {
				r := tabulate(12, func(j int) byte { return byte(12*i + j) })
				return int(r[0]) + 3*int(binary.LittleEndian.Uint16(r[2:])) + 5*int(r[6]) + int(binary.LittleEndian.Uint32(r[8:])>>12)
			})}.check(area, "struct_array"),
	}
}

func barrierChecks() []check {
	inGroups := func(name string, f func(i, group int) int, args ...argument) check {
		return launch[int32]{source: kernelText(name), global: []int{items}, args: args, want: each[int32](items, f)}.check("barriers", name)
	}
	return []check{
		inGroups("local_exchange", func(i, n int) int { return i/n*n + n - 1 - (i+1)%n }),
		inGroups("barrier_loop", func(i, n int) (total int) {
			for j := i / n * n; j <= i; j++ {
				total += j % 7
			}
			return total
		}),
		inGroups("barrier_branch", func(i, n int) int { return (i + []int{0, 1, 0, 3}[i/n%4]) % n }),
		inGroups("group_copy", func(i, _ int) int { return 2*i + 1 }, ramp[int32]("table", 2*items)),
	}
}

func atomicChecks() []check {
	const area, sum = "atomics", items * (items - 1) / 2
	all := []int{items}
	var squares int32
	for i := range int32(items) {
		squares ^= i * i
	}
	return []check{
		launch[int32]{source: kernelText("atomic_global"), global: all,
			want: exactly(sum, -3*items, items, -items, 101-items, items-101, -1, 1<<30-1, squares, items-1, 1, 7, 1)}.check(area, "atomic_global"),
		launch[int32]{source: kernelText("atomic_local"), global: all, want: each[int32](items, func(i, n int) int {
			return []int{n * (n - 1) / 2, 1 - n, -1 << min(n, 30), 2 * n}[i%n%4]
		})}.check(area, "atomic_local"),
		launch[int32]{source: kernelText("atomic_ticket"), global: all,
			want: exactly(append([]int32{items}, slices.Repeat([]int32{1}, items)...)...)}.check(area, "atomic_ticket"),
		launch[int64]{source: kernelText("atomic_long"), global: all, want: exactly[int64](items*math.MaxUint32, -sum<<30, 1<<40, 1),
			lacks: func(s *session) string {
				if extension := "cl_khr_int64_base_atomics"; !slices.Contains(s.info.Extensions, extension) {
					return extension
				}
				return ""
			}}.check(area, "atomic_long"),
	}
}

func vectorChecks() []check {
	return []check{
		launch[int32]{source: kernelText("swizzle"), global: []int{1}, args: []argument{ramp[int32]("table", 32)},
			want: exactly[int32](8, 3, 6, 1, 5, 7, 2, 4, 6, 7, 8, 1, -6, -7, -8, 1, 1, 2, 7, 8, 1, 0, 3, 4, 5, 6, 1, 8)}.check("vectors", "swizzle"),
		// p is (1, 2, 3, 4) and q is (8, 5, 7, 6). The tolerance is the specification's for mix.
		launch[float32]{source: kernelText("geometry"), global: []int{1}, args: []argument{ramp[float32]("table", 16)}, tolerance: 1e-3,
			want: exactly(63, 39, 5, float32(math.Sqrt(78)), -1, 17, -11, 0.6, 0.8, 2.75, 2.75)}.check("vectors", "geometry"),
	}
}
