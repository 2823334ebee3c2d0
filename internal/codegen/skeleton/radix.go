package skeleton

import (
	"cmp"
	"fmt"
)

type radixTuning struct {
	// group is at least 256 on NVIDIA, where a work-item looks after each bin.
	group int
	// items bounds the items that a GPU work-item takes, itemBytes their size, and
	// pairBytes their size with their values. On NVIDIA the bounds keep it within 128
	// registers, so that two groups share a unit. On a CPU, items is the least that is
	// worth a work-item.
	items, itemBytes, pairBytes int
	// groupsPerUnit is how many groups it takes to keep one unit busy.
	groupsPerUnit int
	// reach is how many tiles a look-back reads at once.
	reach int
	// batch is about how many elements, in whole rows, are sorted at a time. It bounds
	// the working memory for many rows.
	batch int
}

var radixTunings = []tuned[radixTuning]{
	{tier: CPU, values: radixTuning{group: 1, items: 64 << 10, groupsPerUnit: 4, batch: 1 << 20}},
	{tier: GPU, values: radixTuning{group: 256, items: 16, itemBytes: 96, pairBytes: 96, groupsPerUnit: 8, batch: 1 << 25}},
	{tier: GPU, vendor: amd, values: radixTuning{group: 256, items: 12, itemBytes: 48, pairBytes: 48, groupsPerUnit: 8, batch: 1 << 25}},
	{tier: GPU, vendor: intel, values: radixTuning{group: 256, items: 4, itemBytes: 32, pairBytes: 48, groupsPerUnit: 8, batch: 1 << 25}},
	{tier: NVIDIA, values: radixTuning{group: 256, items: 44, itemBytes: 128, pairBytes: 144, groupsPerUnit: 4, reach: 4, batch: 1 << 25}},
}

// bins is the number of values of a digit.
const bins = 256

// The kernels of a radix sort. Each tier has those up to some point.
const (
	radixSurvey = iota
	radixOutline
	radixPass
	radixCount
	radixPlace
	radixRows
)

// radix is a [Sort] of long rows.
type radix struct {
	program
	spec   SortSpec
	tuning radixTuning
	digits int
	tile   int
	// indexBytes is the size of clove_index, and wordBytes of an entry of the ledger.
	indexBytes, wordBytes int
}

func newRadix(c Compiler, spec SortSpec) (*radix, error) {
	target := c.Target()
	r := &radix{spec: spec, tuning: tune(target, radixTunings), digits: divideUp(spec.KeyBits, 8)}
	r.indexBytes = 4 << bit(spec.Long)
	r.wordBytes = r.indexBytes
	values := spec.defines()
	values["SPARE_ITEM"], values["SPARE_VALUE"] = spec.SpareItem, spec.SpareValue
	names := []string{"clove_radix_survey", "clove_radix_outline", "clove_radix_pass",
		"clove_radix_count", "clove_radix_place", "clove_radix_rows"}
	group, items := r.tuning.group, r.tuning.items
	switch target.Tier {
	case NVIDIA:
		// A word of 32 bits counts the items before a row's last tile in 30 of them.
		r.wordBytes = 4 << bit(spec.Longest == 0 || spec.Longest > 1<<30)
		values["REACH"], values["LONG_LEDGER"] = r.tuning.reach, bit(r.wordBytes == 8)
		names = names[:radixCount]
	case GPU:
		names = names[:radixRows]
	}
	if target.Tier != CPU {
		if group, items = r.shape(target); items == 0 {
			return nil, fmt.Errorf("items of %d bytes cannot be sorted in the %d bytes of local memory of %s",
				spec.ItemBytes+spec.ValueBytes, target.LocalBytes, target.Name)
		}
		values["ITEMS"] = items
	}
	var err error
	r.program, err = build(c, spec.Hooks, group, values,
		[]string{warpFile, "key.cl", "sort.cl", "radix.cl", tierFile("radix", target)}, names...)
	if err == nil && target.Tier == NVIDIA && r.group < bins {
		return newRadix(portableCompiler{c}, spec)
	}
	r.tile = r.group * items
	return r, err
}

// shape picks the size of a GPU's group, and the items that each work-item takes,
// which is 0 if none fit in local memory.
func (r *radix) shape(target Target) (group, items int) {
	// The portable kernel has cursors for every 16 work-items, and must fit where it replaces sub-groups.
	size, lanes := r.spec.ItemBytes+r.spec.ValueBytes, min(cmp.Or(target.SubGroup, 16), 16)
	if target.Tier == NVIDIA {
		lanes = 32
	}
	most := max(min(r.tuning.items, r.tuning.itemBytes/r.spec.ItemBytes, r.tuning.pairBytes/size), 1)
	for group = floorPower(min(r.tuning.group, target.GroupSize, 16*lanes)); group > 0; group /= 2 {
		room := target.LocalBytes - divideUp(group, lanes)*bins*4 - 2*(bins+32)*r.indexBytes
		if items = min(most, max(room, 0)/(group*size)); items > 0 {
			break
		}
	}
	// Tiles that share a row evenly leave the least padding.
	if tiles := divideUp(r.spec.Longest, max(group*items, 1)); items > 0 && tiles > 0 && tiles < 8 {
		items = min(items, divideUp(r.spec.Longest, tiles*group*4)*4)
	}
	return group, items
}

