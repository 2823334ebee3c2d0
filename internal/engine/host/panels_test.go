package host_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/clove/clove/nd"
)

func TestMatrixProductsEqualPlainLoopsInAnyLayout(t *testing.T) {
	dev := open(t)
	for i, sides := range [][3]int{{6, 1, 16}, {7, 300, 65}, {49, 257, 17}, {101, 33, 530}, {1200, 9, 10}, {13, 2600, 9}} {
		rows, depth, columns := sides[0], sides[1], sides[2]
		number := func(i int) complex128 { return complex(float64(noise(i)%3-1), float64(noise(i)/3%3-1)) }
		as, bs := series(2*rows*depth, number), series(2*depth*columns, func(i int) complex128 { return number(i + 1e6) })
		for j, dtype := range []nd.DType{nd.Float16, nd.Float32, nd.Float64, nd.Complex64, nd.Complex128} {
			part := func(z complex128) complex128 { return complex(real(z), imag(z)*float64(j/3)) }
			want := series(2*rows*columns, func(at int) (sum complex128) {
				for k := range depth {
					sum += part(as[at/columns*depth+k]) * part(bs[(at/columns/rows*depth+k)*columns+at%columns])
				}
				return sum
			})
			laidOut := func(zs []complex128, rows, columns int, transposed bool) nd.Value {
				x := from(t, dev, series(len(zs), func(i int) complex128 { return part(zs[i]) }), 2, rows, columns).Expr()
				if j < 3 {
					x = nd.Real(x)
				}
				order := [2][]int{{0, 1, 2}, {0, 2, 1}}[map[bool]int{true: 1}[transposed]]
				stored, err := nd.Eval(t.Context(), dev, x.AsType(dtype).Transpose(order...))
				check(t, err)
				return stored.Transpose(order...)
			}
			t.Run(fmt.Sprint(sides, dtype), func(t *testing.T) {
				for _, layout := range []int{0, 1 + (i+j)%3} {
					product := nd.MatMul(laidOut(as, rows, depth, layout&1 != 0), laidOut(bs, depth, columns, layout&2 != 0))
					expect(t, dev, product.AsType(nd.Complex128), want)
				}
			})
		}
	}
}

func TestMatrixProductsHaveTheSameBitsOnAnyNumberOfCores(t *testing.T) {
	for _, sides := range [][3]int{{200, 600, 300}, {20, 9000, 30}} {
		var want []float32
		for _, cores := range []int{1, 3, 16} {
			dev := open(t)
			runtime.GOMAXPROCS(cores)
			matrix := func(rows, columns int) *nd.Array {
				return from(t, dev, series(rows*columns, func(i int) float32 { return float32(noise(i)) / 7 }), rows, columns)
			}
			product := nd.MatMul(matrix(sides[0], sides[1]), matrix(sides[1], sides[2]))
			if cores == 1 {
				var err error
				want, err = nd.Get[float32](t.Context(), dev, product)
				check(t, err)
			}
			expect(t, dev, product, want)
		}
	}
}
