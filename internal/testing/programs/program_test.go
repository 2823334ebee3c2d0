package programs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// program is arrays, and statements that read and write them.
type program struct {
	arrays []tensor
	// leaves has each array in its shape, and terms all that later terms may use.
	leaves, terms []*term
	statements    []statement
}

// statement evaluates its values together. With destinations, which are views of arrays, it
// assigns them; with indices as well it is a Put.
type statement struct {
	values, destinations []*term
	indices              *term
}

const (
	maxElements = 6000
	rounds      = 3
)

var shapes = [][]int{{1}, {7}, {1100}, {4, 4}, {3, 36}, {32, 32}, {70, 17}, {1, 64}, {9, 9}, {2, 3, 4}, {6, 1, 20}, {8, 8, 8}}

// newArray returns a view, with the given shape, of a part of a new array.
func (p *program) newArray(t *rapid.T, shape []int) *term {
	state, n := rapid.Uint32().Draw(t, "data"), sizeOf(shape)
	whole := &term{text: fmt.Sprint("array ", len(p.arrays)), shape: []int{n + 16*between(t, 0, 1)}, array: len(p.arrays)}
	p.arrays = append(p.arrays, tabulate(whole.shape, func([]int) int32 {
		state = state*1664525 + 1013904223
		return int32(state>>20) - 2048
	}))
	if whole.shape[0] > n {
		first := between(t, 0, 4)
		whole = moved(whole, fmt.Sprint("from ", first, " + 4*round"), []int{n}, func(round int, at []int) { at[0] += first + 4*round },
			func(round int, e nd.Expr) nd.Expr { return e.Slice("?:?", first+4*round, first+4*round+n) })
	}
	p.leaves = append(p.leaves, reshaped(whole, shape))
	return p.leaves[len(p.leaves)-1]
}

// shaped returns a term of a shape: a part of an earlier term or an array, if one is large enough.
func (p *program) shaped(t *rapid.T, shape []int) *term {
	larger := slices.DeleteFunc(slices.Concat(p.terms, p.leaves), func(x *term) bool {
		return !slices.EqualFunc(x.shape, shape, func(has, wanted int) bool { return has >= wanted })
	})
	if len(larger) == 0 || between(t, 0, 5) == 0 {
		return p.newArray(t, shape)
	}
	x := rapid.SampledFrom(larger).Draw(t, "earlier")
	for axis, n := range shape {
		if x.shape[axis] != n {
			x = sliced(t, x, axis, n)
		}
	}
	return x
}

// extend returns a new term that reads x.
func (p *program) extend(t *rapid.T, x *term) *term {
	axis := between(t, 0, len(x.shape)-1)
	switch between(t, 0, 13) {
	case 0, 1:
		return viewed(t, x)
	case 2:
		return rearranged(t, x)
	case 3:
		return joined(x, p.shaped(t, withLength(x.shape, axis, between(t, 1, x.shape[axis]))), axis)
	case 4:
		return gathered(x, p.shaped(t, []int{between(t, 1, 9)}), axis, rapid.Bool().Draw(t, "checked"))
	case 5:
		return alongAxis(t, x)
	case 6, 7: // as in a softmax
		return combined(t, x, alongAxis(t, x), x.shape)
	case 8:
		if depth := x.shape[len(x.shape)-1]; len(x.shape) > 1 && depth < 100 {
			return multiplied(x, p.shaped(t, []int{depth, between(t, 1, 20)}))
		}
	case 9: // the same operation on the same operands, built twice
		twin := *x
		return combined(t, x, &twin, x.shape)
	case 11:
		return p.patterned(t, x)
	case 10:
		y := rapid.SampledFrom(p.terms).Draw(t, "partner")
		if shape, ok := broadcast(x.shape, y.shape); ok {
			return combined(t, x, y, shape)
		}
	}
	return combined(t, x, p.shaped(t, x.shape[axis*between(t, 0, 1):]), x.shape)
}

// grow returns a term that is a few operations on x.
func (p *program) grow(t *rapid.T, x *term, operations int) *term {
	for range operations {
		p.terms = append(p.terms, x)
		if next := p.extend(t, x); sizeOf(next.shape) <= maxElements {
			x = next
		}
	}
	p.terms = append(p.terms, x)
	return x
}

func (p *program) destination(t *rapid.T) *term {
	x := rapid.SampledFrom(p.leaves[:min(2, len(p.leaves))]).Draw(t, "array")
	for range between(t, 0, 2) {
		x = viewed(t, x)
	}
	return x
}

var programs = rapid.Custom(func(t *rapid.T) *program {
	p := &program{}
	p.terms = []*term{p.newArray(t, rapid.SampledFrom(shapes).Draw(t, "shape"))}
	for range between(t, 1, 3) {
		var s statement
		kind := between(t, 0, 5)
		for range between(t, 1, 3) {
			value := p.grow(t, p.terms[len(p.terms)-1-between(t, 0, len(p.terms)-1)], between(t, 0, 6))
			if kind > 2 {
				to := p.destination(t)
				value = p.shaped(t, to.shape)
				if rapid.Bool().Draw(t, "update") {
					value = combined(t, to, value, to.shape)
				}
				s.destinations = append(s.destinations, to)
			}
			s.values = append(s.values, value)
		}
		if kind == 5 {
			s.indices = p.shaped(t, []int{between(t, 1, 9)})
			s.values, s.destinations = []*term{p.shaped(t, s.indices.shape)}, s.destinations[:1]
		}
		p.statements = append(p.statements, s)
	}
	return p
})