// cutRow divides a row into about the given number of parts, in whole tiles. A part's
// counts fit in 32 bits.
func cutRow(columns, wanted, tile int) (parts, span int) {
	parts = max(wanted, divideUp(columns, 1<<30))
	span = divideUp(divideUp(columns, parts), tile) * tile
	return divideUp(columns, span), span
}

// scratches takes several buffers from a queue, and keeps the first failure.
type scratches struct {
	q   Queue
	err error
}

// take returns a null pointer for 0 bytes.
func (s *scratches) take(bytes int) Arg {
	var b Buffer
	if bytes > 0 && s.err == nil {
		b, s.err = s.q.Scratch(bytes)
	}
	return buffer(b)
}

// sides returns the near and far items and values for a number of elements.
func (r *radix) sides(s *scratches, count int, spare Spare) [4]Arg {
	near, far := count*bit(r.digits > 1), count*bit(r.digits > 2)
	sides := [4]Arg{s.take(near * r.spec.ItemBytes), s.take(near * r.spec.ValueBytes), buffer(spare.Items), buffer(spare.Values)}
	if r.spec.SpareItem == 0 {
		sides[2] = s.take(far * r.spec.ItemBytes)
	}
	if r.spec.SpareValue == 0 {
		sides[3] = s.take(far * r.spec.ValueBytes)
	}
	return sides
}

// batch is the number of rows that are sorted at a time. Their counters can outweigh their
// items, and both together must not take much more than a copy of the table.
func (r *radix) batch(t Table) int {
	const slack = 4 << 20
	items := t.Columns * (r.spec.ItemBytes + r.spec.ValueBytes)
	counters := bins * (r.digits*(4+r.indexBytes) + divideUp(t.Columns, r.tile)*r.wordBytes)
	most := min(r.tuning.batch/t.Columns, (t.Rows*(items+items/32)+slack)/(items+counters))
	return divideUp(t.Rows, divideUp(t.Rows, max(most, 1)))
}

func (r *radix) run(q Queue, t Table, spare Spare) error {
	s := scratches{q: q}
	if busy := r.tuning.groupsPerUnit * r.target.Units; r.target.Tier == CPU && (t.Columns <= r.tile || t.Rows >= busy) {
		band := divideUp(t.Rows, busy)
		slots := divideUp(t.Rows, band)
		sides := r.sides(&s, slots*t.Columns, spare)
		if s.err != nil {
			return s.err
		}
		return q.Launch(r.kernels[radixRows], slots, r.group,
			Args{number(t.Rows), number(t.Columns), number(band), sides[0], sides[1], sides[2], sides[3]})
	}

	batch := r.batch(t)
	surveyParts, surveySpan := cutRow(t.Columns, r.tuning.groupsPerUnit*r.target.Units/batch, r.tile)
	parts, span, blanks := surveyParts, surveySpan, 0
	steps := []int{radixCount, radixPlace, radixPass}
	if r.target.Tier == NVIDIA {
		parts, span, steps = divideUp(t.Columns, r.tile), r.tile, steps[2:]
		blanks = parts * bins * r.wordBytes / 4
	}
	sides := r.sides(&s, batch*t.Columns, spare)
	surveys := s.take(batch * surveyParts * r.digits * bins * 4)
	outlines := s.take(batch * (r.digits*(bins*r.indexBytes+4) + 8))
	ledger := s.take(batch * parts * bins * r.wordBytes)

	err := s.err
	launch := func(kernel, groups int, args Args) {
		if err == nil {
			err = q.Launch(r.kernels[kernel], groups, r.group, args)
		}
	}
	for first := 0; first < t.Rows && err == nil; first += batch {
		rows := min(batch, t.Rows-first)
		launch(radixSurvey, rows*surveyParts, Args{
			number(first), number(t.Columns), number(surveyParts), number(surveySpan), surveys, outlines, ledger, number(rows * blanks),
		})
		launch(radixOutline, rows*r.digits, Args{number(t.Columns), number(surveyParts), surveys, outlines})
		for digit := range r.digits {
			for _, step := range steps {
				groups := rows * parts
				if step == radixPlace {
					groups = rows
				}
				launch(step, groups, Args{
					number(first), number(t.Columns), number(parts), number(span), number(digit),
					sides[0], sides[1], sides[2], sides[3], outlines, ledger,
				})
			}
		}
	}
	return err
}
