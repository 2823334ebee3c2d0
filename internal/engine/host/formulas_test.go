package host_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
)

// BenchmarkFormulas times NumPy's formulas of two tables x and y, whose elements are between 0 and
// 4. Each name is the library, the type, the cores, the sides and the formula, from which
// scripts/host_speed.py times other libraries. x has the first two sides, and y those or the last two.
func BenchmarkFormulas(b *testing.B) {
	const chain, relaxation = "exp(-(x*x+y*y))*sin(x)+sqrt(y)", "x+0.5*(y-x)*(1-x*x)-0.1*y"
	all := runtime.GOMAXPROCS(0)
	both := func(cores int, sides []int, texts ...string) {
		for _, text := range texts {
			timeFormula[float32](b, cores, sides, text)
			timeFormula[float64](b, cores, sides, text)
		}
	}
	both(1, []int{4096, 4096}, "exp(x)", "log(x)", "sin(x)", "tanh(x)", "x**y")
	both(all, []int{4096, 4096}, chain, "sum(x,axis=0)", "argmax(x,axis=1)", "x.T.copy()")
	for _, sides := range [][]int{{1024, 1024, 1024}, {4096, 256, 128}} {
		both(all, sides, "x@y")
		timeGonum(b, sides, gonum.Implementation{}.Sgemm)
		timeGonum(b, sides, gonum.Implementation{}.Dgemm)
	}
	for _, n := range []int{100, 2000, 20_000} {
		timeProgram(b, n, relaxation)
	}
}

func filled[T float32 | float64](n, seed int) []T {
	return series(n, func(i int) T { return T(noise(i+seed)+1) / (1 << 29) })
}

func timeFormula[T float32 | float64](b *testing.B, cores int, sides []int, text string) {
	b.Run(fmt.Sprintf("Clove/%T/%d/%v/%s", T(0), cores, sides, text), func(b *testing.B) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		dev, last := open(b), sides[len(sides)-2:]
		x, y := from(b, dev, filled[T](sides[0]*sides[1], 0), sides[:2]...), from(b, dev, filled[T](last[0]*last[1], 1), last...)
		e := formula.Expr(text, formula.Vars{"x": x, "y": y})
		reportBest(b, func() {
			result, err := nd.Eval(b.Context(), dev, e)
			check(b, err)
			check(b, result.Close())
		})
	})
}

// timeProgram times one run of a compiled program that stores a formula of two short rows.
func timeProgram(b *testing.B, n int, text string) {
	b.Run(fmt.Sprintf("Clove/float64/%d/%v/%s", runtime.GOMAXPROCS(0), []int{1, n}, text), func(b *testing.B) {
		dev, vars := open(b), formula.Vars{}
		for seed, name := range []string{"x", "y", "z"} {
			vars[name] = from(b, dev, filled[float64](n, seed), 1, n)
		}
		program, err := formula.Compile(b.Context(), dev, "z[:] = "+text, vars)
		check(b, err)
		defer program.Close()
		reportBest(b, func() { check(b, program.Run(b.Context(), nil)) })
	})
}

func timeGonum[T float32 | float64](b *testing.B, sides []int, gemm func(_, _ blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)) {
	b.Run(fmt.Sprintf("gonum/%T/%d/%v/x@y", T(0), runtime.GOMAXPROCS(0), sides), func(b *testing.B) {
		m, k, n := sides[0], sides[1], sides[2]
		x, y, z := filled[T](m*k, 0), filled[T](k*n, 1), make([]T, m*n)
		reportBest(b, func() { gemm(blas.NoTrans, blas.NoTrans, m, n, k, 1, x, k, y, n, 0, z, n) })
	})
}

// reportBest adds the shortest time, which other work on the machine disturbs least.
func reportBest(b *testing.B, work func()) {
	work() // touches the memory
	best := time.Hour
	for b.Loop() {
		start := time.Now()
		work()
		best = min(best, time.Since(start))
	}
	b.ReportMetric(float64(best), "best-ns")
}