// evaluate computes each term once, by a function of its operands.
func evaluate[V any](x *term, done map[*term]V, leaves []V, apply func(x *term, in []V) V) V {
	if len(x.in) == 0 {
		return leaves[x.array]
	}
	if _, ok := done[x]; !ok {
		var in []V
		for _, operand := range x.in {
			in = append(in, evaluate(operand, done, leaves, apply))
		}
		done[x] = apply(x, in)
	}
	return done[x]
}

// runPlainly makes a statement's writes to the arrays, and returns its values.
func (s statement) runPlainly(round int, arrays []tensor) (values []tensor) {
	apply := func(x *term, in []tensor) tensor { return x.plain(round, in) }
	var before, positions []tensor
	for _, a := range arrays {
		before = append(before, tensor{a.shape, slices.Clone(a.data)})
		positions = append(positions, tabulate(a.shape, func(at []int) int32 { return int32(at[0]) }))
	}
	done := map[*term]tensor{}
	for _, value := range s.values {
		values = append(values, evaluate(value, done, before, apply))
	}
	for i, to := range s.destinations {
		places := evaluate(to, map[*term]tensor{}, positions, apply).data
		for len(to.in) > 0 {
			to = to.in[0]
		}
		for k, value := range values[i].data {
			if s.indices != nil {
				k = modulo(evaluate(s.indices, done, before, apply).data[k], len(places))
			}
			arrays[to.array].data[places[k]] = value
		}
	}
	return values
}

// run is runPlainly on a device. It returns no values if it assigns them.
func (s statement) run(t *testing.T, dev *nd.Device, round int, arrays []nd.Expr) []*nd.Array {
	done := map[*term]nd.Expr{}
	build := func(x *term) nd.Expr {
		return evaluate(x, done, arrays, func(x *term, in []nd.Expr) nd.Expr { return x.build(round, in) })
	}
	if s.indices != nil {
		ndtest.Check(t, nd.Put(t.Context(), build(s.destinations[0]), build(s.indices), build(s.values[0]), nd.WrapIndices))
		return nil
	}
	var values []nd.Value
	var assignments []nd.Assignment
	for i, value := range s.values {
		if s.destinations == nil {
			values = append(values, build(value))
		} else {
			assignments = append(assignments, nd.Set(build(s.destinations[i]), build(value)))
		}
	}
	ndtest.Check(t, nd.AssignAll(t.Context(), assignments...))
	results, err := nd.EvalAll(t.Context(), dev, values...)
	ndtest.Check(t, err)
	return results
}

func (s statement) String() string {
	var text strings.Builder
	done := map[*term]string{}
	var name func(x *term) string
	name = func(x *term) string {
		if done[x] == "" {
			var in []string
			for _, operand := range x.in {
				in = append(in, name(operand))
			}
			done[x] = fmt.Sprint("t", len(done))
			fmt.Fprintf(&text, "%s %v = %s of %v\n", done[x], x.shape, x.text, in)
		}
		return done[x]
	}
	for i, value := range s.values {
		line := name(value)
		if s.destinations != nil {
			line = name(s.destinations[i]) + " takes " + line
		}
		if s.indices != nil {
			line += " at " + name(s.indices)
		}
		fmt.Fprintln(&text, line)
	}
	return text.String()
}

func TestRandomProgramsGiveWhatAPlainEvaluatorGives(t *testing.T) {
	compare(t, programs, 1500)
}

func TestRandomPatternsGiveWhatAPlainEvaluatorGives(t *testing.T) { compare(t, patternedPrograms, 100) }

func compare(t *testing.T, programs *rapid.Generator[*program], onHost int) {
	dev := ndtest.Device(t)
	count := 6 // a driver builds kernels for each
	switch {
	case ndtest.IsHost(dev):
		count = onHost
	case ndtest.IsFull():
		count = 160
	}
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p := programs.Example(seed)
			var arrays []nd.Expr
			for _, a := range p.arrays {
				arrays = append(arrays, ndtest.From(t, dev, a.data).Expr())
			}
			for round := range rounds {
				for _, s := range p.statements {
					want := s.runPlainly(round, p.arrays)
					for i, got := range s.run(t, dev, round, arrays) {
						if !slices.Equal(got.Shape(), want[i].shape) || !slices.Equal(ndtest.Get[int32](t, dev, got), want[i].data) {
							t.Fatalf("round %d: value %d is wrong in\n%v", round, i, s)
						}
						_ = got.Close()
					}
					for i, a := range arrays {
						if !slices.Equal(ndtest.Get[int32](t, dev, a), p.arrays[i].data) {
							t.Fatalf("round %d: array %d is wrong after\n%v", round, i, s)
						}
					}
				}
			}
		})
	}
}
