package skeleton

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

type scanTuning struct {
	group int
	// tileBytes bounds a GPU tile's items, and downBytes a work-item's when it reads
	// down the rows.
	tileBytes, downBytes int
	// batch is how many single loads a GPU work-item keeps in flight.
	batch int
	// groupsPerUnit is how many groups it takes to keep one unit busy, and
	// spansPerUnit how many it takes for the units to finish at about the same time.
	groupsPerUnit, spansPerUnit int
	// run is the least number of elements that is worth a CPU work-item.
	run int
	// postWords is the least distance between the posts of a look-back, in 8 bytes.
	// Posts that share a 32-byte sector slow each other down.
	postWords int
}

var scanTunings = []tuned[scanTuning]{
	{tier: CPU, values: scanTuning{group: 1, groupsPerUnit: 2, spansPerUnit: 4, run: 64 << 10}},
	{tier: GPU, values: scanTuning{
		group: 256, tileBytes: 32 << 10, downBytes: 64, batch: 8, groupsPerUnit: 3, spansPerUnit: 24,
	}},
	{tier: GPU, vendor: amd, values: scanTuning{
		group: 256, tileBytes: 16 << 10, downBytes: 64, batch: 8, groupsPerUnit: 3, spansPerUnit: 24,
	}},
	{tier: GPU, vendor: intel, values: scanTuning{
		group: 256, tileBytes: 8 << 10, downBytes: 32, batch: 4, groupsPerUnit: 3, spansPerUnit: 24,
	}},
	{tier: NVIDIA, values: scanTuning{
		group: 256, tileBytes: 32 << 10, downBytes: 64, batch: 16, groupsPerUnit: 3, spansPerUnit: 24, postWords: 4,
	}},
}

// ScanOutput says what a scan does with its results.
type ScanOutput uint8

// The outputs of a scan.
const (
	// Inclusive stores the total up to and including each item.
	Inclusive ScanOutput = iota
	// Exclusive stores the total before each item.
	Exclusive
	// General needs one row, and calls this hook in place of clove_store:
	//
	//	void clove_output(clove_index row, clove_index column, clove_item item, clove_item previous, clove_item last)
	//
	// item is the inclusive total and previous the exclusive one. last is the identity.
	General
	// GeneralWithLast is General, with the inclusive total of the last column as last.
	GeneralWithLast
)

// ScanSpec describes a scan. It needs the hooks clove_load, clove_identity,
// clove_combine, which must be associative but need not commute, and clove_store.
// Its wide hooks run along the columns. They are clove_load_wide, clove_lane and,
// unless the output is general, clove_store_wide and, without CLOVE_PARAMS,
//
//	void clove_set_lane(clove_wide* wide, int lane, clove_item item)
//
// A load may be repeated, but never after the store at the same place, so a scan
// along the columns may run in place.
type ScanSpec struct {
	Hooks
	Output ScanOutput
	// Segmented starts the scan afresh wherever this hook is true:
	//
	//	bool clove_starts(clove_index row, clove_index column)
	Segmented bool
	// Exact promises that no grouping of the items changes a bit of their total, as
	// with integer sums. NVIDIA's tier then reads the input only once.
	Exact bool
	// Monotone groups the items so that rounding never turns a total back: a sum of floats
	// does not fall at an item that is not negative, and keeps its bits at a zero. It takes six
	// more calls of clove_combine for each item.
	Monotone bool
	// OneRow promises that every table has one row.
	OneRow bool
	// Down says that memory is contiguous down the rows.
	Down bool
	// Staged needs one row, and copies the input before anything is stored, so that a
	// store may change what any load reads. Each item is then loaded exactly once.
	Staged bool
}

// Scan stores the running totals of each row of a table. Their grouping depends
// only on the table's extent and the device, unless the operator is exact.
type Scan struct {
	program
	spec   ScanSpec
	tuning scanTuning
	// items is the length of a GPU work-item's run, or the most rows that a CPU
	// work-item scans together.
	items       int
	partialSize int // a bound on the size of clove_partial
	postWords   int // 0 without look-back

	scan, totals, stage, clear, once Kernel
}

