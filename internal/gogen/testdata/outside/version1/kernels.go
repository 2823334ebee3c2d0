// Package version1 has what the first release of "clove gen" wrote, which must go on
// running. It is never generated again.
package version1

import (
	"example.com/outside/vec"
	"github.com/clove/clove/kmath"
)

type tagged struct {
	Tag   uint8
	Value float32
}

var scales = [2]float32{1, 0.5}

//clove:func
func tag(i int64) (tagged, bool) {
	fraction, _ := kmath.Frexp(float32(vec.Prime(i)))
	return tagged{uint8(i), fraction * scales[i&1]}, i > 0
}

//clove:combine
func sum(a, b tagged) tagged { return tagged{a.Tag + b.Tag, a.Value + b.Value} }

//clove:block
func pair(block int, first int32) [2]int32 { return [2]int32{first, int32(block)} }

//clove:index
func count(i int, keys, counts []int32) { kmath.AtomicAdd(&counts[keys[i]], 1) }
