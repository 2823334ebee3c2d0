// Package vec holds callees in another package.
package vec

import "github.com/clove/clove/kmath"

type Vec[T kmath.Float] struct{ X, Y, Z T }

func (a Vec[T]) Sub(b Vec[T]) Vec[T] { return Vec[T]{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a Vec[T]) Scale(k T) Vec[T]    { return Vec[T]{a.X * k, a.Y * k, a.Z * k} }
func (a Vec[T]) Dot(b Vec[T]) T      { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

func (a *Vec[T]) Add(b Vec[T]) {
	a.X += b.X
	a.Y += b.Y
	a.Z += b.Z
}

var Primes = []int64{2, 3, 5, 7, 11, 13}

func Prime(i int64) int64 {
	return Primes[i] // panics: prime
}