// NewScan compiles a scan.
func NewScan(c Compiler, spec ScanSpec) (*Scan, error) {
	target := c.Target()
	general := spec.Output >= General
	if (general || spec.Staged) && !spec.OneRow {
		return nil, errors.New("a general or staged scan takes one row")
	}
	spec.Width, spec.Down = max(spec.Width, 1), spec.Down && !spec.OneRow
	s := &Scan{spec: spec, tuning: tune(target, scanTunings), partialSize: spec.ItemBytes}
	restarts := spec.Segmented || !spec.OneRow && !spec.Down && target.Tier != CPU
	if restarts {
		// A flag, padded to the strictest alignment that the item could have.
		s.partialSize = divideUp(spec.ItemBytes, 4)*4 + min(max(floorPower(spec.ItemBytes), 4), 128)
	}
	group, err := s.fit(target)
	if err != nil {
		return nil, err
	}
	values := defines{
		"EXCLUSIVE": bit(spec.Output == Exclusive), "GENERAL": bit(general), "LAST": bit(spec.Output == GeneralWithLast),
		"SEGMENTED": bit(spec.Segmented), "RESTARTS": bit(restarts), "STAGED": bit(spec.Staged),
		"LEVELS": 1, "LOOK_BACK": 0,
	}
	if spec.Monotone {
		values["LEVELS"] = 6 - bit(target.Tier == CPU && spec.ItemBytes > 4)
	}
	files := []string{"scan.cl", "scan_group.cl", "scan_down_gpu.cl"}
	// No name starts another: Oclgrind would add their local memory together.
	wanted := map[string]*Kernel{"clove_scan_store": &s.scan, "clove_scan_totals": &s.totals}
	if spec.Staged {
		wanted["clove_scan_stage"] = &s.stage
	}
	switch {
	case target.Tier == CPU:
		files = []string{"scan.cl", "scan_cpu.cl"}
		values["BAND"], values["EXACT"] = s.items, bit(spec.Exact)
	case spec.Down:
		values["ITEMS"] = s.items
	default:
		files[2] = "scan_gpu.cl"
		values["ITEMS"], values["BATCH"] = s.items, min(s.tuning.batch, s.items&-s.items)
		values["WIDE"] = bit(spec.Width > 1 && s.items%spec.Width == 0 && !spec.Staged)
		values["ONE_ROW"] = bit(spec.OneRow)
		// Shuffling a large struct a word at a time is slower than local memory.
		shuffles := spec.ItemBytes <= 32 && spec.Exact && spec.Output != GeneralWithLast
		if shuffles {
			files = slices.Insert(files, 0, warpFile)
		}
		if shuffles && target.Tier == NVIDIA && group >= 32 {
			s.postWords = max(s.tuning.postWords, divideUp(spec.ItemBytes, 4))
			files = append(files, "scan_nvidia.cl")
			values["POST_WORDS"], values["LOOK_BACK"] = s.postWords, 1
			delete(wanted, "clove_scan_totals")
			wanted["clove_scan_clear"], wanted["clove_scan_once"] = &s.clear, &s.once
		}
	}
	names := slices.Sorted(maps.Keys(wanted))
	if s.program, err = build(c, spec.Hooks, group, values, files, names...); err != nil {
		return nil, err
	}
	for i, name := range names {
		*wanted[name] = s.kernels[i]
	}
	return s, nil
}

// fit sets the items of a work-item, and returns the largest group whose tile fits
// in local memory.
func (s *Scan) fit(target Target) (group int, err error) {
	group, bytes := floorPower(min(s.tuning.group, target.GroupSize)), s.spec.ItemBytes
	shared := func() int { return s.partialSize }
	switch {
	case target.Tier == CPU:
		if s.items = 1; s.spec.Down {
			s.items = floorPower(4096 / bytes)
		}
		return group, nil
	case s.spec.Down:
		s.items = min(floorPower(s.tuning.downBytes/bytes), 8)
	default:
		s.items = min(max(s.tuning.tileBytes/(group*bytes), 1), 32)
		shared = func() int { return (s.items+1)*(bytes+bit(s.spec.Segmented)) + s.partialSize }
	}
	if s.spec.Heavy {
		s.items, s.tuning.batch = min(s.items, 4), 1
	}
	// The margin is for padding, and for the carry of a look-back.
	room := target.LocalBytes - 512
	for s.items > 1 && group*shared() > room {
		s.items /= 2
	}
	if room < shared() {
		return 0, fmt.Errorf("an item of %d bytes is too large to scan in the %d bytes of local memory of %s",
			bytes, target.LocalBytes, target.Name)
	}
	return floorPower(min(group, room/shared())), nil
}

// Run queues the scan of a table.
func (s *Scan) Run(q Queue, t Table) (err error) {
	if t.Rows == 0 || t.Columns == 0 {
		return nil
	}
	var staged Buffer
	if s.spec.Staged {
		if staged, err = q.Scratch(t.Columns * s.partialSize); err != nil {
			return err
		}
		span := max(s.tuning.run, 4*s.group)
		err = q.Launch(s.stage, divideUp(t.Columns, span), s.group, Args{number(t.Columns), number(span), buffer(staged)})
		if err != nil {
			return err
		}
	}
	switch {
	case s.target.Tier == CPU:
		return s.runCPU(q, t, staged)
	case s.spec.Down:
		return s.runDown(q, t)
	}
	return s.runFlat(q, t, staged)
}

