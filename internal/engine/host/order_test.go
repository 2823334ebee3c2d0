package host

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/clove/clove/internal/engine/host/vector"
)

func TestVectorRanksMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bits := []uint64{0, 1, 1 << 31, 1 << 63, infinity32, infinity32 + 1, 1<<31 | infinity32, infinity64, infinity64 + 1, 1<<63 | infinity64, 1<<64 - 1}
	for len(bits) < 2001 {
		bits = append(bits, random.Uint64())
	}
	src, got, want := unsafe.Pointer(&bits[0]), make([]uint64, len(bits)), make([]uint64, len(bits))
	for _, set := range vector.Sets {
		for i := range 4 {
			name, size, flip := "rank_float64", 8, &flips[i%2]
			if floatRanks(want, src, uint64(infinity64), uint64(flip[0])); i < 2 {
				name, size = "rank_float32", 4
				floatRanks(want, src, uint32(infinity32), uint64(flip[0]))
			}
			set.Map(name, nil).Run(1, len(got), &[4]vector.Operand{{At: unsafe.Pointer(&got[0]), Step: 8}, {At: src, Step: size}, {At: unsafe.Pointer(flip)}})
			if !slices.Equal(got, want) {
				t.Errorf("%s differs in %s, with a flip of %d", name, set.Name, flip[0])
			}
		}
	}
}
