package stream_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/interpreter"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
	"github.com/clove/clove/stream"
)

// operands has the same arrays twice. Evaluation on loaded ones is tested against NumPy in
// package formula, and is the oracle here.
type operands struct{ loaded, streamed formula.Vars }

func define[T any](t testing.TB, dev *nd.Device, o operands, name string, data []T, shape ...int) {
	o.loaded[name], o.streamed[name] = ndtest.From(t, dev, data, shape...), stream.From(data, shape...)
}

func evaluator(t *testing.T, dev *nd.Device, options ...stream.Option) interpreter.Evaluator {
	return func(v nd.Value) (*nd.Array, error) { return stream.Eval(t.Context(), dev, v, options...) }
}

// difference compares a formula's streamed results, as arrays and through a slice, with the loaded.
func (o operands) difference(t *testing.T, dev *nd.Device, text string, chunk stream.ChunkBytes) error {
	ctx := t.Context()
	o = operands{maps.Clone(o.loaded), maps.Clone(o.streamed)}
	o.loaded["rng"], o.streamed["rng"] = random.New(1), random.New(1)
	wants, err := formula.EvalAll(ctx, dev, text, o.loaded)
	if err != nil {
		return err
	}
	return interpreter.Stream(ctx, dev, text, o.streamed, evaluator(t, dev, chunk), func(values []nd.Value) error {
		gots, err := stream.EvalAll(ctx, dev, values, chunk)
		if err != nil {
			return err
		}
		for i, got := range gots {
			defer got.Close()
			defer wants[i].Close()
			if got.DType() != wants[i].DType() || !slices.Equal(got.Shape(), wants[i].Shape()) {
				return fmt.Errorf("got %v %v, want %v %v", got.DType(), got.Shape(), wants[i].DType(), wants[i].Shape())
			}
			want, inSlice := ndtest.Get[complex128](t, dev, wants[i]), make([]complex128, got.Size())
			if err := stream.Read(ctx, dev, inSlice, values[i], chunk); err != nil {
				return err
			}
			for _, elements := range [][]complex128{ndtest.Get[complex128](t, dev, got), inSlice} {
				for k, g := range elements {
					w := want[k]
					if agree := g == w || cmplx.IsNaN(g) && cmplx.IsNaN(w) || cmplx.Abs(g-w) <= 1e-11*(1+cmplx.Abs(w)); !agree {
						return fmt.Errorf("element %d of result %d is %v, want %v", k, i, g, w)
					}
				}
			}
		}
		return nil
	})
}

func wide(xs []float32) []float64 {
	ys := make([]float64, len(xs))
	for i, x := range xs {
		ys[i] = float64(x)
	}
	return ys
}

type particle struct {
	Kind int8       `nd:"kind"`
	At   [3]float64 `nd:"at"`
}