// passes launches the scan, after a pass for the totals if some are needed. Their
// memory goes in args[place].
func (s *Scan) passes(q Queue, groups, totals int, args Args, place int) error {
	if totals > 0 || s.spec.Output == GeneralWithLast {
		memory, err := q.Scratch(max(totals, 1) * s.partialSize)
		if err != nil {
			return err
		}
		args[place] = buffer(memory)
		if err := q.Launch(s.totals, groups, s.group, args); err != nil {
			return err
		}
	}
	return q.Launch(s.scan, groups, s.group, args)
}

// cutRows divides each row into about so many splits of whole units. It returns the
// number of totals that they need, which is 0 for whole rows.
func cutRows(t Table, wanted, unit int) (span, splits, totals int) {
	span = divideUp(divideUp(t.Columns, max(wanted, 1)), unit) * unit
	splits = divideUp(t.Columns, span)
	return span, splits, t.Rows * splits * bit(splits > 1)
}

func (s *Scan) runCPU(q Queue, t Table, staged Buffer) error {
	band := divideUp(max(s.tuning.run/t.Columns, 1), s.items) * s.items
	bands, wanted := divideUp(t.Rows, band), 1
	if bands < s.tuning.groupsPerUnit*s.target.Units {
		wanted = min(divideUp(s.tuning.spansPerUnit*s.target.Units, bands), min(band, t.Rows)*t.Columns/s.tuning.run)
	}
	span, splits, totals := cutRows(t, wanted, 1)
	return s.passes(q, bands*splits, totals, Args{
		number(t.Rows), number(t.Columns), number(band), number(span), number(splits), buffer(nil), buffer(staged),
	}, 5)
}

func (s *Scan) runDown(q Queue, t Table) error {
	// Enough rows side by side to fill a memory transaction; more work-items for each only
	// where the rows are too few for that.
	perRow := max(min(ceilPower(t.Columns/s.items), s.group/32), s.group/ceilPower(t.Rows), 1)
	strips, wanted := divideUp(t.Rows, s.group/perRow), 1
	if strips < s.tuning.groupsPerUnit*s.target.Units {
		// A split begins by reading the totals before it, so it must be longer than they.
		wanted = min(s.tuning.spansPerUnit*s.target.Units/strips, int(math.Sqrt(float64(t.Columns)))/2)
	}
	span, splits, totals := cutRows(t, wanted, perRow*s.items)
	return s.passes(q, strips*splits, totals, Args{
		number(t.Rows), number(t.Columns), number(log2(perRow)), number(span), number(splits), buffer(nil),
	}, 5)
}

func (s *Scan) runFlat(q Queue, t Table, staged Buffer) error {
	count, tile, wide := t.Rows*t.Columns, s.group*s.items, t.Rows*t.Wide
	if t.Rows > 1 && t.Wide != t.Columns {
		wide = 0
	}
	multiplier, shift := Reciprocal(t.Columns, s.spec.Long)
	flat := [...]Arg{number(wide), number(t.Columns), number(multiplier), number(shift), buffer(staged)}

	var span, totals int
	switch {
	case t.Columns <= tile:
		span = tile / t.Columns * t.Columns
	case t.Rows >= s.tuning.groupsPerUnit*s.target.Units:
		span = t.Columns
	case s.postWords > 0:
		tiles := divideUp(count, tile)
		words := (tiles + 1) * s.postWords
		board, err := q.Scratch(8 * words)
		if err != nil {
			return err
		}
		if err := q.Launch(s.clear, divideUp(words, s.group), s.group, Args{number(words), buffer(board)}); err != nil {
			return err
		}
		args := Args{number(count), buffer(board)}
		copy(args[2:], flat[:])
		return q.Launch(s.once, tiles, s.group, args)
	default:
		// A span adds its tiles up in a chain, which must not grow because a device has few units.
		const accurateSpans = 2048
		wanted := max(s.tuning.spansPerUnit*s.target.Units, accurateSpans*bit(s.spec.Monotone))
		span, _, totals = cutRows(Table{Rows: 1, Columns: count}, wanted, tile)
	}
	args := Args{number(count), number(span), buffer(nil)}
	copy(args[3:], flat[:])
	return s.passes(q, divideUp(count, span), totals, args, 2)
}
