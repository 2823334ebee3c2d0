package bench

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/clove/clove/nd"
)

const benchBins = 256

func smallKeys(s *stage) ([]int32, *nd.Array) {
	keys := randomData(s.n, 3, func(r *rand.Rand) int32 { return r.Int32N(benchBins) })
	return keys, upload(s, keys)
}

func benchCumSum(s *stage) trial {
	keys, x := smallKeys(s)
	want := make([]int32, s.n)
	return computed(s, 8*s.n, 0, s.evaluating(func() nd.Expr { return nd.CumSum(x, nd.Int32) }), func() []int32 {
		var sum int32
		for i, key := range keys {
			sum += key
			want[i] = sum
		}
		return want
	})
}

func benchFilter(s *stage) trial {
	want := make([]float32, 0, s.n)
	run := func() (*nd.Array, error) { return nd.Filter(s.ctx, s.dev, s.x, nd.Greater(s.x, 0.5)) }
	return computed(s, 6*s.n, 0, run, func() []float32 {
		kept := want
		for _, x := range s.xs {
			if x > 0.5 {
				kept = append(kept, x)
			}
		}
		return kept
	})
}

func benchBinCount(s *stage) trial {
	keys, x := smallKeys(s)
	return computed(s, 4*s.n, 0, s.evaluating(func() nd.Expr { return nd.BinCount(x, benchBins) }), func() []int64 {
		counts := make([]int64, benchBins)
		for _, key := range keys {
			counts[key]++
		}
		return counts
	})
}

// The checks below test properties of the answer, because one goroutine would take minutes to
// find it at a GPU's size.

// holds reports whether a property is true at every position.
func holds(n int, property func(i int) bool) bool {
	var broken atomic.Bool
	inParts(n, func(start, end int) {
		for i := start; i < end; i++ {
			if !property(i) {
				broken.Store(true)
				return
			}
		}
	})
	return !broken.Load()
}

// fingerprint is the same for any order of the same keys.
func fingerprint(keys []int32) (sum uint64) {
	for _, key := range keys {
		mixed := (uint64(key) + 1) * 0x9e3779b97f4a7c15
		sum += (mixed ^ mixed>>32) * mixed
	}
	return sum
}

func benchSort(s *stage) trial {
	keys := randomData(s.n, 4, func(r *rand.Rand) int32 { return int32(r.Uint32()) })
	x := upload(s, keys)
	return trial{
		bytes: 8 * s.n, run: s.evaluating(func() nd.Expr { return nd.Sort(x) }),
		plain: func() { slices.Sort(slices.Clone(keys)) },
		check: func(result *nd.Array) error {
			got, err := nd.Get[int32](s.ctx, s.dev, result)
			if err == nil && (!slices.IsSorted(got) || fingerprint(got) != fingerprint(keys)) {
				err = errors.New("wrong result: it is not the keys in order")
			}
			return err
		},
	}
}

func benchArgSort(s *stage) trial {
	inOrder := func(i, j int64) int { return cmp.Or(cmp.Compare(s.xs[i], s.xs[j]), cmp.Compare(i, j)) }
	return trial{
		bytes: 12 * s.n, run: s.evaluating(func() nd.Expr { return nd.ArgSort(s.x) }),
		plain: func() {
			order := make([]int64, s.n)
			for i := range order {
				order[i] = int64(i)
			}
			slices.SortFunc(order, inOrder)
		},
		check: func(result *nd.Array) error {
			got, err := nd.Get[int64](s.ctx, s.dev, result)
			if err != nil || len(got) == s.n && slices.Min(got) == 0 && slices.Max(got) == int64(s.n-1) &&
				holds(s.n-1, func(i int) bool { return inOrder(got[i], got[i+1]) < 0 }) {
				return err
			}
			return errors.New("wrong result: it is not the stable order of the keys")
		},
	}
}

func benchMatMul(s *stage) trial {
	side := max(s.rows/4, 2)
	as, bs := s.xs[:side*side], s.ys[:side*side]
	a, b := upload(s, as, side, side), upload(s, bs, side, side)
	times := func(matrix []float32, vector []float64) []float64 {
		product := make([]float64, side)
		for i, element := range matrix {
			product[i/side] += float64(element) * vector[i%side]
		}
		return product
	}
	return trial{
		bytes: 12 * side * side, run: s.evaluating(func() nd.Expr { return nd.MatMul(a, b) }),
		plain: func() {
			product := make([]float32, side*side)
			for i, factor := range as {
				row := product[i/side*side:][:side]
				for j, element := range bs[i%side*side:][:side] {
					row[j] += factor * element
				}
			}
		},
		// Freivalds' check: (AB)v is A(Bv) for a random v.
		check: func(result *nd.Array) error {
			got, err := nd.Get[float32](s.ctx, s.dev, result)
			if err != nil {
				return err
			}
			v := randomData(side, 5, (*rand.Rand).Float64)
			return compareSlices(times(got, v), times(as, times(bs, v)), floatTolerance)
		},
	}
}
