package host

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

// radixSorter sorts one row at a time, with a pass for each byte in which its ranks differ.
// A pass moves the keys and values from side 0 to side 1, and then the sides change
// places.
type radixSorter struct {
	*sortStep
	crew
	span  int
	parts []radixPart

	row          int
	keys, values [2]unsafe.Pointer
	// The pass in progress sorts by 8 bits of a word of the ranks, from shift.
	word  int
	shift uint

	// The phases, as values that are made once.
	load, count, move func(w *worker, part int) error
}

type radixPart struct {
	// places counts each bin, and then says where its next key goes.
	places [256]int
	// ones and zeros have the bits that are so in some rank.
	ones, zeros [2]uint64
	ranks       [maxBlock]uint64
	offsets     [maxBlock]int64
}

// radixSorters are too large for a cached plan to keep.
var radixSorters = sync.Pool{New: func() any {
	r := &radixSorter{}
	r.load, r.count, r.move = r.loadPart, r.countPart, r.movePart
	return r
}}

// sortByRadix sorts the rows from first to end.
func (s *sortStep) sortByRadix(c crew, first, end int, spare unsafe.Pointer) (err error) {
	r := radixSorters.Get().(*radixSorter)
	parts, span := cutRow(s.body.columns)
	r.sortStep, r.crew, r.span, r.parts = s, c, span, slices.Grow(r.parts[:0], parts)[:parts]
	for row := first; row < end && err == nil; row++ {
		err = r.sort(row, spare)
	}
	// The pool must not keep arrays alive.
	r.sortStep, r.crew, r.keys, r.values = nil, crew{}, [2]unsafe.Pointer{}, [2]unsafe.Pointer{}
	radixSorters.Put(r)
	return err
}

// spareBytes is the memory that the sort of one row needs besides its results.
func (s *sortStep) spareBytes() int {
	keys, values := s.keyBytes(), s.body.columns*s.valueSize
	if s.carry == graph.CarryColumns {
		return 2*keys + values*graph.Bit(s.valueSize == 8)
	}
	return keys + values
}

// keyBytes is the size of a row of keys, rounded up so that what follows is aligned.
func (s *sortStep) keyBytes() int { return ceilDiv(s.body.columns*s.body.size(0), 8) * 8 }

func (r *radixSorter) sort(row int, spare unsafe.Pointer) error {
	r.row = row
	result := r.resultRow(r.crew.run, 0, row)
	switch r.keys = [2]unsafe.Pointer{result, spare}; {
	case r.carry == graph.CarryValues:
		r.values = [2]unsafe.Pointer{r.resultRow(r.crew.run, 1, row), unsafe.Add(spare, r.keyBytes())}
	case r.valueSize == 4:
		// The columns take turns in the halves of their result.
		r.keys[0] = unsafe.Add(spare, r.keyBytes())
		r.values = [2]unsafe.Pointer{result, unsafe.Add(result, 4*r.body.columns)}
	case r.valueSize == 8:
		r.keys[0] = unsafe.Add(spare, r.keyBytes())
		r.values = [2]unsafe.Pointer{result, unsafe.Add(spare, 2*r.keyBytes())}
	}
	if err := r.each(len(r.parts), r.load); err != nil {
		return err
	}
	passes := 0
	for r.word = range r.order.words() {
		var ones, zeros uint64
		for i := range r.parts {
			ones, zeros = ones|r.parts[i].ones[r.word], zeros|r.parts[i].zeros[r.word]
		}
		for r.shift = 0; r.shift < 64; r.shift += 8 {
			if uint8((ones&zeros)>>r.shift) == 0 {
				continue
			}
			if err := r.pass(); err != nil {
				return err
			}
			passes++
		}
	}
	return r.finish(passes%2 == 1)
}

func (r *radixSorter) extent(part int) (first, end int) {
	return part * r.span, min((part+1)*r.span, r.body.columns)
}

func (r *radixSorter) loadPart(w *worker, part int) error {
	b, p := r.body, &r.parts[part]
	p.ones, p.zeros = [2]uint64{}, [2]uint64{}
	for first, end := r.extent(part); first < end; first += b.block {
		n := min(b.block, end-first)
		if err := w.evaluate(b, tile{row: r.row, rows: 1, column: first, columns: n}); err != nil {
			return err
		}
		copyBytes(unsafe.Add(r.keys[0], first*b.size(0)), w.value(0), n*b.size(0))
		switch values := unsafe.Add(r.values[0], first*r.valueSize); {
		case r.carry == graph.CarryValues:
			copyBytes(values, w.value(1), n*r.valueSize)
		case r.valueSize == 4:
			countUp(unsafe.Slice((*uint32)(values), n), first)
		case r.valueSize == 8:
			countUp(unsafe.Slice((*uint64)(values), n), first)
		}
		for word := range r.order.words() {
			r.order.ranks(p.ranks[:n], w.value(0), word)
			ones, zeros := p.ones[word], p.zeros[word]
			for _, rank := range p.ranks[:n] {
				ones, zeros = ones|rank, zeros|^rank
			}
			p.ones[word], p.zeros[word] = ones, zeros
		}
	}
	return nil
}

