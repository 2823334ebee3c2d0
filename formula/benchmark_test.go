package formula_test

import (
	"testing"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/ndtest"
)

// BenchmarkPass times one pass of a loop over so few elements that its cost is the interpreter's.
func BenchmarkPass(b *testing.B) {
	const body = `
		p[1:-1, 1:-1] = 0.25*(p[1:-1, 2:] + p[1:-1, :-2] + p[2:, 1:-1] + p[:-2, 1:-1]) - dt*b[1:-1, 1:-1]
		p[:, -1] = p[:, -2]
		p[0, :] = p[1, :]
	p`
	for name, header := range map[string]string{"repeated": "", "built": "\n\t\tdt = 1 / (t + 1)"} {
		b.Run(name, func(b *testing.B) {
			dev := host(b)
			x := ndtest.From(b, dev, make([]float32, 36), 6, 6)
			b.ReportAllocs()
			_, err := formula.Eval(b.Context(), dev, "\n\tfor t in range(n):"+header+body, formula.Vars{"p": x, "b": x, "dt": 0.1, "n": b.N})
			ndtest.Check(b, err)
		})
	}
}
