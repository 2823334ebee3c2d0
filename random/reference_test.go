package random_test

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

// reference is the file that scripts/random_fixtures.py wrote.
type reference struct {
	Counters   []scenario
	Substreams []struct {
		Parent, Child string
		ID            uint64
	}
	Uniforms map[string]string
	Ranlux   []struct {
		scenario
		Seed       uint64
		P, Streams int
	}
	GSL []struct {
		Seed   uint64
		Level  int
		Digest string
	}
}

// A scenario is a generator's state, draws made in turn, and its state after them.
type scenario struct {
	Start, End string
	Draws      []recorded
}

type recorded struct{ Kind, Type, A, B, Values string }

func loadReference(t testing.TB) (r reference) {
	t.Helper()
	check(t, json.Unmarshal(must(os.ReadFile("testdata/streams.json"))(t), &r))
	return r
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func restore(t testing.TB, state string) *random.Generator {
	t.Helper()
	var g random.Generator
	check(t, g.UnmarshalText([]byte(state)))
	return &g
}

func digest[T any](t testing.TB, values []T) string {
	return fmt.Sprintf("%x", sha256.Sum256(must(binary.Append(nil, binary.LittleEndian, values))(t)))
}

func (r recorded) dtype() nd.DType {
	return map[string]nd.DType{
		"bool": nd.Bool, "int8": nd.Int8, "int32": nd.Int32, "int64": nd.Int64, "uint32": nd.Uint32, "uint64": nd.Uint64,
		"float32": nd.Float32, "float64": nd.Float64,
	}[r.Type]
}

func (r recorded) count() int { return len(strings.Fields(r.Values)) }

func (r recorded) floats(t testing.TB) (a, b float64) {
	return must(strconv.ParseFloat(r.A, 64))(t), must(strconv.ParseFloat(r.B, 64))(t)
}

func (r recorded) signed(t testing.TB) (a, b int64) {
	return must(strconv.ParseInt(r.A, 10, 64))(t), must(strconv.ParseInt(r.B, 10, 64))(t)
}

func (r recorded) unsigned(t testing.TB) (a, b uint64) {
	return must(strconv.ParseUint(r.A, 10, 64))(t), must(strconv.ParseUint(r.B, 10, 64))(t)
}

// drawFrom makes the recorded draw, with parameters that are Go scalars or else arrays.
func (r recorded) drawFrom(t testing.TB, g *random.Generator, n int, arrays bool) nd.Expr {
	switch {
	case r.Kind == "integers" && r.Type == "uint64":
		a, b := r.unsigned(t)
		return drawWith(t, r, g, n, arrays, a, b)
	case r.Kind == "integers":
		a, b := r.signed(t)
		return drawWith(t, r, g, n, arrays, a, b)
	}
	a, b := r.floats(t)
	return drawWith(t, r, g, n, arrays, a, b)
}

func drawWith[T int64 | uint64 | float64](t testing.TB, r recorded, g *random.Generator, n int, arrays bool, a, b T) nd.Expr {
	if arrays {
		dev := ndtest.Device(t)
		return call(r, g, n, ndtest.From(t, dev, []T{a}), ndtest.From(t, dev, []T{b}))
	}
	return call(r, g, n, a, b)
}

func call[T nd.Operand](r recorded, g *random.Generator, n int, a, b T) nd.Expr {
	switch r.Kind {
	case "bits":
		return random.Bits(g, r.dtype(), n)
	case "uniform":
		return random.Uniform(g, r.dtype(), a, b, n)
	case "normal":
		return random.Normal(g, r.dtype(), a, b, n)
	case "exponential":
		return random.Exponential(g, r.dtype(), a, n)
	case "bernoulli":
		return random.Bernoulli(g, a, n)
	case "integers":
		return random.Integers(g, r.dtype(), a, b, n)
	}
	return random.Permutation(g, n)
}

func (r recorded) fill(t testing.TB, g *random.Ranlux, dst *nd.Array) error {
	a, b := r.floats(t)
	switch ctx := t.Context(); {
	case r.Kind == "bits":
		return g.Bits(ctx, dst)
	case r.Kind == "uniform":
		return g.Uniform(ctx, dst, a, b)
	case r.Kind == "normal":
		return g.Normal(ctx, dst, a, b)
	case r.Kind == "exponential":
		return g.Exponential(ctx, dst, a)
	case r.Kind == "bernoulli":
		return g.Bernoulli(ctx, dst, a)
	case r.Kind == "permutation":
		return g.Permutation(ctx, dst)
	case r.Type == "uint64":
		low, high := r.unsigned(t)
		return g.UnsignedIntegers(ctx, dst, low, high)
	}
	low, high := r.signed(t)
	return g.Integers(t.Context(), dst, low, high)
}

// elements downloads v without a cast, which would cost a kernel of its own.
func elements(t testing.TB, v nd.Value) []string {
	t.Helper()
	switch v.DType() {
	case nd.Bool:
		return strings.Fields(strings.NewReplacer("true", "1", "false", "0").Replace(printed[bool](t, v)))
	case nd.Int8:
		return strings.Fields(printed[int8](t, v))
	case nd.Int32:
		return strings.Fields(printed[int32](t, v))
	case nd.Int64:
		return strings.Fields(printed[int64](t, v))
	case nd.Uint32:
		return strings.Fields(printed[uint32](t, v))
	case nd.Uint64:
		return strings.Fields(printed[uint64](t, v))
	case nd.Float32:
		return strings.Fields(printed[float32](t, v))
	}
	return strings.Fields(printed[float64](t, v))
}

func printed[T any](t testing.TB, v nd.Value) string {
	t.Helper()
	return strings.Trim(fmt.Sprint(ndtest.Get[T](t, ndtest.Device(t), v)), "[]")
}

// compare allows normal and exponential numbers the manual's tolerance, and the rest none.
func (r recorded) compare(t *testing.T, v nd.Value) {
	t.Helper()
	got, want := elements(t, v), strings.Fields(r.Values)
	if v.DType() != r.dtype() || len(got) != len(want) {
		t.Fatalf("%s %s has %d elements of %v", r.Kind, r.Type, len(got), v.DType())
	}
	for i := range want {
		same := got[i] == want[i]
		if r.dtype().Kind() == 'f' {
			x, y := must(strconv.ParseFloat(got[i], 8*r.dtype().Size()))(t), must(strconv.ParseFloat(want[i], 64))(t)
			same = x == y
			if a, _ := r.floats(t); r.Kind == "normal" {
				same = math.Abs(x-y) <= tolerance(r.dtype())*(math.Abs(a)+math.Abs(y-a))
			} else if r.Kind == "exponential" {
				same = math.Abs(x-y) <= tolerance(r.dtype())*y
			}
		}
		if !same {
			t.Fatalf("%s %s (%s, %s): element %d is %s, want %s", r.Kind, r.Type, r.A, r.B, i, got[i], want[i])
		}
	}
}

func tolerance(t nd.DType) float64 {
	if t == nd.Float32 {
		return 1e-6
	}
	return 2e-15
}

// everything reports whether to run the cases that cost a driver kernels of their
// own. The host engine builds none.
func everything(t testing.TB) bool { return ndtest.IsFull() || ndtest.IsHost(ndtest.Device(t)) }

func skipDrivers(t *testing.T) {
	if !everything(t) {
		t.Skip("runs on the host engine, or with CLOVE_TEST_FULL=1")
	}
}

// affordable picks the draws that every driver runs.
func (r recorded) affordable(t testing.TB, g *random.Generator, arrays bool) bool {
	switch {
	case everything(t):
		return true
	case strings.HasPrefix(g.String(), "threefry"):
		return !arrays && r.Kind == "bits" && r.Type == "uint32"
	case arrays:
		return r.Kind == "normal" && r.Type == "float32"
	}
	return r.Kind != "permutation" && r.Type != "int8" && (r.Kind != "integers" || r.Type == "int32" || r.Type == "int64")
}

func TestDrawsMatchTheReference(t *testing.T) {
	for _, arrays := range []bool{false, true} {
		for i, s := range loadReference(t).Counters {
			t.Run(fmt.Sprintf("arrays=%v/%d", arrays, i), func(t *testing.T) {
				g := restore(t, s.Start)
				for _, r := range s.Draws {
					if draw := r.drawFrom(t, g, r.count(), arrays); r.affordable(t, g, arrays) {
						r.compare(t, draw)
					}
				}
				if g.String() != s.End {
					t.Errorf("the state is\n%s, want\n%s", g, s.End)
				}
			})
		}
	}
}

func TestSeedsAndSubstreamsMatchTheReference(t *testing.T) {
	ref := loadReference(t)
	for i, g := range []*random.Generator{random.New(0x0123456789abcdef), random.NewThreefry(0x0123456789abcdef)} {
		if g.String() != ref.Counters[i].Start {
			t.Errorf("got %s, want %s", g, ref.Counters[i].Start)
		}
	}
	for _, s := range ref.Substreams {
		if got := restore(t, s.Parent).Substream(s.ID).String(); got != s.Child {
			t.Errorf("substream %d of %s is\n%s, want\n%s", s.ID, s.Parent, got, s.Child)
		}
	}
}

func skipSimulator(t *testing.T) {
	if ndtest.IsSimulator(ndtest.Device(t)) && !ndtest.IsFull() {
		t.Skip("slow on a simulator: runs with CLOVE_TEST_FULL=1")
	}
}

func TestOneSeedGivesTheSameUniformsOnEveryDevice(t *testing.T) {
	skipSimulator(t)
	host := must(nd.Open("host"))(t)
	defer host.Close()
	want := loadReference(t).Uniforms
	for _, dev := range []*nd.Device{host, ndtest.Device(t)} {
		for name, g := range map[string]*random.Generator{"philox4x32-10": random.New(42), "threefry4x32-20": random.NewThreefry(42)} {
			if got := digest(t, ndtest.Get[float32](t, dev, random.Uniform(g, nd.Float32, -1, 2.3, 100_000))); got != want[name] {
				t.Errorf("%s on %s has the digest %s, want %s", name, dev, got, want[name])
			}
		}
	}
}

func TestNormalsAndExponentialsAgreeWithTheHost(t *testing.T) {
	dev, host := ndtest.Driver(t), must(nd.Open("host"))(t)
	defer host.Close()
	g, n := random.New(1), sampleSize(t, false)
	for _, dtype := range []nd.DType{nd.Float32, nd.Float64} {
		for _, draw := range []nd.Expr{random.Normal(g, dtype, 0, 1, n), random.Exponential(g, dtype, 1, n)} {
			want := ndtest.Get[float64](t, host, draw)
			for i, x := range floats(t, draw) {
				if miss := math.Abs(x - want[i]); miss > tolerance(dtype)*math.Abs(want[i]) || math.IsNaN(miss) {
					t.Fatalf("%v element %d is %v on %s, and %v on the host", dtype, i, x, dev, want[i])
				}
			}
		}
	}
}

// These are from Random123, by D. E. Shaw Research.
func TestPublishedKnownAnswers(t *testing.T) {
	const zero, pi = "00000000000000000000000000000000", "0370734413198a2e85a308d3243f6a88"
	for _, c := range []struct{ algorithm, key, counter, want string }{
		{"philox4x32-10", zero[:16], zero, "[6627e8d5 e169c58d bc57ac4c 9b00dbd8]"},
		{"philox4x32-10", "299f31d0a4093822", pi, "[d16cfe09 94fdcceb 5001e420 24126ea1]"},
		{"threefry4x32-20", zero, zero, "[9c6ca96a e17eae66 fc10ecd4 5256a7d8]"},
		{"threefry4x32-20", "ec4e6c89082efa98299f31d0a4093822", pi, "[59cd1dbb b8879579 86b5d00c ac8b6d84]"},
	} {
		g := restore(t, fmt.Sprintf("%s key=%s counter=%s word=0", c.algorithm, c.key, c.counter))
		if got := fmt.Sprintf("%08x", ndtest.Get[uint32](t, ndtest.Device(t), random.Bits(g, nd.Uint32, 4))); got != c.want {
			t.Errorf("%s with key %s gives %s, want %s", c.algorithm, c.key, got, c.want)
		}
	}
}

func newRanlux(t testing.TB, seed uint64, options ...random.RanluxOption) *random.Ranlux {
	t.Helper()
	g := must(random.NewRanlux(ndtest.Device(t), seed, options...))(t)
	t.Cleanup(func() { check(t, g.Close()) })
	return g
}

func empty(t testing.TB, dtype nd.DType, shape ...int) *nd.Array {
	t.Helper()
	a := must(nd.Empty(ndtest.Device(t), dtype, shape...))(t)
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

func ranluxValues(t *testing.T, g *random.Ranlux, n int) []uint32 {
	t.Helper()
	dst := empty(t, nd.Uint32, n)
	check(t, g.Raw(t.Context(), dst))
	return ndtest.Get[uint32](t, ndtest.Device(t), dst)
}

func TestRanluxMatchesTheReference(t *testing.T) {
	for _, s := range loadReference(t).Ranlux {
		t.Run(fmt.Sprint(s.P), func(t *testing.T) {
			g := newRanlux(t, s.Seed, random.LuxuryP(s.P), random.RanluxStreams(s.Streams))
			if got := hex.EncodeToString(must(g.Save(t.Context()))(t)); got != s.Start {
				t.Fatalf("the first state is\n%s, want\n%s", got, s.Start)
			}
			g = must(random.RestoreRanlux(ndtest.Device(t), must(hex.DecodeString(s.Start))(t)))(t)
			defer g.Close()
			for i, r := range s.Draws {
				dst := empty(t, r.dtype(), r.count())
				if r.Kind == "permutation" && !everything(t) {
					check(t, g.Bits(t.Context(), dst)) // takes the same words, and needs no sort
					continue
				}
				check(t, r.fill(t, g, dst))
				r.compare(t, dst)
				if i == len(s.Draws)/2 {
					g = must(random.RestoreRanlux(ndtest.Device(t), must(g.Save(t.Context()))(t)))(t)
					defer g.Close()
				}
			}
			if got := hex.EncodeToString(must(g.Save(t.Context()))(t)); got != s.End {
				t.Errorf("the last state is\n%s, want\n%s", got, s.End)
			}
		})
	}
}

func TestRanluxStreamZeroIsGSLs(t *testing.T) {
	skipSimulator(t)
	for _, c := range loadReference(t).GSL {
		if got := digest(t, ranluxValues(t, newRanlux(t, c.Seed, random.Luxury(c.Level), random.RanluxStreams(1)), 2000)); got != c.Digest {
			t.Errorf("seed %d at level %d has the digest %s, want %s", c.Seed, c.Level, got, c.Digest)
		}
	}
	if got := ranluxValues(t, newRanlux(t, 314159265, random.Luxury(3), random.RanluxStreams(2)), 20_000)[2*9999]; got != 12077992 {
		t.Errorf("at level 3 the 10,000th value is %d, want 12077992", got)
	}
	if got := ranluxValues(t, newRanlux(t, 314159265, random.RanluxStreams(1)), 10_000)[9999]; got != 165942 {
		t.Errorf("at the default level the 10,000th value is %d, want 165942", got)
	}
}
