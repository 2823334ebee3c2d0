package random

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestPolynomialsFollowTheFormulas(t *testing.T) {
	worst := 0.0
	for n := range uint64(200_000) {
		b := block(Stream{}, n)
		radius, angle := b.x>>(b.z%32)^-(b.z>>31), b.y
		if n%2 == 0 { // close to an axis or a diagonal, where the reduction changes
			angle = angle&(7<<29) + uint32(int32(b.w)>>(3+b.z>>8%29))
		}
		r := math.Sqrt(-2 * math.Log(float64(float32(radius|1))/(1<<32)))
		sin, cos := math.Sincos(2 * math.Pi * float64(angle) / (1 << 32))
		x, y := normal32(radius, angle)
		worst = max(worst, math.Abs(float64(exponential32(radius))-r*r/2)/(r*r/2+1e-30))
		// The 1e-7 covers the rounding of this test's own angle.
		worst = max(worst, math.Abs(float64(x)-r*cos)/(r*math.Abs(cos)+1e-7), math.Abs(float64(y)-r*sin)/(r*math.Abs(sin)+1e-7))
	}
	t.Logf("the relative error reaches %.2g", worst)
	if !(worst < 5e-7) {
		t.Fail()
	}
}

// A pick is unbiased if it accepts exactly the words that Lemire's rule does.
func TestPicksAgreeWithExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]uint{32, 64}).Draw(t, "size")
		words := rapid.Map(rapid.Uint64(), func(x uint64) uint64 { return (x>>1 ^ -(x & 1)) & (math.MaxUint64 >> (64 - size)) })
		last, word := words.Draw(t, "last"), words.Draw(t, "word")
		v := intervalOf(0, last, size == 64)
		got, ok := v.pick64(word)
		if size == 32 {
			var narrow uint32
			narrow, ok = v.pick32(uint32(word))
			got = uint64(narrow)
		}
		all := new(big.Int).Lsh(big.NewInt(1), size)
		span := new(big.Int).Add(new(big.Int).SetUint64(last), big.NewInt(1))
		want, rest := new(big.Int).DivMod(new(big.Int).Mul(span, new(big.Int).SetUint64(word)), all, new(big.Int))
		if wantOK := rest.Cmp(all.Mod(all, span)) >= 0; got != want.Uint64() || ok != wantOK {
			t.Fatalf("got %d, %v, want %d, %v", got, ok, want, wantOK)
		}
	})
}
