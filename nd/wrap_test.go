package nd_test

import (
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// A store narrows a value anyway, so only what is fused after a negation can show that it did not wrap.
func TestNegatedLowestIntegerWrapsBeforeTheNextOperation(t *testing.T) {
	t.Run("int8", func(t *testing.T) { negationsWrap[int8](t, -1<<7) })
	t.Run("int16", func(t *testing.T) { negationsWrap[int16](t, -1<<15) })
	t.Run("int32", func(t *testing.T) { negationsWrap[int32](t, -1<<31) })
}

func negationsWrap[T int8 | int16 | int32](t *testing.T, lowest T) {
	dev, data := ndtest.Device(t), slices.Repeat([]T{lowest, lowest + 1, -3, 0, 7, lowest - 1, lowest}, 11)
	x := ndtest.From(t, dev, data)
	for _, c := range []struct {
		name  string
		value nd.Expr
		plain func(T) T
	}{
		{"negative", nd.Neg(x), func(x T) T { return -x }},
		{"absolute", nd.Abs(x), func(x T) T { return max(x, -x) }},
	} {
		var wide []int64
		var small []bool
		var sum int64
		for _, element := range data {
			y := c.plain(element)
			wide, small, sum = append(wide, int64(y)), append(small, y < 5), sum+int64(y)
		}
		if got := ndtest.Get[int64](t, dev, c.value.AsType(nd.Int64)); !slices.Equal(got, wide) {
			t.Errorf("%s, widened, is %v, want %v", c.name, got, wide)
		}
		if got := ndtest.Get[bool](t, dev, nd.Less(c.value, 5)); !slices.Equal(got, small) {
			t.Errorf("%s < 5 is %v, want %v", c.name, got, small)
		}
		if got := ndtest.Scalar[int64](t, dev, nd.Sum(c.value)); got != sum {
			t.Errorf("the sum of %s is %d, want %d", c.name, got, sum)
		}
	}
}
