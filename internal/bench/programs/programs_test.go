package programs

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clove/clove/nd"
)

func openHost(t *testing.T) *nd.Device {
	t.Helper()
	dev, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dev.Close() })
	return dev
}

func agrees(got, want Summary) bool {
	tolerance := map[string]float64{"float32": 2e-5, "float64": 1e-12}[want.DType]
	near := func(a, b float64) bool {
		return math.Abs(a-b) <= max(tolerance, 1e-15)*max(math.Abs(b), want.Magnitude)
	}
	return got.DType == want.DType && slices.Equal(got.Shape, want.Shape) &&
		near(got.Magnitude, want.Magnitude) && slices.EqualFunc(got.Samples, want.Samples, near)
}

// A driver would build some 500 kernels, so it is tested only in a full run.
func TestEveryProgramGivesNumPysResults(t *testing.T) {
	dev := openHost(t)
	if os.Getenv("CLOVE_TEST_FULL") != "" {
		var err error
		if dev, err = nd.Open(""); err != nil {
			t.Fatal(err)
		}
		defer dev.Close()
	}
	data, err := os.ReadFile("testdata/numpy.json")
	if err != nil {
		t.Fatal(err)
	}
	var answers []Measurement
	if err := json.Unmarshal(data, &answers); err != nil {
		t.Fatal(err)
	}
	all, err := Choose(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range all {
		t.Run(p.Name, func(t *testing.T) {
			i := slices.IndexFunc(answers, func(m Measurement) bool { return m.Name == p.Name && m.Digest == p.digest })
			if i < 0 {
				t.Fatal("NumPy has not run this text; run scripts/peers/programs.py fixture")
			}
			in, err := p.instantiate(t.Context(), dev, Tiny)
			if err != nil {
				t.Fatal(err)
			}
			defer in.close()
			got, _, err := in.summaries()
			if err != nil || !slices.EqualFunc(got, answers[i].Results, agrees) {
				t.Errorf("got %v, %v\nwant %v", got, err, answers[i].Results)
			}
		})
	}
	if held := dev.Stats().InUse; held != 0 {
		t.Errorf("%d bytes are still in use", held)
	}
}

func TestNoKindIsMoreThanATenthOfTheSuite(t *testing.T) {
	suite, err := Choose([]string{"suite"})
	if err != nil || len(suite) < 40 {
		t.Fatalf("%d programs: %v", len(suite), err)
	}
	kinds := map[string]int{}
	for _, p := range suite {
		if kinds[p.Kind]++; 10*kinds[p.Kind] > len(suite) {
			t.Errorf("%s is one too many of the kind %q", p.Name, p.Kind)
		}
	}
}

func programsOf(t *testing.T, texts ...string) []Program {
	t.Helper()
	folder := fstest.MapFS{}
	for i, text := range texts {
		const header = "# A test.\n# kind: test\n# gpu: n=9\n# cpu: n=9\n# tiny: n=1000\nx = noise(1, (n,))\n\n# program\n"
		folder["set/"+string(rune('a'+i))+".py"] = &fstest.MapFile{Data: []byte(header + text + "\n")}
	}
	all, err := load(folder)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAProgramThatFailsDoesNotStopTheNext(t *testing.T) {
	var got []Measurement
	err := Run(t.Context(), openHost(t), programsOf(t, "sinn(x)", "np.cumsum(x.astype(np.float64))[::2] + 1"),
		Options{Size: Tiny}, func(m Measurement) { got = append(got, m) })
	if err == nil || !strings.HasSuffix(err.Error(), "failed: a") || len(got) != 2 || !strings.Contains(got[0].Error, "sinn") {
		t.Fatalf("%v: %+v", err, got)
	}
	if m := got[1]; m.Error != "" || m.Ms <= 0 || m.Launches < 2 || m.Temporary != 8000 || m.TemporaryTarget != 64<<20 {
		t.Errorf("got %+v", m)
	}
}
