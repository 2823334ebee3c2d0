package skeleton

// SerialRows is the least number of rows at which a work-item for each keeps a device busy. A CPU has none, since
// it would take a line of cache from each row of memory.
func SerialRows(target Target) int { return 512 * target.Units * bit(target.Tier != CPU) }

// Serial takes each row of a table along its columns in order, in one work-item. Its hooks are
//
//	clove_item clove_identity()
//	clove_item clove_step(clove_index row, clove_index column, clove_item totals)
//	void       clove_store(clove_index row, 0, clove_item totals)
type Serial struct{ program }

// NewSerial compiles the loop.
func NewSerial(c Compiler, hooks Hooks) (*Serial, error) {
	p, err := build(c, hooks, 128, defines{}, []string{"serial_gpu.cl"}, "clove_serial")
	return &Serial{p}, err
}

// Run queues the loop over a table.
func (s *Serial) Run(q Queue, t Table) error {
	return q.Launch(s.kernels[0], divideUp(t.Rows, s.group), s.group, Args{number(t.Rows), number(t.Columns)})
}
