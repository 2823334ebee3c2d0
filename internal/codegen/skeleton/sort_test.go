package skeleton

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

//go:embed testdata/sort.cl
var sortSource string

// sortRig is a compiler and a queue for the tier of the test's environment.
type sortRig struct {
	strictDriver
	Launcher
	t *testing.T
	// slow marks a simulator, which gets small groups and short input.
	slow, full bool
	buffers    []*cl.Buffer[byte]
}

// newSortRig has groups of at most the given size, or for 0, of the usual one.
func newSortRig(t *testing.T, target Target, groupSize int) *sortRig {
	device, queue := cltest.Device(t), cltest.Queue(t)
	rig := &sortRig{Launcher: Launcher{Queue: queue}, t: t, slow: device.Traits().Simulator, full: os.Getenv("CLOVE_TEST_FULL") == "1"}
	// A CPU driver is slow to build large tiles, so by default it poses as a small GPU.
	if device.Traits().Kind == cl.CPU && target.Tier == GPU && !rig.full {
		target.GroupSize, target.LocalBytes = max(64, 2*target.SubGroup), max(9, target.SubGroup/4)<<10
	}
	if rig.slow && target.Tier == GPU {
		target.GroupSize, target.LocalBytes = 32, 5<<10+512
	}
	target.Units, target.GroupSize = 1, min(target.GroupSize, cmp.Or(groupSize, target.GroupSize))
	rig.strictDriver = newStrictDriver(t, queue, target)
	t.Cleanup(rig.release)
	return rig
}

// Scratch returns memory full of a pattern, which shows up what reads it too early.
func (r *sortRig) Scratch(bytes int) (Buffer, error) {
	return DriverBuffer{upload(r, slices.Repeat([]byte{0x55}, bytes)).Bytes()}, nil
}

func (r *sortRig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *sortRig) release() {
	for _, b := range r.buffers {
		r.check(b.Close())
	}
	r.buffers = nil
}

func (r *sortRig) bind(a, b, c *cl.Buffer[byte], x, y int) {
	r.Client = []cl.RawArg{
		{Buffer: a}, {Buffer: b}, {Buffer: c},
		{Bytes: binary.LittleEndian.AppendUint64(nil, uint64(x))}, {Bytes: binary.LittleEndian.AppendUint64(nil, uint64(y))},
	}
}

func upload[T any](r *sortRig, data []T) *cl.Buffer[T] {
	b, err := cl.BufferFrom(r.Queue.Context(), data)
	r.check(err)
	r.buffers = append(r.buffers, b.Bytes())
	return b
}

func download[T any](r *sortRig, b *cl.Buffer[T]) []T {
	data := make([]T, b.Len())
	r.check(b.Read(r.Queue, 0, data))
	return data
}

// keyPatterns is the number of patterns that patternedKeys has.
const keyPatterns = 6

// patternedKeys are random, rising, falling, all equal, or differ in only some digits.
// Each row has the next pattern, so that rows sorted together need different passes.
func patternedKeys(t Table, pattern, bits int) (items []uint32) {
	random, mask := rand.New(rand.NewPCG(uint64(pattern), uint64(t.Columns))), uint32(1<<bits-1)
	for row := range t.Rows {
		line, kind := make([]uint32, t.Columns), (pattern+row)%keyPatterns
		for i := range line {
			line[i] = random.Uint32() | mask&[keyPatterns]uint32{3: 0xffffffff, 4: 0xfcff_fcff, 5: 0x0000_ff00}[kind]
		}
		if kind == 1 || kind == 2 {
			slices.SortFunc(line, func(a, b uint32) int { return (3 - 2*kind) * cmp.Compare(a&mask, b&mask) })
		}
		items = append(items, line...)
	}
	return items
}

// stableOrder returns the columns of a row in the order of their keys.
func stableOrder(line []uint32, bits int) []uint32 {
	order, mask := make([]uint32, len(line)), uint32(1<<bits-1)
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(line[a]&mask, line[b]&mask), cmp.Compare(a, b)) })
	return order
}

func (r *sortRig) newSort(spec SortSpec) *Sort {
	spec.Source, spec.ItemBytes = sortSource, 4
	s, err := NewSort(r, spec)
	r.check(err)
	return s
}

func (r *sortRig) checkSort(s *Sort, t Table, pattern int) {
	r.t.Helper()
	defer r.release()
	items := patternedKeys(t, pattern, s.spec.KeyBits)
	out, sources := upload(r, make([]uint32, len(items))), upload(r, make([]uint32, len(items)))
	r.bind(upload(r, items).Bytes(), out.Bytes(), sources.Bytes(), t.Columns, t.Columns)
	r.check(s.Run(r, t, Spare{DriverBuffer{out.Bytes()}, DriverBuffer{sources.Bytes()}}))
	gotItems, gotSources := download(r, out), download(r, sources)
	for row := range t.Rows {
		line := items[row*t.Columns:][:t.Columns]
		for column, source := range stableOrder(line, s.spec.KeyBits) {
			if i := row*t.Columns + column; gotItems[i] != line[source] || s.spec.ValueBytes > 0 && gotSources[i] != source {
				r.t.Fatalf("%d rows of %d, pattern %d: row %d, column %d has %#x from %d, want %#x from %d",
					t.Rows, t.Columns, pattern, row, column, gotItems[i], gotSources[i], line[source], source)
			}
		}
	}
}

// explore checks tables of up to the given extent: as many as rapid likes, but two on a simulator.
func (r *sortRig) explore(rows, columns int, check func(t Table, pattern int)) {
	if r.slow {
		check(Table{Rows: rows, Columns: columns}, 0)
		check(Table{Rows: 1, Columns: columns/2 + 1}, 4)
		return
	}
	rapid.Check(r.t, func(t *rapid.T) {
		table := Table{Rows: rapid.IntRange(1, rows).Draw(t, "rows"), Columns: rapid.IntRange(1, columns).Draw(t, "columns")}
		check(table, rapid.IntRange(0, keyPatterns-1).Draw(t, "pattern"))
	})
}