func TestFormulasGiveWhatTheyDoUnstreamed(t *testing.T) {
	dev, o := onHost(t), operands{formula.Vars{}, formula.Vars{}}
	holes, particles := wide(wholeNumbers(23*6*5, 2)), make([]particle, 300)
	for i := 97; i < len(holes); i += 41 {
		holes[i] = math.NaN()
	}
	for i := range particles {
		particles[i] = particle{int8(i), [3]float64{float64(i), float64(-2 * i), 7}}
	}
	define(t, dev, o, "x", wide(wholeNumbers(23*6*5, 1)), 23, 6, 5)
	define(t, dev, o, "n", holes, 23, 6, 5)
	define(t, dev, o, "m", wide(wholeNumbers(150*7, 3)), 150, 7)
	define(t, dev, o, "wide", wide(wholeNumbers(3*1100, 4)), 3, 1100)
	define(t, dev, o, "v", wide(wholeNumbers(150, 5)))
	define(t, dev, o, "long", wide(wholeNumbers(9000, 6)))
	define(t, dev, o, "none", []float64{}, 0, 4)
	define(t, dev, o, "p", particles)
	o.loaded["w"] = ndtest.From(t, dev, wide(wholeNumbers(7*6, 7)), 7, 6)
	o.streamed["w"] = o.loaded["w"]

	texts := []string{
		"x", "x, x, 3", "x.T", "x[::-2, 1:4, ::3]", "x[7]", "m * v[:, None] + w[:, 0]", "x - mean(x)", "(x - mean(x, axis=0)) / std(x, axis=0)",
		"wide[:, 5:9]", "wide[::-1, ::-700]", "wide.T * 2", "wide[:, :3] + wide[:, -3:]", "diagonal(m[40:])", "diagonal(abs(m)[40:])",
		"diff(m, 2, axis=0)", "(x + 1).reshape(30, 23)", "(x + 1).T.ravel()", "(m * 2).reshape(2, -1)[:, ::5]", "sort(m).ravel()[3:]",
		"concatenate([zeros((99, 7)), m, m[:0], -m])", "stack([v, -v], axis=1)", "pad(m, 2)", "roll(m, 3, axis=1)", "repeat(m, 2, axis=1)",
		"m[:, [3, 0]]", "w[abs(v).astype(int) % 7]", "v[argsort(v)]", "where(m > 0, m, arange(7))", "m + arange(1050).reshape(150, 7)",
		"m + normal(size=m.shape)", "uniform(v, v + 1)", "modf(m / 8)", "m.view(uint16)[:, 3::4]", "(m + 1j).view(float64)",
		"p['at'][:, 1] + p['kind']", "sum(p['at'], axis=0)", "none * 2", "sum(none, axis=0)", "sum(x[:0])",
		"dot(v, v)", "vdot(m, m)", "m @ w", "m.T @ m", "v @ m", "m @ m.T", "(m > 90).T @ (m < -90)", "sign(m).astype(float16).T @ sign(m).astype(float16)",
		"linalg.norm(x)", "linalg.norm(m, 1)", "linalg.norm(m, inf, axis=0)", "sum(x.astype(int8), dtype=int8)", "max(x + 1j*n)", "argmin(x + 1j*x.T.reshape(x.shape))",
		"argmax(x > 95)", "sum(x > 0, dtype=bool)", "max(x.astype(float16))", "sum(max(x, axis=1) ** 2)",
		"histogram(x)", "histogram(n, 7, (-50, 60))", "histogram(m, [-90, 0, 1, 50])", "histogram(long, 5, weights=long)", "histogram(v, 5, weights=v)",
		"bincount(abs(long).astype(int))", "bincount(abs(long).astype(int), long)", "searchsorted(sort(v), m)",
		"sort(m)", "argsort(m, axis=0)", "cumsum(m, axis=1)", "cumsum(m, axis=0)", "median(m, axis=1)", "m - median(m[:, 0])", "x * int(max(v))",
	}
	for _, axis := range []string{"None", "0", "1", "2", "(0, 2)"} {
		for _, name := range []string{"sum", "min", "max", "mean", "var", "std", "argmin", "argmax"} {
			if name[0] != 'a' || axis != "(0, 2)" {
				texts = append(texts, fmt.Sprintf("%s(x, axis=%s), %[1]s(n, axis=%[2]s), nan%[1]s(n, axis=%[2]s)", name, axis))
			}
		}
		texts = append(texts, fmt.Sprintf("prod(1 + x/500, axis=%s), nanprod(1 + n/500, axis=%[1]s), any(x > 98, axis=%[1]s), "+
			"all(x < 99, axis=%[1]s), count_nonzero(x > 0, axis=%[1]s)", axis))
	}
	for _, text := range texts {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			for _, chunk := range []stream.ChunkBytes{1200, 1 << 20} {
				if err := o.difference(t, dev, text, chunk); err != nil {
					t.Errorf("in chunks of %d: %v", chunk, err)
				}
			}
		})
	}
}

