package programs

import "slices"

// tensor is a value of the plain evaluator, which computes one whole node at a time.
type tensor struct {
	shape []int
	data  []int32
}

func sizeOf(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// tabulate calls element, which may change its argument, at every point in row-major order.
func tabulate(shape []int, element func(at []int) int32) tensor {
	t := tensor{shape, make([]int32, sizeOf(shape))}
	at := make([]int, len(shape))
	for i := range t.data {
		for axis, rest := len(shape)-1, i; axis >= 0; axis-- {
			at[axis], rest = rest%shape[axis], rest/shape[axis]
		}
		t.data[i] = element(at)
	}
	return t
}

// at broadcasts.
func (t tensor) at(at []int) int32 {
	i := 0
	for axis, n := range t.shape {
		i = i*n + at[len(at)-len(t.shape)+axis]%n
	}
	return t.data[i]
}

// line returns the elements along an axis through a point.
func (t tensor) line(at []int, axis int) []int32 {
	at, line := slices.Clone(at), make([]int32, t.shape[axis])
	for at[axis] = 0; at[axis] < len(line); at[axis]++ {
		line[at[axis]] = t.at(at)
	}
	return line
}

func total(xs []int32) (sum int32) {
	for _, x := range xs {
		sum += x
	}
	return sum
}

func broadcast(a, b []int) ([]int, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, n := range b {
		at := len(a) - len(b) + i
		if n != 1 && a[at] != 1 && n != a[at] {
			return nil, false
		}
		shape[at] = max(n, a[at])
	}
	return shape, true
}

func withLength(shape []int, axis, n int) []int {
	shape = slices.Clone(shape)
	shape[axis] = n
	return shape
}

func modulo(x int32, n int) int { return (int(x)%n + n) % n }
