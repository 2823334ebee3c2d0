// Package host is the engine that needs no driver. It runs a plan in pure Go, on
// all cores, and returns when the work is done.
//
// A step's body is compiled once into a list of contiguous loops (body.go). A
// worker runs that list on one tile of the body's table at a time, about 1,024
// elements, so that every intermediate value stays in the cache (evaluate.go).
// Only loads and stores know strides (access.go, move.go).
//
// An algorithm is a [step], chosen in dispatch.go. It cuts its work into numbered
// tasks, and [run.each] shares them among the workers:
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
// The cut into tasks never depends on the number of cores, so neither do the bits
// of a result. One run is in progress at a time, so a step may keep the state of
// a run in its own fields.
package host
