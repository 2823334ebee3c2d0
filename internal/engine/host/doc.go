// Package host is the engine that needs no driver. It runs a plan on all cores, with no cgo, and
// returns when the work is done.
//
// A step's body is compiled once into lists of loops (body.go). What is the same along a side of the
// body's table is computed only for the other side. A worker runs the rest on one tile of the table
// at a time, so that every intermediate value stays in the cache (evaluate.go, registers.go):
//
//	lines.go    makes whole runs of pads, rolls, joins and choices of rows
//	fields.go   moves the fields of short records together
//	chain.go    gives two cheap operations one loop
//	segment.go  runs neighbouring vector loops chunk by chunk, on arrays where they lie
//
// Package loops has each operation in plain Go, and package vector most of them in assembly.
//
// An algorithm is a [step], chosen in dispatch.go. It cuts its work into numbered
// tasks, and [run.each] shares them among the workers (workers.go):
//
//	err := r.each(tasks, func(w *worker, task int) error {
//		t := tile{row: task, rows: 1, columns: n} // n is at most b.block
//		if err := w.evaluate(b, t); err != nil {
//			return err
//		}
//		xs := unsafe.Slice((*float32)(w.value(0)), n)
//		…
//	})
//
// The bits of a result never depend on the number of cores, so a cut may follow that only where it
// changes no order of rounding. One run is in progress at a time, so a step may keep the state of
// a run in its own fields.
package host
