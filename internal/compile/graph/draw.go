package graph

import "sync/atomic"

// DrawWords is the number of words that say where in which stream a draw lies.
const DrawWords = 4

// Draw is the source of the scalars that make an expression random. An evaluation takes them as they
// are, but a program asks for new ones each time that it runs the statement.
type Draw struct {
	// Next reserves another draw of the same size.
	Next func() [DrawWords]uint64
	// Serial is the order in which draws were made.
	Serial int64
}

var draws atomic.Int64

// Drawn returns the uint64 scalars of a first draw.
func Drawn(first [DrawWords]uint64, next func() [DrawWords]uint64) (words [DrawWords]*Node) {
	d := &Draw{Next: next, Serial: draws.Add(1)}
	for i, word := range first {
		words[i] = Scalar(Uint64, ValueOf(word), false)
		words[i].Detail = &Detail{Index: i, Draw: d}
	}
	return words
}
