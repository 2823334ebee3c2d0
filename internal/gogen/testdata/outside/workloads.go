// Package outside uses "clove gen" as a module of someone else's would.
package outside

import (
	"math"
	"math/bits"

	"example.com/outside/vec"
	"github.com/clove/clove/kmath"
	"github.com/clove/clove/nd"
)

// The products are converted explicitly, since Go may otherwise fuse them on arm64.
//
//clove:func
func escape(re, im float32, limit int32) int32 {
	var x, y float32
	for n := range limit {
		xx, yy := float32(x*x), float32(y*y)
		if xx+yy > 4 {
			return n
		}
		x, y = xx-yy+re, float32(2*x*y)+im
	}
	return limit
}

// escapeGrid calls a wrapper that does not exist until the first run of the generator.
func escapeGrid(re, im nd.Expr) nd.Expr { return escapeExpr(re, im, 256) }

func normalCDF[T kmath.Float](x T) T { return 0.5 * kmath.Erfc(-x/math.Sqrt2) }

//clove:func
func blackScholes[T kmath.Float](spot, strike, years, rate, volatility T) (call, put T) {
	spread := volatility * kmath.Sqrt(years)
	d1 := (kmath.Log(spot/strike) + (rate+volatility*volatility/2)*years) / spread
	d2 := d1 - spread
	discounted := strike * kmath.Exp(-rate*years)
	call = spot*normalCDF(d1) - discounted*normalCDF(d2)
	put = discounted*normalCDF(-d2) - spot*normalCDF(-d1)
	return
}

type Body struct {
	Position vec.Vec[float32]
	Mass     float32
}

const softening = 0.01

//clove:index
func accelerate(i int, bodies []Body, velocities []vec.Vec[float32], dt float32) {
	here := bodies[i].Position
	var pull vec.Vec[float32]
	for _, other := range bodies {
		d := other.Position.Sub(here)
		inverse := kmath.Rsqrt(d.Dot(d) + softening)
		pull.Add(d.Scale(other.Mass * inverse * inverse * inverse))
	}
	velocities[i].Add(pull.Scale(dt))
}

//clove:index
func sparseProduct(row int, starts, columns []int32, values, x, y []float64) {
	sum := 0.0
	for k := starts[row]; k < starts[row+1]; k++ {
		sum += values[k] * x[columns[k]] // panics: sparse
	}
	y[row] = sum
}

// The constants of FIPS 180-4.
var (
	initialHash = [8]uint32{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}
	roundKeys   = [64]uint32{
		0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
		0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
		0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
		0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
		0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
		0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
		0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
		0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
	}
)

func rotateRight(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }

//clove:func
func hashBlock(block [16]uint32) [8]uint32 {
	var w [64]uint32
	copy(w[:], block[:])
	for i := 16; i < 64; i++ {
		s0 := rotateRight(w[i-15], 7) ^ rotateRight(w[i-15], 18) ^ w[i-15]>>3
		s1 := rotateRight(w[i-2], 17) ^ rotateRight(w[i-2], 19) ^ w[i-2]>>10
		w[i] = w[i-16] + s0 + w[i-7] + s1
	}
	hash := initialHash
	a, b, c, d, e, f, g, h := hash[0], hash[1], hash[2], hash[3], hash[4], hash[5], hash[6], hash[7]
	for i, key := range roundKeys {
		t1 := h + (rotateRight(e, 6) ^ rotateRight(e, 11) ^ rotateRight(e, 25)) + (e&f ^ g&^e) + key + w[i]
		t2 := (rotateRight(a, 2) ^ rotateRight(a, 13) ^ rotateRight(a, 22)) + (a&b ^ a&c ^ b&c)
		a, b, c, d, e, f, g, h = t1+t2, a, b, c, d+t1, e, f, g
	}
	for i, word := range [8]uint32{a, b, c, d, e, f, g, h} {
		hash[i] += word
	}
	return hash
}