func countUp[T unsigned](dst []T, first int) {
	for i := range dst {
		dst[i] = T(first + i)
	}
}

func (r *radixSorter) pass() error {
	if err := r.each(len(r.parts), r.count); err != nil {
		return err
	}
	place := 0
	for bin := range 256 {
		for i := range r.parts {
			at := &r.parts[i].places[bin]
			*at, place = place, place+*at
		}
	}
	err := r.each(len(r.parts), r.move)
	r.keys[0], r.keys[1] = r.keys[1], r.keys[0]
	r.values[0], r.values[1] = r.values[1], r.values[0]
	return err
}

func (r *radixSorter) countPart(_ *worker, part int) error {
	p, shift := &r.parts[part], r.shift&63
	clear(p.places[:])
	for first, end := r.extent(part); first < end; first += maxBlock {
		ranks := p.ranks[:min(maxBlock, end-first)]
		r.order.ranks(ranks, unsafe.Add(r.keys[0], first*r.body.size(0)), r.word)
		for _, rank := range ranks {
			p.places[uint8(rank>>shift)]++
		}
	}
	return nil
}

func (r *radixSorter) movePart(_ *worker, part int) error {
	p, shift, size := &r.parts[part], r.shift&63, r.body.size(0)
	for first, end := r.extent(part); first < end; first += maxBlock {
		n, keys := min(maxBlock, end-first), unsafe.Add(r.keys[0], first*size)
		ranks, offsets := p.ranks[:n], p.offsets[:n]
		r.order.ranks(ranks, keys, r.word)
		if r.valueSize == 0 && (size == 4 || size == 8) {
			dealers[size/8](&p.places, ranks, shift, r.keys[1], keys)
			continue
		}
		for i, rank := range ranks {
			at := &p.places[uint8(rank>>shift)]
			offsets[i], ranks[i] = int64(*at*size), uint64(*at)
			*at++
		}
		spread(r.keys[1], keys, offsets, size)
		if r.valueSize > 0 {
			for i, place := range ranks {
				offsets[i] = int64(place) * int64(r.valueSize)
			}
			spread(r.values[1], unsafe.Add(r.values[0], first*r.valueSize), offsets, r.valueSize)
		}
	}
	return nil
}

// dealers move keys of 4 or 8 bytes that carry nothing to their bins.
var dealers = [2]func(places *[256]int, ranks []uint64, shift uint, to, from unsafe.Pointer){deal[uint32], deal[uint64]}

func deal[T unsigned](places *[256]int, ranks []uint64, shift uint, to, from unsafe.Pointer) {
	for i, key := range unsafe.Slice((*T)(from), len(ranks)) {
		at := &places[uint8(ranks[i]>>(shift&63))]
		*(*T)(unsafe.Add(to, *at*int(unsafe.Sizeof(key)))) = key
		*at++
	}
}

// finish brings the row to the results. After an odd number of passes it is elsewhere.
func (r *radixSorter) finish(odd bool) error {
	for i := range r.parts {
		if err := r.crew.run.ctx.Err(); err != nil {
			return err
		}
		if odd {
			r.finishPart(i, odd)
		} else {
			r.finishPart(len(r.parts)-1-i, odd)
		}
	}
	return nil
}

func (r *radixSorter) finishPart(part int, odd bool) {
	first, end := r.extent(part)
	if r.carry == graph.CarryColumns && r.valueSize == 4 {
		// Either loop overwrites only columns that have been read.
		narrow, wide := unsafe.Slice((*uint32)(r.values[0]), end), unsafe.Slice((*int64)(r.values[graph.Bit(odd)]), end)
		if odd {
			for i := first; i < end; i++ {
				wide[i] = int64(narrow[i])
			}
		} else {
			for i := end - 1; i >= first; i-- {
				wide[i] = int64(narrow[i])
			}
		}
		return
	}
	copyPart := func(sides [2]unsafe.Pointer, size int) {
		copyBytes(unsafe.Add(sides[1], first*size), unsafe.Add(sides[0], first*size), (end-first)*size)
	}
	if odd && r.carry != graph.CarryColumns {
		copyPart(r.keys, r.body.size(0))
	}
	if odd && r.valueSize > 0 {
		copyPart(r.values, r.valueSize)
	}
}
