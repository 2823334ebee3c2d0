package skeleton

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/cltest"
)

// scanByLoop is what affine.cl's hooks leave in their output.
func scanByLoop(spec ScanSpec, items []affine, flags []byte, t Table, down, along int) []affine {
	want := make([]affine, len(items))
	for row := range t.Rows {
		total := affine{Scale: 1}
		for column := range t.Columns {
			i := row*down + column*along
			if spec.Segmented && flags[i] != 0 {
				total = affine{Scale: 1}
			}
			previous := total
			total = total.then(items[i])
			switch spec.Output {
			case Inclusive:
				want[i] = total
			case Exclusive:
				want[i] = previous
			default:
				want[len(want)-1-i] = affine{total.Shift, previous.Shift}
			}
		}
		for i := 0; spec.Output == GeneralWithLast && i < len(want); i++ {
			want[i].Shift += 3 * total.Shift
		}
	}
	return want
}

// scanTables lists extents on both sides of each point where a scan changes its way.
func scanTables(s *Scan, slow bool) (tables []Table) {
	tile, long := s.group*s.items, 60*s.group*s.items+2
	if s.target.Tier == CPU {
		if tile, long = 512, 5*s.tuning.run+2; slow {
			long = 2*s.tuning.run + 2
		}
	}
	for _, columns := range []int{0, 1, 2, 33, tile - 1, tile, tile + 1, 2 * tile, 2*tile + 2, long} {
		tables = append(tables, Table{Rows: 1, Columns: columns})
	}
	if s.spec.OneRow {
		return tables
	}
	for _, extent := range [][2]int{
		{0, 5}, {tile + 1, 1}, {tile, 3}, {70, 32}, {33, 100}, {7, tile}, {7, tile + 2}, {2, 3*tile + 1}, {3, long / 3},
	} {
		tables = append(tables, Table{Rows: extent[0], Columns: extent[1]})
	}
	return tables
}

func TestScanMatchesALoopWithAnOperatorThatDoesNotCommute(t *testing.T) {
	specs := map[string]ScanSpec{
		"exact row in place":          {OneRow: true, Exact: true, Output: Exclusive},
		"rows":                        {},
		"exact segments of rows":      {Exact: true, Segmented: true, Output: Exclusive},
		"monotone segments of rows":   {Monotone: true, Segmented: true, Output: Exclusive},
		"monotone down the rows":      {Monotone: true, Down: true, Segmented: true},
		"monotone with the last item": {Monotone: true, OneRow: true, Output: GeneralWithLast},
		"segments down the rows":      {Down: true, Segmented: true, Output: Exclusive},
		"general exact segments":      {OneRow: true, Exact: true, Segmented: true, Output: General},
		"staged, last item, in place": {OneRow: true, Staged: true, Segmented: true, Output: GeneralWithLast},
	}
	for name, spec := range specs {
		t.Run(name, func(t *testing.T) {
			if name != "exact segments of rows" {
				cltest.Full(t) // each takes seconds to build, and they share most of their code
			}
			onAffineRigs(t, func(t *testing.T, rig *affineRig) { checkScan(t, rig, spec, strings.HasSuffix(name, "in place")) })
		})
	}
}

func checkScan(t *testing.T, rig *affineRig, spec ScanSpec, inPlace bool) {
	spec.Hooks = affineHooks
	spec.Long = spec.Segmented && spec.Exact
	scan, err := NewScan(rig, spec)
	rig.must(err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, table := range scanTables(scan, rig.slow) {
		count, down, along := table.Rows*table.Columns, table.Columns, 1
		if spec.Down {
			down, along = 1, table.Rows
		} else {
			table.Wide = table.Columns &^ 1
		}
		items, flags := randomAffines(random, count), make([]byte, count)
		for range min(count, 6) {
			flags[random.IntN(count)] = 1
		}
		in := sent(rig, items)
		out := in
		if !inPlace {
			out = sent(rig, make([]affine, count))
		}
		rig.bind(in, flags, out, down, along)
		rig.must(scan.Run(rig, table))
		got, want := fetched(rig, out), scanByLoop(spec, items, flags, table, down, along)
		if i := mismatch(got, want); i >= 0 {
			t.Errorf("%+v: element %d is %v, want %v", table, i, got[i], want[i])
		}
	}
}

func TestScanRefusesAnItemLargerThanLocalMemory(t *testing.T) {
	rig := &dryRun{target: Target{Tier: GPU, Name: "small", Units: 1, GroupSize: 64, LocalBytes: 16 << 10}}
	_, err := NewScan(rig, ScanSpec{Hooks: Hooks{ItemBytes: 8 << 10}})
	if err == nil || !strings.Contains(err.Error(), "8192 bytes is too large") {
		t.Errorf("got %v", err)
	}
}
