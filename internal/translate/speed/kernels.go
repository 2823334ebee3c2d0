// Package speed has benchmarks that time kernels written in Go against the same
// kernels written in OpenCL C.
package speed

import "github.com/clove/clove/kmath"

//go:generate go tool clove gen

//clove:func
func escape(re, im float32, limit int32) int32 {
	var x, y float32
	for n := range limit {
		if x*x+y*y > 4 {
			return n
		}
		x, y = x*x-y*y+re, 2*x*y+im
	}
	return limit
}

type body struct{ X, Y, Z, Mass float32 }

type vector struct{ X, Y, Z float32 }

//clove:index
func accelerate(i int, bodies []body, pulls []vector) {
	here := bodies[i]
	var pull vector
	for _, other := range bodies {
		x, y, z := other.X-here.X, other.Y-here.Y, other.Z-here.Z
		inverse := kmath.Rsqrt(x*x + y*y + z*z + 0.01)
		strength := other.Mass * inverse * inverse * inverse
		pull = vector{pull.X + x*strength, pull.Y + y*strength, pull.Z + z*strength}
	}
	pulls[i] = pull
}
