package skeleton

import (
	"slices"
	"testing"
)

// dryRun is a device that runs nothing, and adds up the working memory that it is asked for.
type dryRun struct {
	target  Target
	scratch int
}

func (d *dryRun) Target() Target { return d.target }

func (d *dryRun) GroupLimit() int { return d.target.GroupSize }

func (d *dryRun) Compile(_ string, names ...string) ([]Kernel, error) {
	return slices.Repeat([]Kernel{d}, len(names)), nil
}

func (d *dryRun) Launch(Kernel, int, int, Args) error { return nil }

func (d *dryRun) Bytes() int { return d.scratch }

func (d *dryRun) Scratch(bytes int) (Buffer, error) {
	d.scratch += bytes
	return d, nil
}

func TestReductionOfAnySizeTakesUnderAMebibyte(t *testing.T) {
	for _, tier := range []Tier{CPU, GPU, NVIDIA} {
		d, most := &dryRun{target: Target{Tier: tier, Units: 132, GroupSize: 1024, LocalBytes: 48 << 10}}, 0
		for _, spec := range []ReduceSpec{
			{Hooks: Hooks{ItemBytes: 4, Width: 4}},
			{Hooks: Hooks{ItemBytes: 4, Width: 4}, Down: true},
			{Hooks: Hooks{ItemBytes: 64, Heavy: true}},
			{Hooks: Hooks{ItemBytes: 64, Heavy: true}, Down: true},
		} {
			r, err := NewReduce(d, spec)
			if err != nil {
				t.Fatal(err)
			}
			for rows := 1; rows < 1<<30; rows *= 3 {
				for columns := 1; columns < 1<<36/rows; columns *= 3 {
					d.scratch = 0
					if err := r.Run(d, Table{Rows: rows, Columns: columns}); err != nil || d.scratch >= 1<<20 {
						t.Fatalf("%v, %+v, %d by %d: %d bytes, %v", tier, spec, rows, columns, d.scratch, err)
					}
					most = max(most, d.scratch)
				}
			}
		}
		if most == 0 {
			t.Errorf("%v: no table was split", tier)
		}
	}
}
