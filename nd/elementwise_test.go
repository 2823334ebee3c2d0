package nd_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// family is cases that differ only in the value of a weak scalar, and so can
// share a kernel.
type family []*ufuncCase

func familiesOf(cases []*ufuncCase) []family {
	var families []family
	index := map[string]int{}
	for _, c := range cases {
		key := fmt.Sprint(c.Func, c.Loop)
		if c.Want != nil {
			key += c.Want.Type
		}
		for _, arg := range c.Args {
			if key += " "; !arg.Weak {
				key += fmt.Sprint(arg.Type, arg.Shape, arg.At)
			}
		}
		if _, ok := index[key]; !ok {
			index[key] = len(families)
			families = append(families, nil)
		}
		families[index[key]] = append(families[index[key]], c)
	}
	return families
}

// mergeByLoop casts operands to the types of their loops, on the host, and joins
// the cases of each loop end to end. A driver then has 1,400 expressions to compile
// rather than 10,000. The AsType cases check its casts of the same values.
func (r *ufuncRun) mergeByLoop(t *testing.T, cases []*ufuncCase) (merged []family, rest []*ufuncCase) {
	dev, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	host, index, serial := &ufuncRun{dev: dev, arrays: map[string]*nd.Array{}}, map[string]int{}, 0
	fresh := func(dtype string) *ufuncValue {
		serial--
		return &ufuncValue{Type: dtype, Shape: []int{0}, At: serial}
	}
	for _, c := range cases {
		if c.Loop == nil {
			rest = append(rest, c)
			continue
		}
		key, n := fmt.Sprint(c.Func, c.Loop), c.Want.count()
		if _, ok := index[key]; !ok {
			index[key] = len(merged)
			merged = append(merged, nil)
		}
		f := &merged[index[key]]
		if len(*f) == 0 || (*f)[len(*f)-1].Want.count()+n > r.length {
			*f = append(*f, &ufuncCase{Func: c.Func, Want: fresh(c.Want.Type)})
			for _, dtype := range c.Loop {
				(*f)[len(*f)-1].Args = append((*f)[len(*f)-1].Args, fresh(dtype))
			}
		}
		into := (*f)[len(*f)-1]
		for i, arg := range c.Args {
			dtype := ufuncTypes[c.Loop[i]]
			data := make([]byte, n*dtype.Size())
			if err := nd.ReadBytes(t.Context(), dev, data, host.operand(t, arg, arg.Shape).AsType(dtype).BroadcastTo(n)); err != nil {
				t.Fatal(err)
			}
			into.Args[i].extend(data, n)
		}
		for _, i := range c.Want.Unchecked {
			into.Want.Unchecked = append(into.Want.Unchecked, into.Want.count()+i)
		}
		into.Want.extend(c.Want.data, n)
	}
	return merged, rest
}

func (v *ufuncValue) extend(data []byte, n int) {
	v.data = append(v.data, data[:n*ufuncTypes[v.Type].Size()]...)
	v.Shape[0] += n
}

// evaluateFamilies takes one case from every family at a time.
func (r *ufuncRun) evaluateFamilies(t *testing.T, families []family) {
	rounds := len(slices.MaxFunc(families, func(a, b family) int { return len(a) - len(b) }))
	for round := range rounds {
		var cases []*ufuncCase
		for _, f := range families {
			cases = append(cases, f[min(round, len(f)-1)])
		}
		r.evaluate(t, cases)
	}
}

// Drivers compile one program at a time in a process, so a full run is quicker in several.
var (
	shards = flag.Int("elementwise.shards", 1, "the number of processes that share the fixtures")
	shard  = flag.Int("elementwise.shard", 0, "which of those processes this is, from 0")

	everyPair = flag.Bool("elementwise.pairs", false, "in a full run, compile every pair of types rather than every loop and cast")
)

// Types, shapes and refusals are checked for every case on every device. So are
// values on the host engine; a driver, which must compile each case, checks a
// sample unless CLOVE_TEST_FULL is set. With -v, the test logs the largest errors.
func TestElementwiseMatchesNumPy(t *testing.T) {
	const batch, sample = 16, 5
	r := &ufuncRun{dev: ndtest.Device(t), length: 1301, arrays: map[string]*nd.Array{}, worst: map[string]float64{}}
	t.Cleanup(func() {
		for _, a := range r.arrays {
			_ = a.Close()
		}
		for _, key := range slices.Sorted(maps.Keys(r.worst)) {
			t.Logf("largest error of %s: %.3g ULP", key, r.worst[key])
		}
	})
	cases := slices.DeleteFunc(loadUfuncCases(t), func(c *ufuncCase) bool { return !r.checkType(t, c) })
	var families []family
	if !ndtest.IsHost(r.dev) && ndtest.IsFull() && !*everyPair {
		families, cases = r.mergeByLoop(t, cases)
	}
	groups := map[string][]family{}
	for _, f := range append(families, familiesOf(cases)...) {
		groups[f.group()] = append(groups[f.group()], f)
	}
	random, serial := rand.New(rand.NewPCG(1, 2)), 0
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group, size := groups[name], batch
		if name == "refused" {
			size = 1
		}
		if !ndtest.IsHost(r.dev) && !ndtest.IsFull() {
			random.Shuffle(len(group), func(i, j int) { group[i], group[j] = group[j], group[i] })
			group = group[:min(size, sample)]
		}
		for i, families := range slices.Collect(slices.Chunk(group, size)) {
			if serial++; serial%*shards != *shard {
				continue
			}
			t.Run(fmt.Sprintf("%s-%d", name, i), func(t *testing.T) {
				t.Parallel()
				r.evaluateFamilies(t, families)
			})
		}
	}
}

// group names the subtests that a family belongs to. Those called "loops" are
// enough to run every operation and cast in every type. They keep complex numbers
// apart, since one of those stops a whole kernel from using vectors.
func (f family) group() string {
	c := f[0]
	last := c.Args[len(c.Args)-1]
	switch first := c.Args[max(len(c.Args)-2, 0)]; {
	case c.Want == nil:
		return "refused"
	case len(c.Want.Shape) != 1:
		return "shapes"
	case slices.ContainsFunc(c.Args, func(arg *ufuncValue) bool { return arg.Weak }):
		return "weak"
	case first.Type != last.Type && (c.Func != "Ldexp" || last.Type != "int32"):
		return "mixed"
	case strings.HasPrefix(first.Type, "complex") || strings.HasPrefix(c.Want.Type, "complex"):
		return "loops-complex"
	case first.Type == "float32" || first.Type == "float64":
		return "loops-" + first.Type
	case first.Type == "float16" && realTolerances[c.Func] == 0, !strings.HasPrefix(c.Want.Type, "float"), strings.HasPrefix(c.Func, "AsType"):
		return "loops-other"
	}
	return "mixed"
}
