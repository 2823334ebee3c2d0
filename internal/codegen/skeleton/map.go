package skeleton

type mapTuning struct {
	group int
	// items is how many elements a GPU work-item takes, at least; run is how many a
	// CPU work-item does.
	items, run int
	// heavyRuns is how many wide loads a GPU work-item makes if they are heavy. Such loads
	// are blocks of random numbers, which then share their set-up.
	heavyRuns int
	// tileBytes is the size of the tile of a crossed map.
	tileBytes int
}

var mapTunings = []tuned[mapTuning]{
	{tier: CPU, values: mapTuning{group: 1, run: 16 << 10, tileBytes: 16 << 10}},
	{tier: GPU, values: mapTuning{group: 256, items: 4, heavyRuns: 4, tileBytes: 16 << 10}},
}

// borderRun is how many points of a border a CPU work-item takes, as map_cpu.cl has it.
const borderRun = 1024

// MapSpec describes a map. It needs the hooks clove_load and clove_store, and
// wide ones run along the columns.
type MapSpec struct {
	Hooks
	// OneRow promises that every table has one row.
	OneRow bool
	// Crossed says that loads are contiguous down the rows, and stores along the
	// columns. The wide hooks are then not used.
	Crossed bool
	// Long code is worth one copy only, which has loads enough to keep in flight.
	LongCode bool
	// Border is the number of further points, each of which takes a call of
	//
	//	void clove_border(clove_index i)
	Border int
}

// Map stores, at every place of a table, the item that is loaded there.
type Map struct {
	program
	spec   MapSpec
	tuning mapTuning
	side   int // of a crossed tile; 0 for a plain map
}

// NewMap compiles a map.
func NewMap(c Compiler, spec MapSpec) (*Map, error) {
	target := c.Target()
	m := &Map{spec: spec, tuning: tune(target, mapTunings)}
	stem, values := "map", defines{}
	if spec.Crossed {
		for side := 8; side*side*spec.ItemBytes <= min(m.tuning.tileBytes, target.LocalBytes/2) && side <= 64; side *= 2 {
			m.side = side
		}
	}
	switch {
	case m.side > 0:
		stem, values["SIDE"] = "cross", m.side
	case spec.LongCode && !spec.Heavy:
		m.tuning.items = 1
	case spec.Heavy:
		m.tuning.items, m.tuning.run = 1, m.tuning.run/64
	}
	if m.side == 0 {
		values["BATCH"] = m.tuning.items
		m.tuning.items = max(m.tuning.items, spec.Width)
		if spec.Heavy && spec.Width > 1 {
			m.tuning.items = m.tuning.heavyRuns * spec.Width
		}
		values["ITEMS"], values["ONE_ROW"], values["BORDER"] = m.tuning.items, bit(spec.OneRow), bit(spec.Border > 0)
	}
	var err error
	m.program, err = build(c, spec.Hooks, m.tuning.group, values, []string{tierFile(stem, target)}, "clove_map")
	return m, err
}

// tierFile names the file that has an algorithm's kernels for a target.
func tierFile(stem string, target Target) string {
	if target.Tier == CPU {
		return stem + "_cpu.cl"
	}
	return stem + "_gpu.cl"
}

// Run queues the map over a table.
func (m *Map) Run(q Queue, t Table) error {
	count := t.Rows * t.Columns
	switch {
	case count == 0:
		return nil
	case m.side > 0:
		across := divideUp(t.Columns, m.side)
		return q.Launch(m.kernels[0], across*divideUp(t.Rows, m.side), m.group,
			Args{number(t.Rows), number(t.Columns), number(across)})
	case m.target.Tier == CPU:
		// Enough runs to balance the cores. Each starts a row or a whole vector.
		run := divideUp(max(m.tuning.run, count/(64*m.target.Units)), 64) * 64
		if t.Rows > 1 && t.Columns%max(m.spec.Width, 1) != 0 {
			run = divideUp(run, t.Columns) * t.Columns
		}
		return q.Launch(m.kernels[0], divideUp(count, run)+divideUp(m.spec.Border, borderRun), m.group,
			Args{number(count), number(run), number(t.Columns), number(t.Wide), number(m.spec.Border)})
	}
	wide := t.Wide * t.Rows
	if t.Rows > 1 && t.Wide != t.Columns {
		wide = 0
	}
	args := Args{number(count), number(wide)}
	if !m.spec.OneRow {
		multiplier, shift := Reciprocal(t.Columns, m.spec.Long)
		args[2], args[3], args[4] = number(t.Columns), number(multiplier), number(shift)
	}
	if m.spec.Border > 0 {
		args[2+3*bit(!m.spec.OneRow)] = number(m.spec.Border)
	}
	return q.Launch(m.kernels[0], divideUp(count, m.group*m.tuning.items)+divideUp(m.spec.Border, m.group), m.group, args)
}