func TestRadixSortIsStableAroundEveryTileEdge(t *testing.T) {
	pairs := SortSpec{KeyBits: 32, ValueBytes: 4, Longest: 1 << 30, SpareItem: 4, SpareValue: 4}
	for _, c := range []struct {
		name      string
		spec      SortSpec
		groupSize int
	}{
		{"pairs", pairs, 0},
		{"19 bits of any length, heavy", SortSpec{Hooks: Hooks{Long: true, Heavy: true}, KeyBits: 19}, 0},
		{"one digit", SortSpec{KeyBits: 3, ValueBytes: 4}, 0},
		{"small groups", pairs, 8},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.name != "pairs" {
				cltest.Full(t)
			}
			onTargets(t, func(t *testing.T, target Target) {
				rig := newSortRig(t, target, c.groupSize)
				s := rig.newSort(c.spec)
				r := s.radix
				if r.target.Tier == CPU {
					r.tile = 300 // only the host knows it
					// A row this long goes through the queues.
					rig.checkSort(s, Table{Rows: 1, Columns: 16385}, 0)
				}
				r.tuning.batch, r.tuning.groupsPerUnit = 4*r.tile, min(r.tuning.groupsPerUnit, 3)
				for i, columns := range []int{0, 1, 2, r.tile - 1, r.tile, r.tile + 1, 2 * r.tile, 3*r.tile + 1, 7*r.tile - 1} {
					for pattern := range keyPatterns {
						if !rig.slow || pattern == i%keyPatterns && columns < 4*r.tile {
							rig.checkSort(s, Table{Rows: 1, Columns: columns}, pattern)
						}
					}
				}
				rig.explore(4-2*bit(rig.slow), r.tile+r.tile/2, func(t Table, pattern int) { rig.checkSort(s, t, pattern) })
			})
		})
	}
}

func TestShortRowsOfAnyLengthSortStably(t *testing.T) { testShortRows(t, 32) }

func TestShortRowsOfShortKeysSortStably(t *testing.T) { testShortRows(t, 16) }

func testShortRows(t *testing.T, keyBits int) {
	rig := newSortRig(t, deviceTarget(t), 0)
	lengths := []int{128}
	if rig.full {
		lengths = []int{2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048}
	}
	for _, length := range lengths {
		s := rig.newSort(SortSpec{KeyBits: keyBits, ValueBytes: 4, Longest: length})
		if s.radix != nil && length > 128 {
			continue
		}
		together := max(8*s.group/length, 1)
		for i, rows := range []int{0, 1, together, together + 1, 2*together + keyPatterns} {
			rig.checkSort(s, Table{Rows: rows, Columns: length - i%2}, i)
		}
		rig.explore(2*together+1, length, func(t Table, pattern int) { rig.checkSort(s, t, pattern) })
	}
}

func TestSortRefusesWhatItWasNotBuiltFor(t *testing.T) {
	if _, err := NewSort(nil, SortSpec{KeyBits: 129}); err == nil || !strings.Contains(err.Error(), "129") {
		t.Errorf("129 bits: got %v", err)
	}
	s := &Sort{spec: SortSpec{Longest: 4}}
	if err := s.Run(nil, Table{Rows: 1, Columns: 5}, Spare{}); err == nil || !strings.Contains(err.Error(), "up to 4") {
		t.Errorf("a row too long: got %v", err)
	}
}

func TestPickFindsWhatASortPutsFirst(t *testing.T) { testPick(t, PickSpec{}) }

func TestPickFindsTheLastOfThoseAlone(t *testing.T) { testPick(t, PickSpec{Last: true, Longest: 1}) }

func testPick(t *testing.T, spec PickSpec) {
	onTargets(t, func(t *testing.T, target Target) { checkPick(t, newSortRig(t, target, 0), spec) })
}

func checkPick(t *testing.T, rig *sortRig, spec PickSpec) {
	spec.Source, spec.KeyBits = sortSource, 32
	p, err := NewPick(rig, spec)
	rig.check(err)
	tile := 8 * p.group * (1 + 7*bit(p.group == 1))
	p.tuning.tile, p.tuning.solo, p.tuning.batch, p.tuning.groupsPerUnit = tile, tile+1, 2, 4
	check := func(table Table, pattern, count int) {
		defer rig.release()
		items, sources := patternedKeys(table, pattern, 32), upload(rig, make([]uint32, table.Rows*count))
		rig.bind(upload(rig, items).Bytes(), nil, sources.Bytes(), table.Columns, count)
		rig.check(p.Run(rig, table, count))
		got := download(rig, sources)
		for row := range table.Rows {
			want := stableOrder(items[row*table.Columns:][:table.Columns], 32)[bit(spec.Last)*(count-1) : count]
			if slices.Sort(want); !slices.Equal(got[row*count:][:len(want)], want) {
				t.Fatalf("%d of %d rows of %d, pattern %d: row %d is wrong", count, table.Rows, table.Columns, pattern, row)
			}
		}
	}
	for i, columns := range []int{1, tile - 1, tile, tile + 1, 3 * tile, 7*tile + 1} {
		for pattern := range keyPatterns {
			for j, count := range []int{1, columns/2 + 1, columns} {
				if !rig.slow || pattern == i && j == 1 {
					check(Table{Rows: 1, Columns: columns}, pattern, count)
				}
			}
		}
	}
	rig.explore(3, 2*tile, func(table Table, pattern int) { check(table, pattern, table.Columns/(pattern+2)+1) })
}
