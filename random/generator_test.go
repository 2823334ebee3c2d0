package random_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

func words(t *testing.T, g *random.Generator, n int) []uint64 {
	t.Helper()
	return ndtest.Get[uint64](t, ndtest.Device(t), random.Bits(g, nd.Uint64, n))
}

func TestBuildingADrawAdvancesAndEvaluatingDoesNot(t *testing.T) {
	g, again := random.New(5), random.New(5)
	draw := random.Bits(g, nd.Uint64, 9)
	second := words(t, g, 9)
	first := ndtest.Get[uint64](t, ndtest.Device(t), draw)
	if slices.ContainsFunc(first, func(x uint64) bool { return slices.Contains(second, x) }) {
		t.Errorf("two draws share a value: %x and %x", first, second)
	}
	if !slices.Equal(ndtest.Get[uint64](t, ndtest.Device(t), draw), first) {
		t.Error("a second evaluation gave other values")
	}
	if !slices.Equal(words(t, again, 9), first) || !slices.Equal(words(t, again, 9), second) {
		t.Error("a new generator with the same seed did not repeat both draws")
	}
}

func TestCounterCarriesThroughAllItsWords(t *testing.T) {
	at := func(counter string) []uint64 {
		return words(t, restore(t, "philox4x32-10 key=0000000000000001 counter="+strings.Repeat("0", 32-len(counter))+counter+" word=0"), 4)
	}
	for digits := 8; digits <= 32; digits += 8 {
		next := "1" + strings.Repeat("0", digits)
		after := at(next[max(0, len(next)-32):])
		if across := at(strings.Repeat("f", digits)); !slices.Equal(across[2:], after[:2]) {
			t.Errorf("no carry out of %d bits", 4*digits)
		}
		if same := slices.Equal(after, at("0")); same != (digits == 32) {
			t.Errorf("draws at 0 and 2^%d: the same is %v", 4*digits, same)
		}
	}
}

func TestSkipEqualsDrawing(t *testing.T) {
	g := random.New(3)
	g.Skip(0, 50)
	if want := words(t, random.New(3), 104)[100:]; !slices.Equal(words(t, g, 4), want) {
		t.Error("skipping 50 blocks is not drawing 100 words of 64 bits")
	}
	g.Skip(7, math.MaxUint64)
	if want := "counter=00000000000000080000000000000033"; !strings.Contains(g.String(), want) {
		t.Errorf("got %s, want %s", g, want)
	}
}

func TestSourceReadsTheSameStream(t *testing.T) {
	skipDrivers(t)
	for _, create := range []func(uint64) *random.Generator{random.New, random.NewThreefry} {
		all := words(t, create(9), 16)
		g := create(9)
		r := rand.New(g)
		got := []uint64{r.Uint64(), r.Uint64(), r.Uint64()}
		got = append(got, restore(t, g.String()).Uint64())
		g.Skip(0, 2)
		got = append(got, r.Uint64(), r.Uint64())
		got = append(got, words(t, g, 1)...) // starts a new block, and uses it up
		got = append(got, r.Uint64())
		if want := []uint64{all[0], all[1], all[2], all[3], all[7], all[8], all[10], all[12]}; !slices.Equal(got, want) {
			t.Errorf("got %x, want %x", got, want)
		}
	}
}

func TestGoroutinesShareAGeneratorWithoutOverlap(t *testing.T) {
	const workers, each = 8, 500
	g := random.New(1)
	got := make([]uint64, workers*each)
	var group sync.WaitGroup
	for part := range slices.Chunk(got, each) {
		group.Go(func() {
			for i := range part {
				part[i] = g.Uint64()
			}
		})
	}
	group.Wait()
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(words(t, random.New(1), len(got))))) {
		t.Error("the goroutines did not get each word once")
	}
}

func TestSubstreamIgnoresWhatWasDrawn(t *testing.T) {
	g := random.New(1)
	before := g.Substream(4).String()
	g.Reserve(1 << 40)
	g.Uint64()
	if after := g.Substream(4).String(); after != before {
		t.Errorf("got %s, then %s", before, after)
	}
}

func TestUnseededGeneratorsDifferAndCanBeSaved(t *testing.T) {
	g := random.NewUnseeded()
	saved := restore(t, g.String())
	if x := g.Uint64(); x == random.NewUnseeded().Uint64() || x != saved.Uint64() || !strings.HasPrefix(g.String(), "philox") {
		t.Errorf("the generator is %s", g)
	}
}

func TestStateTravelsInJSONAndGob(t *testing.T) {
	type checkpoint struct{ G *random.Generator }
	saved := checkpoint{random.NewThreefry(8).Substream(2)}
	saved.G.Uint64()
	var fromJSON, fromGob checkpoint
	check(t, json.Unmarshal(must(json.Marshal(saved))(t), &fromJSON))
	var buffer bytes.Buffer
	check(t, gob.NewEncoder(&buffer).Encode(saved))
	check(t, gob.NewDecoder(&buffer).Decode(&fromGob))
	fromEditor := restore(t, "\ufeff"+saved.G.String()+" \r\n")
	for range 3 {
		if x := saved.G.Uint64(); fromJSON.G.Uint64() != x || fromGob.G.Uint64() != x || fromEditor.Uint64() != x {
			t.Fatal("a restored generator went another way")
		}
	}
}

func TestBadStatesAreRefused(t *testing.T) {
	good := random.New(1).String()
	for text, want := range map[string]string{
		"":                 "not a saved generator",
		good[:60]:          "not a saved generator",
		good + "\n" + good: "not a saved generator",
		strings.Replace(good, "word=0", "word=1", 1):  "not a saved generator",
		strings.Replace(good, "philox", "mystery", 1): `"mystery4x32-10"`,
		strings.Replace(good, "key=0", "key=", 1):     "16 digits, not 15",
	} {
		g := random.New(2)
		if err := g.UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
		if g.String() != random.New(2).String() {
			t.Errorf("%q changed the generator", text)
		}
	}
}

func FuzzUnmarshalText(f *testing.F) {
	f.Add(random.New(1).String())
	f.Add(random.NewThreefry(1).Substream(1).String())
	f.Fuzz(func(t *testing.T, text string) {
		var g random.Generator
		if g.UnmarshalText([]byte(text)) == nil && restore(t, g.String()).Uint64() != g.Uint64() {
			t.Errorf("%q does not survive saving", text)
		}
	})
}
