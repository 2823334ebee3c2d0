// Package chunked plans the evaluation of graphs whose arrays are too large for a device.
// It runs nothing, and sees limits but never a device.
//
// Its one idea is restriction (restrict.go): given a node and a box within its shape, build
// a node that computes only that box. Boxes pass down through element-wise nodes and views
// until they reach a [Source], where they become loads (load.go). A node such as a sort
// widens the box to the whole of some axes.
//
// A small value that depends on much data, such as a mean, would widen every box to all the
// data. So it becomes a [Task] (task.go), which an earlier [Pass] computes and leaves on the
// device. Each pass cuts its shape into the grid of boxes that moves the fewest bytes within
// the memory that there is (fit.go). If no grid fits, the result is a [Refusal].
package chunked