func TestRandomChainsGiveWhatTheyDoUnstreamed(t *testing.T) {
	dev, o := onHost(t), operands{formula.Vars{}, formula.Vars{}}
	define(t, dev, o, "x", wide(wholeNumbers(12*6*8, 1)), 12, 6, 8)
	steps := []string{
		"x + 1", "x.T", "x[::-1]", "x[:, ::2]", "x[..., ::-3]", "moveaxis(x, 0, 1)", "x - x[:1]", "x + x[::-1, :, ::-1]",
		"x.reshape(x.shape[2], x.shape[0], -1)", "x.reshape(1, -1, x.shape[1])", "x - max(x)", "x - sum(x, axis=0)",
		"x - min(x, axis=2, keepdims=True)", "sum(x, axis=1)[:, None]", "argmax(x, axis=0)[None]", "sort(x)", "cumsum(x, axis=1)",
		"concatenate([x, -x[:1]])", "concatenate([x[..., :1], x], axis=2)", "x[:, [0, -1]]", "sign(x) @ sign(x[0].T)",
	}
	rapid.Check(t, func(r *rapid.T) {
		text := ""
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 1, 5).Draw(r, "steps") {
			text += "x = " + step + "; "
		}
		if err := o.difference(t, dev, text+"x", stream.ChunkBytes(rapid.IntRange(600, 5000).Draw(r, "chunk"))); err != nil {
			r.Fatalf("%s: %v", text, err)
		}
	})
}

// With so little memory the results of rows do not fit, and are computed where they are needed.
func TestFormulasKeepWithinATightLimit(t *testing.T) {
	roomy, tight := onHost(t), onHost(t, nd.MemoryLimit(64<<10))
	data := wide(wholeNumbers(20_000*3, 1))
	loaded, unloaded := formula.Vars{"x": ndtest.From(t, roomy, data, -1, 3)}, formula.Vars{"x": stream.From(data, -1, 3)}
	for _, text := range []string{
		"sum(x, axis=1)", "x - max(x, axis=1, keepdims=True) - min(x, axis=0)", "argmin(x, axis=1)[::-1]", "sort(x)[:, 1]", "max(sum(x, axis=1))",
		"sum(x.reshape(3, -1), axis=0)", "x @ (x.T @ x)", "concatenate([zeros(30000), x[:9000, 0], zeros(90000)])", "cumsum(x, axis=1).ravel()",
		"median(x, axis=1)", "sum(x.reshape(100, -1), axis=0)", "argmax(x.reshape(2, 300, 100), axis=1)",
	} {
		got := read[float64](t, tight, formula.Expr(text, unloaded))
		if !slices.Equal(got, ndtest.Get[float64](t, roomy, formula.Expr(text, loaded))) {
			t.Errorf("%s differs", text)
		}
	}
}

func TestAFormulaPointsAtWhatCannotStream(t *testing.T) {
	dev := onHost(t, nd.MemoryLimit(64<<10))
	vars := formula.Vars{"x": stream.From(make([]float32, 1<<16))}
	_, err := formula.Eval(t.Context(), dev, "histogram(x)[0]", vars)
	ndtest.WantError(t, err, "compute it first with package stream")
	for text, column := range map[string]int{
		"sum(x) + median(2*x)": 10, "y = x.cumsum(); max(y)": 7, "mean(x[x > 0])": 8, "zeros(int(sort(x)[0]))": 11, "1 + unique(x)": 5,
	} {
		err := interpreter.Stream(t.Context(), dev, text, vars, evaluator(t, dev), func(values []nd.Value) error {
			_, err := stream.EvalAll(t.Context(), dev, values)
			return err
		})
		ndtest.WantError(t, err, "cannot be streamed")
		if e, ok := errors.AsType[*interpreter.Error](err); !ok || e.Column != column || !errors.Is(err, nd.ErrOutOfMemory) {
			t.Errorf("%s: got %v, want column %d", text, err, column)
		}
	}
}
